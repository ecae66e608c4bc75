import string
from dataclasses import replace
from itertools import compress

import numpy as np
import pytest
from support.retraining import held, labelled

from smsift import Model
from smsift.training.adaptation import adapt
from smsift.training.adaptation.learner import Learner
from smsift.training.adaptation.limits import reach
from smsift.training.adaptation.selection import commonness
from smsift.training.corpus import Corpus
from smsift.training.default.calibration import log_odds
from smsift.training.default.weights import Weights
from smsift.training.starter.templates import all_templates, held_out_templates, write_all

CIPHER = str.maketrans(string.ascii_lowercase, "uzxqojvwykgfhbidpcmlenrsat")


def strange_gateway():
    """Give two halves of the traffic of a gateway whose language no model knows."""
    english = [each for each in all_templates() if each.file.startswith("english")]
    whole = write_all(english, seed=0)
    texts = [text.lower().translate(CIPHER) for text in whole.texts]
    whole = Corpus(texts, whole.spam, [""] * len(texts))
    return whole.take(range(0, len(whole), 2)), whole.take(range(1, len(whole), 2))


def test_corrections_of_one_label_are_learned_without_forgetting():
    root, unseen = Model.starter(), held_out_templates()
    campaign = "Your {} table is booked for the harbour gala, bring the voucher to the desk"
    reported = [campaign.format(word) for word in ("window", "garden", "corner")]
    assert not held(root, reported).any()
    model = adapt(root, labelled(reported, True))
    assert held(model, [*reported, campaign.format("family")]).all()
    assert np.mean(held(model, unseen.texts) != held(root, unseen.texts)) < 0.01


def test_ham_held_for_the_words_around_its_link_is_freed_by_one_report():
    root = Model.starter()
    whole = replace(Weights.of(root), lure_cost=None).to_model(root.header)
    corpus = held_out_templates()
    codes = corpus.take([each == "code" for each in corpus.categories]).texts
    texts = [" ".join([*codes[:2], text]) for text in corpus.take(corpus.spam).texts]
    reported = list(compress(texts, held(root, texts) & ~held(whole, texts)))[:10]
    assert len(reported) == 10

    for each in (reported[:1], reported):
        assert not held(adapt(root, labelled(each, False)), each).any()


def test_traffic_keeps_reports_from_teaching_that_its_language_is_spam():
    seen, unseen = strange_gateway()
    reported, ham = seen.take(seen.spam).texts[::10], unseen.take(~unseen.spam).texts
    blind, guided = (
        adapt(Model.starter(), labelled(reported, True), traffic=traffic)
        for traffic in ([], seen.take(~seen.spam).texts)
    )
    assert held(guided, reported).mean() > 0.95
    assert held(guided, ham).mean() < held(Model.starter(), ham).mean() + 0.005
    assert held(blind, ham).mean() > 0.01


def test_labels_of_both_classes_teach_a_new_language_and_hold_little_more_ham():
    seen, unseen = strange_gateway()
    root, model = Model.starter(), adapt(Model.starter(), seen)
    before, after = held(root, unseen.texts), held(model, unseen.texts)
    assert after[unseen.spam].mean() > before[unseen.spam].mean() + 0.2
    assert after[~unseen.spam].mean() < before[~unseen.spam].mean() + 0.005


def test_labels_full_of_numbers_do_not_teach_that_a_run_of_them_is_the_message():
    lure = "USPS: your parcel is on hold, confirm your address at usps-redelivery.example/pay"
    random = np.random.default_rng(0)
    runs = [", ".join(map(str, 10 ** random.integers(0, 7, 20))) for _ in range(20)]

    model = adapt(Model.starter(), held_out_templates())

    for run in runs:
        words = model.explain(f"{run} {lure}").words
        assert {word.state for word in words[:15]} == {"filler"}
        assert words[-1].state == "body"


def test_thousands_of_reports_do_not_raise_texts_that_share_no_word_with_them():
    random, letters = np.random.default_rng(0), list("aeioubdkmnst")
    reported = [" ".join(map("".join, random.choice(letters, (25, 5)))) for _ in range(2000)]
    root, unrelated = Model.starter(), held_out_templates().texts

    model = adapt(root, labelled(reported, True))

    assert held(model, reported).mean() > 0.99
    rises = log_odds(model.scores(unrelated)) - log_odds(root.scores(unrelated))
    assert abs(rises.mean()) < 0.3


@pytest.mark.parametrize("labels", [60, 600, 20_000])
def test_reach_of_ham_is_seldom_underestimated_and_never_wildly_over(labels):
    random, rate = np.random.default_rng(0), 0.001
    ones = np.ones(labels)
    found = [reach(random.exponential(size=labels), ones, ones, rate) for _ in range(200)]

    assert np.mean(np.exp(-np.array(found)) <= rate) > 0.7
    assert np.median(found) < -1.5 * np.log(rate)


def test_labels_chosen_for_their_risk_count_for_as_little_as_their_share_of_the_traffic():
    root, corpus = Model.starter(), held_out_templates()
    ham = corpus.take(~corpus.spam & ~held(root, corpus.texts)).texts
    ranked = [ham[index] for index in np.argsort(-root.scores(ham))]
    riskiest, sample = ranked[:100:2], ranked[100::20]
    learner = Learner.of(root, labelled(riskiest + sample, False), ham, seed=0)

    found = dict(zip(learner.examples.texts, commonness(learner, learner.leads), strict=True))

    assert np.median([found[text] for text in riskiest]) < 1 / 3
    assert np.median([found[text] for text in sample]) > 4 / 3
