"""Hameed's training: two centroids, found by differential evolution or, as a baseline, k-means."""

from itertools import count

import numpy as np
from numpy.typing import NDArray

from smsift.errors import InputError
from smsift.kernels.model import Model
from smsift.kernels.paper_centroids import features, margins
from smsift.kernels.paper_words import read_words
from smsift.training.centroid_accuracy import CentroidAccuracy
from smsift.training.corpus import Corpus
from smsift.training.evolution import Genes, Variant, evolve
from smsift.training.papers.packing import paper_model
from smsift.training.progress import Progress

POPULATION, GENERATIONS = 100, 100
MAX_K_MEANS_STEPS = 300
MAX_STEMS = 500_000  # Each has two genes in every individual, and costs 2.4 kB in all.


class FeatureSpace:
    """A corpus as sparse rows, and what a model needs to place other messages among them."""

    def __init__(self, corpus: Corpus) -> None:
        words = read_words(corpus.texts, stems=True)
        keys = np.unique(words.hashes)
        if len(keys) > MAX_STEMS:
            raise InputError(f"the paper's method takes {MAX_STEMS:,} distinct stems at most")
        longest = float(words.lengths.max(initial=1))
        self.width = len(keys) + 2
        unweighted = features(words, keys, np.ones(len(keys)), longest)
        holders = np.bincount(unweighted.columns, minlength=self.width)[: len(keys)]
        rarity = np.log(len(corpus) / holders)
        self.rows = features(words, keys, rarity, longest)
        self.arrays = {"keys": keys, "rarity": rarity, "longest": np.array([longest])}

    def scatter(self, size: int, chance: np.random.Generator) -> Genes:
        """Draw pairs of centroids, each gene between its feature's least and greatest value."""
        low, high = np.ones(self.width, np.float32), np.zeros(self.width, np.float32)
        np.minimum.at(low, self.rows.columns, self.rows.values)
        np.maximum.at(high, self.rows.columns, self.rows.values)
        low[np.bincount(self.rows.columns) < len(self.rows.starts) - 1] = 0
        genes = chance.random((size, 2, self.width), np.float32)
        genes *= high - low
        genes += low
        return genes.reshape(size, -1)

    def mean(self, members: NDArray[np.bool_]) -> NDArray[np.float64]:
        values = self.rows.values * np.repeat(members, np.diff(self.rows.starts))
        return np.bincount(self.rows.columns, values, self.width) / max(int(members.sum()), 1)


def train_evolved(
    corpus: Corpus, variant: Variant, seed: int, progress: Progress | None = None
) -> Model:
    space = FeatureSpace(corpus)
    accuracy = CentroidAccuracy(space.rows, corpus.spam, space.width)
    generation = count()

    def fitness(population: Genes) -> NDArray[np.float64]:
        if progress:
            progress("evolving centroids", next(generation) / GENERATIONS)
        return accuracy(population)

    population = space.scatter(POPULATION, np.random.default_rng([seed, 1]))
    best, _ = evolve(population, fitness, variant=variant, generations=GENERATIONS, seed=seed)
    arrays = {**space.arrays, "centroids": best.reshape(2, -1).astype(np.float64)}
    return paper_model("de", corpus, arrays, variant=variant, seed=seed)


def k_means(space: FeatureSpace, centroids: NDArray[np.float64]) -> NDArray[np.float64]:
    """Move two centroids by Lloyd's steps until no message changes sides."""
    sides = margins(space.rows, centroids) >= 0
    for _ in range(MAX_K_MEANS_STEPS):
        centroids = np.stack([space.mean(~sides), space.mean(sides)])
        before, sides = sides, margins(space.rows, centroids) >= 0
        if np.array_equal(before, sides):
            break
    return centroids


def train_k_means(corpus: Corpus, seed: int) -> Model:
    """Cluster from two random messages. The labels only say which cluster is spam."""
    space = FeatureSpace(corpus)
    chosen = np.random.default_rng(seed).choice(len(corpus), 2, replace=False)
    start = np.stack([space.mean(np.arange(len(corpus)) == row) for row in chosen])
    centroids = k_means(space, start)
    if np.mean((margins(space.rows, centroids) >= 0) == corpus.spam) < 0.5:
        centroids = centroids[::-1].copy()
    arrays = {**space.arrays, "centroids": centroids}
    return paper_model("de", corpus, arrays, variant="k-means", seed=seed)
