import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from smsift.kernels.paper_hmm import PaperHmmScorer
from smsift.kernels.paper_words import read_words
from smsift.training.baum_welch import Hmm, baum_welch
from smsift.training.papers.hmm import starting_point

VOCABULARY = [f"w{index}" for index in range(12)]


def random_model(seed):
    chance = np.random.default_rng(seed)
    emission = chance.dirichlet(np.ones(len(VOCABULARY)), 2).T.copy()
    return Hmm(chance.dirichlet([1, 1]), chance.dirichlet([1, 1], 2), emission)


def in_hmmlearn(model, **options):
    reference = CategoricalHMM(2, init_params="", n_features=len(model.emission), **options)
    reference.startprob_, reference.transmat_ = model.start, model.transition
    reference.emissionprob_ = model.emission.T
    return reference


def scorer_of(model):
    keys = read_words(VOCABULARY[: len(model.emission)], stems=False).hashes
    order = keys.argsort()
    arrays = model._replace(emission=model.emission[order])._asdict()
    return PaperHmmScorer({}, {"keys": keys[order], **arrays})


def assert_fits_as_hmmlearn(model, words, steps):
    fitted, history = baum_welch(model, words, -np.inf, steps)
    reference = in_hmmlearn(model, n_iter=steps, tol=-np.inf).fit(words[:, None])

    assert history == pytest.approx(list(reference.monitor_.history))
    assert fitted.start == pytest.approx(reference.startprob_)
    assert fitted.transition == pytest.approx(reference.transmat_)
    assert fitted.emission == pytest.approx(reference.emissionprob_.T)


@pytest.mark.parametrize("seed", range(5))
def test_baum_welch_fits_as_hmmlearn_does(seed):
    words = np.random.default_rng(seed).integers(12, size=3000, dtype=np.int32)

    assert_fits_as_hmmlearn(random_model(seed), words, steps=8)


def test_baum_welch_fits_as_hmmlearn_does_when_words_belong_to_one_class(toy_corpus):
    _, words, model = starting_point(toy_corpus)

    assert (model.emission == 0).any()
    assert_fits_as_hmmlearn(model, words, steps=8)


def test_baum_welch_stops_at_the_first_gain_under_the_tolerance(toy_corpus):
    _, words, model = starting_point(toy_corpus)

    gains = np.diff(baum_welch(model, words, 0.01, 100)[1])

    assert 0 <= gains[-1] < 0.01 <= gains[:-1].min()


@pytest.mark.parametrize("words", [[], [12], [-1]])
def test_baum_welch_refuses_words_outside_the_model(words):
    with pytest.raises(ValueError, match="row of emissions"):
        baum_welch(random_model(0), np.array(words, np.int32), 0, 1)


@pytest.mark.parametrize("seed", range(40))
def test_words_take_the_states_that_hmmlearn_decodes(seed):
    model = random_model(seed)
    # Distinct words, since a repeated word can make two paths equally likely.
    words = np.random.default_rng(seed).permutation(12)[: 1 + seed % 12]
    text = " unknown ".join(VOCABULARY[word] for word in words)
    expected = in_hmmlearn(model).predict(words[:, None])

    scorer = scorer_of(model)

    assert [state == "spam" for _, state, _ in scorer.words(text)] == expected.tolist()
    assert scorer.assess([text])[0][0] == expected.mean()


def test_a_tie_scores_a_half_and_a_message_without_known_words_nothing():
    scorer = scorer_of(Hmm(np.full(2, 0.5), np.full((2, 2), 0.5), np.eye(2)))

    scores, _ = scorer.assess(["w0 w1", "", "the unknown", "w1 w1 w1 w0"])

    assert scores.tolist() == [0.5, 0, 0, 0.75]
