"""Differential evolution, plain (DE) and self-adapting (jDE), for any fitness."""

from collections.abc import Callable
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from smsift.training.crossover import breed

Variant = Literal["de/rand/1", "jde/rand/1", "jde/best/1"]
Genes = NDArray[np.float32]

VARIANTS: tuple[Variant, ...] = get_args(Variant)
SCALE, CROSSOVER_RATE = 0.5, 0.9  # F and CR: fixed in DE, and where jDE starts.
ADAPTATION_RATE = 0.1


def evolve(
    population: Genes,
    fitness: Callable[[Genes], NDArray[np.float64]],
    *,
    variant: Variant,
    generations: int,
    seed: int,
) -> tuple[Genes, float]:
    """Return the fittest individual and its fitness. `population` is left as it was.

    `fitness` rates a whole generation, one individual a row, and higher is better. It must not
    keep the array, which is used again.
    """
    if variant not in VARIANTS:
        raise ValueError(f"the variant must be one of {', '.join(VARIANTS)}")
    if population.ndim != 2 or len(population) < 4 or not population.size:
        raise ValueError("a population needs four individuals or more, and a gene")
    chance = np.random.default_rng(seed)
    population = np.array(population, dtype=np.float32, order="C")
    trials = np.empty_like(population)
    ratings = np.array(fitness(population), dtype=np.float64)
    size = len(population)
    controls = np.tile([SCALE, CROSSOVER_RATE], (size, 1))
    for _ in range(generations):
        trial_controls = controls if variant == "de/rand/1" else _adapted(controls, chance)
        donors = _three_others(size, chance)
        if variant == "jde/best/1":
            donors[:, 0] = ratings.argmax()
        seeds = chance.integers(2**64, size=size, dtype=np.uint64)
        breed(population, donors, trial_controls, seeds, trials)
        trial_ratings = fitness(trials)
        for winner in np.flatnonzero(trial_ratings > ratings):
            population[winner] = trials[winner]
            ratings[winner] = trial_ratings[winner]
            controls[winner] = trial_controls[winner]
    best = ratings.argmax()
    return population[best].copy(), float(ratings[best])


def _adapted(controls: NDArray[np.float64], chance: np.random.Generator) -> NDArray[np.float64]:
    fresh = chance.uniform([0.1, 0.0], 1.0, controls.shape)
    return np.where(chance.random(controls.shape) < ADAPTATION_RATE, fresh, controls)


def _three_others(size: int, chance: np.random.Generator) -> NDArray[np.int64]:
    """Draw, for each individual, three distinct individuals that are not it."""
    steps = chance.integers(1, size, (size, 3))
    while (clashes := (steps == np.roll(steps, 1, axis=1)).any(axis=1)).any():
        steps[clashes] = chance.integers(1, size, (int(clashes.sum()), 3))
    return (np.arange(size, dtype=np.int64)[:, None] + steps) % size
