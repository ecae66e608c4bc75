"""The default kernel against independent references: hmmlearn and numpy."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hmmlearn import _hmmc

from smsift import Model
from smsift.kernels.features import feature_rows
from smsift.kernels.findings import DISGUISED
from smsift.training.default.weights import Weights
from smsift.training.starter.templates import written_messages

CHAT = "yeah i think we should leave early because my sister said she was tired lol ok"


@pytest.fixture(scope="module")
def texts():
    written = written_messages(150, seed=5).texts
    padded = [f"{CHAT} {text} {CHAT}" for text in written]
    broken = [f" {CHAT} ".join(text.split(" ", count % 9)) for count, text in enumerate(written)]
    joined = [f" {CHAT} ".join(written[start : start + 4]) for start in range(50)]
    return [*written, *padded, *broken, *joined, CHAT, "fr33 m0ney"]


def hmmlearn_body(emissions, switch_cost, switches_to_return):
    """Decode filler, body, filler. Give the body's rows and its gain over filler throughout."""
    never = np.inf
    costs = switch_cost * np.array([[0, 1, never], [never, 0, 1], [never, switches_to_return, 0]])
    frames = np.zeros((len(emissions), 3))
    frames[:, 1] = emissions
    gain, states = _hmmc.viterbi(np.array([1.0, 1.0, 0.0]), np.exp(-costs), frames)
    body = np.flatnonzero(states == 1)
    return (body, gain) if gain > 0 else (np.arange(len(emissions)), 0)


@pytest.mark.parametrize(("kernel", "to_return"), [("combined-body", 2), ("combined", np.inf)])
def test_score_is_viterbi_then_the_distance_to_two_centroids(texts, kernel, to_return):
    weights = replace(Weights.of(Model.starter()), kernel=kernel, strange=0, harmless=0)
    model = replace(weights, lure_cost=None).to_model({"threshold": 0.5})
    spam_centroid = weights.centroid.astype(float) / 4
    rows, starts, findings = feature_rows(texts)
    expected, trimmed, gapped = [], 0, 0
    for start, end, found in zip(starts, starts[1:], findings, strict=False):
        own = rows[start:end]
        body, gain = hmmlearn_body(weights.emissions[own].sum(1), weights.switch_cost, to_return)
        trimmed += len(body) < len(own)
        gapped += np.any(np.diff(body) > 1)
        slots, counts = np.unique(own[body], return_counts=True)
        point, centroid = counts / np.sqrt(len(body) + 4), spam_centroid[slots]
        nearer_spam = np.sum((point + centroid) ** 2) - np.sum((point - centroid) ** 2)
        odds = weights.bias + nearer_spam + weights.gain_scale * min(gain, weights.gain_cap)
        expected.append(1 / (1 + np.exp(-odds - weights.disguise * (found & DISGUISED))))
    assert trimmed > 100 and (gapped > 50) == (kernel == "combined-body")
    # Two paths may tie, and either is right.
    assert np.isclose(model.scores(texts), expected, atol=1e-4).mean() > 0.99


def test_explained_weights_add_up_to_the_score(texts):
    plain = replace(Weights.of(Model.starter()), strange=0, harmless=0, disguise=0)
    model, bias = Model.build(Model.starter().header, plain.to_arrays()), plain.bias
    for text in [*texts, *map(" ".join, pairwise(texts[:150]))]:
        explanation = model.explain(text)
        odds = bias + sum(word.weight for word in explanation.words)
        assert explanation.score == pytest.approx(1 / (1 + np.exp(-odds)))


def test_threads_sharing_a_model_agree_with_one_thread(texts):
    model = Model.starter()
    batches = [texts[shift:] * 10 for shift in range(8)]
    with ThreadPoolExecutor(4) as pool:
        for batch, scores in zip(batches, pool.map(model.scores, batches), strict=True):
            assert np.array_equal(scores, model.scores(batch))


def test_str_and_bytes_score_alike(texts):
    model = Model.starter()
    assert np.array_equal(model.scores(texts), model.scores(text.encode() for text in texts))


@pytest.mark.parametrize("texts", ["one text", [None], [3]])
def test_batch_of_the_wrong_type_is_refused(texts):
    with pytest.raises(TypeError):
        Model.starter().scores(texts)
