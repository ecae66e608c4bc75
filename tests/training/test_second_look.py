from dataclasses import replace
from random import Random

import numpy as np
import pytest
from support.retraining import held, labelled

from smsift import Model, ModelError
from smsift.kernels.details import detail_rows
from smsift.kernels.features import feature_rows
from smsift.training.adaptation import adapt
from smsift.training.corpus import Corpus
from smsift.training.default.calibration import log_odds
from smsift.training.default.weights import Weights
from smsift.training.recipe import Recipe, train
from smsift.training.starter.templates import all_templates, write_all

WORDS = "order parcel today store offer table card ticket points visit thanks friday".split()


def alike_but_for_layout(count, seed):
    """Ham is signed at the start and spam at the end, in brackets that make no token."""
    random = Random(seed)
    spam = np.arange(count) % 2 == 0
    bodies = [(" ".join(random.choices(WORDS, k=8)), random.choice(WORDS)) for _ in spam]
    texts = [
        f"{body} 【{name}】" if bad else f"【{name}】 {body}"
        for (body, name), bad in zip(bodies, spam, strict=True)
    ]
    return Corpus(texts, spam, [""] * count)


@pytest.fixture(scope="module")
def english():
    whole = write_all([each for each in all_templates() if each.file.startswith("english")], 0)
    return whole.take(range(0, len(whole), 2)), whole.take(range(1, len(whole), 2))


@pytest.fixture(scope="module")
def chinese_ham():
    whole = write_all([each for each in all_templates() if each.file.startswith("chinese")], 0)
    return whole.take(~whole.spam).texts


@pytest.fixture(scope="module")
def model(english):
    return train(english[0])


def first_look(model):
    return replace(Weights.of(model), second=None).to_model(model.header)


def details_of(text):
    starts = feature_rows([text])[1]
    return set(detail_rows([text], starts[:1], starts[1:])[0].ravel()) - {0}


def test_layout_that_the_first_look_cannot_see_is_learned():
    model, unseen = train(alike_but_for_layout(1000, seed=1)), alike_but_for_layout(400, seed=2)

    assert np.mean((model.scores(unseen.texts) >= 0.5) == unseen.spam) > 0.99
    assert np.mean((first_look(model).scores(unseen.texts) >= 0.5) == unseen.spam) < 0.65


def test_small_corpus_gets_no_second_look():
    assert "details" not in train(alike_but_for_layout(200, seed=1)).arrays


def test_plain_ham_keeps_its_first_score_and_all_else_gets_another(model, english):
    first, final = (each.scores(english[1].texts) for each in (first_look(model), model))
    passed = first < 1 / (1 + np.exp(-Weights.of(model).second.floor))

    assert 0.1 < passed.mean() < 0.9
    assert np.array_equal(first[passed], final[passed])
    assert np.mean(first[~passed] != final[~passed]) > 0.98


def test_details_count_digits_by_shape_and_ignore_what_does_not_show():
    plain = details_of("Call 07700 900123 now!")

    assert details_of("Call 12345 678900 now!") == plain
    assert details_of("Ca\u200bll 07700 900123 nów!") == plain
    assert details_of("Call 07700 900123 now?") != plain


def test_details_are_those_of_the_body_alone():
    text = "well ok then Claim your prize, today yeah see you"
    (rows, _) = detail_rows([text], np.array([3]), np.array([7]))

    assert set(rows.ravel()) - {0} == details_of("Claim your prize, today ")


def test_details_skip_a_gap_in_the_body_and_read_on_after_it(model):
    emissions = np.ones_like(Weights.of(model).emissions)
    emissions[feature_rows(["well hmm"])[0][:, 0]] = -50
    weights = replace(Weights.of(model), emissions=emissions, gain_scale=0, strange=0)
    weights = replace(weights, centroid=0 * emissions, second=replace(weights.second, floor=-1e9))
    start, end = "Claim your prize, ", "call us TODAY!"
    texts = [start + end, f"{start}well, HMM... {end}", f"{start}well hmm {end.lower()}"]

    plain, broken, changed = weights.to_model(model.header).scores(texts)

    assert plain == broken != changed


def test_explained_weights_add_up_to_the_score_but_for_a_bias(model, english):
    weights = replace(Weights.of(model), strange=0, disguise=0)
    plain, second = weights.to_model(model.header), weights.second
    explanations = [plain.explain(text) for text in english[1].texts[::5]]
    rests = [log_odds(each.score) - sum(w.weight for w in each.words) for each in explanations]

    shared = second.share * weights.bias
    matches = np.isclose(np.c_[rests], [weights.bias, shared + second.bias, shared], atol=1e-4)
    assert matches.any(1).all()
    assert matches[:, :2].any(0).all()


def test_ham_in_a_strange_language_is_not_held_for_its_layout_or_its_link(model, chinese_ham):
    assert held(model, chinese_ham).mean() < 0.01


def test_strange_language_passes_even_if_the_corpus_allows_the_lowest_threshold(
    english, chinese_ham
):
    lenient = train(english[0], Recipe(max_fpr=0.2))

    assert np.mean(lenient.scores(chinese_ham) > 0.5) > 0.02
    assert held(lenient, chinese_ham).mean() < 0.01


def test_details_that_training_never_saw_weigh_nothing():
    corpus = alike_but_for_layout(1000, seed=1)
    seen = set().union(*map(details_of, corpus.texts))
    weighed = set(np.flatnonzero(train(corpus).arrays["details"][:, 0]))

    assert len(weighed - seen) < 0.1 * len(weighed)  # a body may start within its text
    assert len(weighed) > 0.5 * len(seen)


def test_corrections_of_both_labels_are_learned_on_top_of_it(model, english):
    unseen = english[1]
    missed = unseen.take(unseen.spam & (model.scores(unseen.texts) < 0.3)).texts[:20]
    plain_ham = unseen.take(~unseen.spam & (model.scores(unseen.texts) < 0.002)).texts[:3]
    freed = unseen.take(held(model, unseen.texts)).texts[:3]
    assert (len(missed), len(plain_ham), len(freed)) == (20, 3, 3)

    adapted = adapt(
        model, Corpus.join([labelled(missed + plain_ham, True), labelled(freed, False)])
    )

    assert np.array_equal(adapted.arrays["details"], model.arrays["details"])
    assert held(adapted, missed + plain_ham).all()
    assert not held(adapted, freed).any()


@pytest.mark.parametrize("kernel", ["combined-details", "combined-body"])
def test_corrected_model_keeps_the_kernel_that_it_was_stored_with(model, kernel):
    stored = Model.build(model.header | {"kernel": kernel}, model.arrays)

    assert adapt(stored, labelled(["Win cash today"], True)).header["kernel"] == kernel


@pytest.mark.parametrize(
    "arrays", [{"details": np.zeros((8, 2), np.int16)}, {"detail_scales": np.full(4, np.nan)}]
)
def test_crafted_details_are_refused(model, arrays):
    with pytest.raises(ModelError, match="detail"):
        Model.build(model.header, model.arrays | arrays)
