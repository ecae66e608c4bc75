from collections import Counter

import numpy as np
import pytest

from smsift.kernels.paper_centroids import PaperCentroidScorer, margins
from smsift.kernels.paper_words import read_words
from smsift.training.centroid_accuracy import CentroidAccuracy
from smsift.training.papers.centroids import FeatureSpace, k_means


@pytest.fixture(scope="module")
def space(toy_corpus):
    return FeatureSpace(toy_corpus)


@pytest.fixture(scope="module")
def dense(toy_corpus):
    """The paper's features, from their definition."""
    bags = [Counter(read_words([text], stems=True).hashes.tolist()) for text in toy_corpus.texts]
    counts = np.array([[bag[key] for key in sorted(set().union(*bags))] for bag in bags])
    weights = counts * np.log(len(bags) / (counts > 0).sum(axis=0))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    lengths = np.array([len(text) for text in toy_corpus.texts])
    return np.column_stack([weights, lengths / lengths.max(), toy_corpus.spam])


def distance_gap(dense, genes):
    ham, spam = genes.reshape(2, -1)
    return ((dense - ham) ** 2).sum(axis=1) - ((dense - spam) ** 2).sum(axis=1)


def test_scores_follow_the_two_squared_distances(toy_corpus, space, dense):
    centroids = np.random.default_rng(0).random((2, space.width))
    scorer = PaperCentroidScorer({}, {**space.arrays, "centroids": centroids})

    scores, _ = scorer.assess(toy_corpus.texts)

    assert scores == pytest.approx(1 / (1 + np.exp(-distance_gap(dense, centroids))), abs=1e-6)


def test_the_weights_of_the_words_add_up_to_the_margin(toy_corpus, space, dense):
    centroids = np.random.default_rng(0).random((2, space.width))
    scorer = PaperCentroidScorer({}, {**space.arrays, "centroids": centroids})

    total = sum(weight for _, _, weight in scorer.words(toy_corpus.texts[0]))

    margin, bias = distance_gap(np.stack([dense[0], 0 * dense[0]]), centroids)
    assert total == pytest.approx(margin - bias, abs=1e-6)


@pytest.mark.parametrize("size", [1, 16, 37])
def test_fitness_is_the_training_accuracy(toy_corpus, space, dense, size):
    population = space.scatter(size, np.random.default_rng(size))

    fitness = CentroidAccuracy(space.rows, toy_corpus.spam, space.width)(population)

    verdicts = np.array([distance_gap(dense, genes) >= 0 for genes in population])
    assert fitness == pytest.approx((verdicts == toy_corpus.spam).mean(axis=1))


def test_genes_start_spread_over_their_features_range(space, dense):
    genes = space.scatter(2000, np.random.default_rng(0)).reshape(-1, space.width)

    assert genes.min(axis=0) == pytest.approx(dense.min(axis=0), abs=0.01)
    assert genes.max(axis=0) == pytest.approx(dense.max(axis=0), abs=0.01)


def test_k_means_ends_with_each_centroid_at_the_mean_of_its_messages(space, dense):
    centroids = k_means(space, dense[1:3])

    second = distance_gap(dense, centroids) >= 0
    means = np.stack([dense[~second].mean(axis=0), dense[second].mean(axis=0)])
    assert centroids == pytest.approx(means, abs=1e-6)


def test_rows_wider_than_the_centroids_are_refused(toy_corpus, space):
    with pytest.raises(ValueError, match="no place"):
        margins(space.rows, np.zeros((2, space.width - 1)))
    with pytest.raises(ValueError, match="no place"):
        CentroidAccuracy(space.rows, toy_corpus.spam, space.width - 1)
