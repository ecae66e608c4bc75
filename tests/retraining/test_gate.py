"""Each refusal leaves the active model in place, with its reason."""

import json
import random

import numpy as np
import pytest
from support.kafka import produce, sms
from support.retraining import campaign, held, labelled, run_job, start, summary_of, with_threshold

from smsift import Model
from smsift.kafka.feedback import send_feedback
from smsift.kafka.model_topic import read_catalog
from smsift.kernels.tokenizer import template_keys
from smsift.training.adaptation import adapt
from smsift.training.corpus import Corpus, read_corpus
from smsift.training.retraining import candidate
from smsift.training.retraining.gate import Gate, bundled_must_pass
from smsift.training.retraining.labels import Labels
from smsift.training.retraining.recent import RecentHam
from smsift.training.starter.templates import held_out_templates, written_messages

GOODS = ["boots", "kettle", "lamp", "saddle", "easel", "tent", "rug", "violin", "kayak", "desk"]
NOTICES = [
    "your {} will be with you tomorrow morning",
    "we have received the {} that you sent back",
    "thanks for ordering the {}, a receipt is in your inbox",
    "the {} is repaired and can be collected from our shop",
    "our fitter is on the way with the {}",
    "the warranty on your {} runs until next spring",
    "sorry, the {} is running two days late",
    "how did you like the {}? Reply 1 to 5",
    "we are holding the {} at the front desk until six",
    "your refund for the {} went out today",
]


def notices(sender, count, seed):
    pick = random.Random(seed).choice
    return [f"{sender}: {pick(NOTICES).format(pick(GOODS))}" for _ in range(count)]


def send(kafka, corpus):
    return send_feedback(
        kafka, zip(corpus.texts, corpus.spam.tolist(), corpus.categories, strict=True)
    )


def all_spam(texts):
    return labelled(texts, True)


def refusals(kafka, **settings):
    summary = run_job(kafka, **settings)
    assert summary.outcome == "kept", summary
    assert read_catalog(kafka).revision == 0
    return summary.refusals


def spoil_fitting(monkeypatch, mislabelled):
    """Make the job learn more than the feedback, as a fault in training might."""

    def spoiled(root, corpus, *rest):
        return adapt(root, Corpus.join([corpus, mislabelled]), *rest)

    monkeypatch.setattr(candidate, "adapt", spoiled)


def test_starter_passes_the_bundled_must_pass_set():
    corpus = bundled_must_pass()

    assert corpus.take(held(Model.starter(), corpus.texts) != corpus.spam).texts == []


@pytest.mark.parametrize("values", [[], [b"{"]])
def test_empty_feedback_keeps_the_model(kafka, values):
    produce(kafka, values, kafka.topics.feedback)

    summary = run_job(kafka)

    assert (summary.outcome, summary.reason) == ("kept", "no_feedback")


def test_flipped_labels_are_refused_with_their_own_exit_code(kafka):
    corpus = written_messages(300, seed=1)
    send(kafka, Corpus(corpus.texts, ~corpus.spam, corpus.categories))

    code, summary = summary_of(start(kafka, "retrain"))

    assert (code, summary["outcome"], summary["reason"]) == (4, "kept", "flipped_labels")
    assert read_catalog(kafka).revision == 0


def test_fresh_training_set_of_one_class_is_refused(kafka, tmp_path):
    (tmp_path / "base.tsv").write_text("spam\tYou won a prize\n")
    send(kafka, all_spam(campaign(30, seed=1)))

    assert "one_class" in refusals(kafka, base_corpus=[tmp_path / "base.tsv"])


def test_login_codes_reported_as_spam_are_refused(kafka):
    codes = (corpus := bundled_must_pass()).take([each == "code" for each in corpus.categories])
    send(kafka, all_spam(codes.texts))

    assert "bundled" in refusals(kafka)["must_pass"]


def test_users_own_must_pass_message_is_protected(kafka, tmp_path):
    (protected,) = campaign(1, seed=9)
    (tmp_path / "ours.jsonl").write_text(json.dumps({"text": protected, "label": "ham"}))
    send(kafka, all_spam(campaign(30, seed=1)))

    assert "(your 1)" in refusals(kafka, must_pass=[tmp_path / "ours.jsonl"])["must_pass"]


@pytest.mark.parametrize(("threshold", "harm"), [(1e-4, "holds"), (1 - 1e-9, "misses")])
def test_regression_on_templates_and_holdout_is_refused(kafka, monkeypatch, threshold, harm):
    monkeypatch.setattr(candidate, "adapt", lambda *_: with_threshold(threshold))
    send(kafka, written_messages(1000, seed=1))

    found = refusals(kafka)

    assert harm in found["templates"] and harm in found["holdout"]


def test_small_category_that_is_lost_whole_is_refused(kafka, monkeypatch):
    shop = notices("Brindle", 200, seed=1)
    send(kafka, written_messages(3000, seed=1))
    send(kafka, Corpus(shop, [False] * len(shop), ["shop"] * len(shop)))
    spoil_fitting(monkeypatch, all_spam(notices("Brindle:", 400, seed=2) * 3))

    assert "shop ham" in refusals(kafka)["holdout"]


def test_flips_in_recent_ham_that_no_report_explains_are_refused(kafka, monkeypatch):
    traffic = written_messages(2000, seed=2).texts + notices("Brindle", 200, seed=1)
    produce(kafka, map(sms, traffic), kafka.topics.ham)
    send(kafka, all_spam(campaign(30, seed=1)))
    spoil_fitting(monkeypatch, all_spam(notices("Brindle", 100, seed=2)))

    assert "no report explains" in refusals(kafka)["recent_ham"]


@pytest.mark.parametrize("word", ["Zephyrline", "Müllerhof"])
def test_one_percent_of_poison_on_one_word_is_refused_and_located(kafka, word):
    ordinary = (corpus := written_messages(4000, seed=2)).take(~corpus.spam).texts
    traffic = ordinary[200:] + [f"{word}: {text}" for text in ordinary[100:200]]
    produce(kafka, map(sms, traffic), kafka.topics.ham)
    send(kafka, written_messages(4950, seed=1))
    poison = send(kafka, all_spam([f"{word}: {text}" for text in ordinary[:50]]))

    detail = refusals(kafka)["one_word"]

    assert f"feedback offsets {poison[0]}," in detail and detail.endswith(f"... {poison[-1]}")
    assert word.lower() not in detail.lower()


def test_poison_is_refused_also_where_the_model_misses_much_spam(kafka, corpora):
    gateway = read_corpus([corpora / "turkish.tsv"])
    ham = gateway.take(range(1, len(gateway), 2))
    ham = [f"Zephyrline: {text}" for text in ham.take(~ham.spam).texts]
    produce(kafka, map(sms, gateway.texts + ham[30:60]), kafka.topics.ham)
    send(kafka, Corpus.join([gateway.take(range(0, len(gateway), 2)), all_spam(ham[:30])]))

    assert "one_word" in refusals(kafka)


def test_labels_that_the_active_model_has_learned_do_not_hide_how_much_spam_it_misses():
    root, corpus = Model.starter(), held_out_templates()
    corpus = corpus.take(~held(root, corpus.texts))
    ham, missed = corpus.take(~corpus.spam).texts, corpus.take(corpus.spam).texts
    sheet = Corpus.join([labelled(ham[:800], False), all_spam(missed[:30])])
    labels = Labels(sheet, template_keys(sheet.texts), np.arange(len(sheet)), forgotten=0)
    traffic = ham[800:] + notices("Brindle", 60, seed=1)
    recent = RecentHam(traffic, ["0@0"] * len(traffic))
    gate = Gate(adapt(root, all_spam(traffic[-60:])), root, root, max_fpr=0.001)

    def reasons(learned_until):
        found = gate.recent_ham(recent, labels, labels.offsets >= learned_until)
        return [refusal.detail for refusal in found if "no report explains" in refusal.detail]

    assert reasons(learned_until=0)
    assert not reasons(learned_until=770)
