import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smsift import InputError, Model, ModelError
from smsift.training.corpus import Corpus
from smsift.training.papers import train_paper

DAMAGE = {
    "shorter": lambda array: array[:-1],
    "flat": lambda array: np.append(array, array.flat[0]),
    "another type": lambda array: array.astype(np.float32),
    "out of range": lambda array: np.full_like(array, np.nan if array.dtype == float else 7),
}


@pytest.fixture(scope="module", params=["hmm", "de"])
def model(request, toy_corpus):
    return train_paper(toy_corpus, request.param, seed=0)


def test_a_saved_model_tells_new_spam_from_new_ham(model):
    loaded = Model.from_bytes(model.to_bytes())

    assert loaded.classify("urgent: claim your cash prize 25").verdict == "spam"
    assert loaded.classify("running late for lunch").verdict == "ham"
    assert loaded.classify("").verdict == "ham"


def test_an_explanation_names_the_words_that_pull_towards_spam(model):
    words = model.explain("claim prize cash 25").words

    assert any(state == "spam" and weight > 0 for _, state, weight in words)


def test_the_same_data_and_seed_give_the_same_bytes(model, toy_corpus):
    assert train_paper(toy_corpus, model.header["recipe"]["method"], 0).id == model.id


def test_the_model_holds_no_word(model):
    assert not any(word in model.to_bytes() for word in (b"lunch", b"prize", "中奖".encode()))


@settings(derandomize=True, deadline=None)
@given(texts=st.lists(st.binary() | st.text() | st.just("claim 25 lunch")))
def test_arbitrary_bytes_score_the_same_in_a_batch_as_alone(model, texts):
    scores = model.scores(texts)

    assert ((scores >= 0) & (scores <= 1)).all()
    assert scores.tolist() == pytest.approx([model.explain(text).score for text in texts])


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_array_that_does_not_fit_the_others_is_refused(model, damage):
    for name, array in model.arrays.items():
        with pytest.raises(ModelError):
            Model.build(model.header, model.arrays | {name: DAMAGE[damage](array)})


def test_a_missing_array_is_refused_by_name(model):
    for missing in model.arrays:
        with pytest.raises(ModelError, match=missing):
            Model.build(model.header, {k: v for k, v in model.arrays.items() if k != missing})


@pytest.mark.parametrize(
    ("method", "spam", "cause"),
    [
        ("combined", [True, False], "--method hmm"),
        ("de", [True, True], "both ham and spam"),
        ("hmm", [True, False], "not a stop word"),
    ],
)
def test_what_cannot_be_trained_is_refused_with_its_cause(method, spam, cause):
    with pytest.raises(InputError, match=cause):
        train_paper(Corpus(["prize", "it is me"], np.array(spam), ["", ""]), method, 0)


def test_centroids_train_on_messages_without_any_word():
    model = train_paper(Corpus(["!", "?" * 50], np.array([False, True]), ["", ""]), "de", 0)

    assert [model.classify(text).verdict for text in ("!", "?" * 50)] == ["ham", "spam"]
