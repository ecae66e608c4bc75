from itertools import cycle, islice

import numpy as np
import pytest
from support.retraining import held, labelled

from smsift import InputError
from smsift.training.corpus import Corpus
from smsift.training.default import blending, calibration
from smsift.training.default.examples import thin
from smsift.training.recipe import Recipe, train
from smsift.training.starter.templates import (
    all_templates,
    held_out_templates,
    training_templates,
    write_all,
)


@pytest.fixture(scope="module")
def written():
    return write_all(training_templates()[::6], seed=1)


@pytest.mark.parametrize(("method", "least"), [("combined", 0.85), ("de", 0.85), ("hmm", 0.7)])
def test_each_method_learns_unseen_templates(written, method, least):
    model, unseen = train(written, Recipe(method=method)), held_out_templates()
    verdicts = model.scores(unseen.texts) >= model.header["validation"]["best_accuracy_threshold"]
    assert np.mean(verdicts == unseen.spam) > least


def test_hmm_alone_scores_one_stretch_as_it_did_when_its_threshold_was_set(written):
    model, texts = train(written, Recipe(method="hmm")), held_out_templates().texts
    for start in range(0, len(texts), 20):
        words = model.explain(" ".join(texts[start : start + 20])).words
        assert "f" not in "".join(word.state[0] for word in words).strip("f")


def test_same_corpus_and_seed_give_the_same_bytes(written):
    assert train(written).to_bytes() == train(written).to_bytes()
    assert train(written).id != train(written, Recipe(seed=1)).id


def test_tighter_budget_raises_the_threshold_and_says_when_ham_is_too_little(written):
    loose, tight = (train(written, Recipe(max_fpr=rate)) for rate in (0.02, 0.001))
    assert loose.threshold < tight.threshold
    assert loose.header["validation"]["false_positive_rate"] <= 0.02
    assert loose.header["validation"]["warnings"] == []
    assert "too few" in tight.header["validation"]["warnings"][0]


def written_in(language):
    chosen = [each for each in all_templates() if each.file.startswith(language)]
    return write_all([each for each in chosen if each.category != "chat"], seed=0)


@pytest.mark.parametrize("sentences", [1, 12])
def test_chat_does_not_hide_a_lure_from_a_model_whose_corpus_had_none(sentences):
    chinese, others = written_in("chinese"), held_out_templates()
    model = train(chinese.take(range(0, len(chinese), 2)))
    unseen = chinese.take(range(1, len(chinese), 2))
    lures = unseen.take(unseen.spam & held(model, unseen.texts)).texts
    chat = cycle(others.take(np.equal(others.categories, "chat")).texts)

    padded = [" ".join([*islice(chat, sentences), lure]) for lure in lures]

    assert len(lures) > 50
    assert held(model, padded).mean() > 0.8


def test_small_corpus_of_mostly_spam_does_not_hold_another_language():
    english, chinese = written_in("english"), written_in("chinese")
    codes, spam = english.take(np.equal(english.categories, "code")), english.take(english.spam)
    model = train(Corpus.join([codes.take(range(100)), spam.take(range(0, len(spam), 10))]))

    assert held(model, spam.texts).mean() > 0.5
    assert held(model, chinese.take(~chinese.spam).texts).mean() < 0.01


def test_model_holds_no_message_text(written):
    secret = labelled(["zanzibarquokka 07700900123 wins"], True)
    data = train(Corpus.join([written, secret])).to_bytes()
    assert b"zanzibar" not in data
    assert b"7700900123" not in data


def test_campaign_of_many_copies_weighs_as_one_message():
    corpus = labelled([*(f"Win {number} coins now" for number in range(1000)), "Hello"], True)
    thinned, weights, _ = thin(corpus)
    assert (len(thinned), weights.sum()) == (5, 2)


@pytest.mark.parametrize(
    "corpus",
    [labelled(["a b", "c d"], True), Corpus(["a b", "c d"], np.array([True, False]), ["", ""])],
)
def test_corpus_of_one_label_or_too_few_messages_is_refused(corpus):
    with pytest.raises(InputError, match="training needs"):
        train(corpus)


def test_smallest_corpus_trains():
    ham, spam = ["your code is 1234", "see you soon"], ["win cash now", "free prize waiting"]
    model = train(Corpus.join([labelled(ham, False), labelled(spam, True)]))
    assert not held(model, ham).any()


def test_budget_threshold_spares_all_but_the_budget():
    scores = np.arange(1000) / 1000
    threshold = calibration.budget_threshold(scores, np.ones(1000), 0.01)
    assert np.sum(scores >= threshold) == 10


@pytest.mark.parametrize("boundary", [0.2, 0.8])
def test_best_accuracy_threshold_follows_a_clear_boundary(boundary):
    scores = np.arange(1000) / 1000
    found = calibration.best_accuracy_threshold(scores, scores >= boundary, np.ones(1000))
    assert found == pytest.approx(boundary)


def test_best_accuracy_threshold_stays_at_even_odds_without_a_reason_to_move():
    scores, spam = np.repeat([0.45, 0.99], 50), np.repeat([False, True], 50)
    assert calibration.best_accuracy_threshold(scores, spam, np.ones(100)) == 0.5


def test_evolution_shrinks_a_group_that_is_only_noise():
    random = np.random.default_rng(0)
    spam = random.random(5000) < 0.5
    margins = random.normal(0, 1, (5000, 2)) + np.outer(2 * spam - 1, [1, 0])
    evidence = margins, np.zeros(5000), spam, np.ones(5000)
    genes = blending.evolved(blending.linear_seed(*evidence), *evidence, seed=0)
    assert genes[0] > 2 * genes[1]
