"""Evolve the centroids, and their blend with the HMM, on out-of-fold evidence.

A gene stretches the centroids along one group of features. Evolving each of half a million
coordinates would only learn the training set by heart.
"""

import numpy as np
from numpy.typing import NDArray

from smsift.training.default.calibration import Labels, Values, logistic_fit
from smsift.training.evolution import evolve

HELD_HAM_COST = 5.0  # in missed spams
POPULATION = 32
GENERATIONS = 40
SPREAD = 0.15
SEED_PULL = 100.0  # the price, in mistakes, of doubling or dropping a gene
MOST_EXAMPLES = 20_000


def linear_seed(margins: Values, gains: Values, spam: Labels, weights: Values) -> Values:
    """Give one gene for each group, the same for all, then the HMM's gene and the bias."""
    costs = weights * np.where(spam, 1, HELD_HAM_COST)
    stretch, gain, bias = logistic_fit(np.column_stack([margins.sum(1), gains]), spam, costs)
    stretch = max(stretch, 1e-3)
    return np.array([*[stretch] * margins.shape[1], max(gain, 0), bias])


def evolved(
    seed_genes: Values, margins: Values, gains: Values, spam: Labels, weights: Values, seed: int
) -> Values:
    """Improve the seed by jDE, under a smooth count of mistakes that prices held ham highest."""
    random = np.random.default_rng(seed)
    sample = random.permutation(len(spam))[:MOST_EXAMPLES]
    evidence = np.column_stack([margins, gains, np.ones(len(spam))])[sample]
    against = (evidence * np.where(spam, -1, 1)[sample, None]).T.astype(np.float32)
    costs = (weights * np.where(spam, 1, HELD_HAM_COST))[sample].astype(np.float32)

    def genes_of(factors: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.maximum(factors, 0.25) * seed_genes.astype(np.float32)

    def fitness(factors: NDArray[np.float32]) -> Values:
        mistakes = (0.5 + 0.5 * np.tanh(genes_of(factors) @ against / 2)) @ costs
        return np.asarray(-mistakes - SEED_PULL * ((factors - 1) ** 2).sum(1), np.float64)

    population = random.normal(1, SPREAD, (POPULATION, len(seed_genes))).astype(np.float32)
    population[0] = 1
    best, _ = evolve(population, fitness, variant="jde/best/1", generations=GENERATIONS, seed=seed)
    return genes_of(best).astype(np.float64)
