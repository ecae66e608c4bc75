import numpy as np
import pytest

from smsift.training.crossover import breed
from smsift.training.evolution import VARIANTS, evolve


def nearness_to_three(population):
    return -((population.astype(float) - 3) ** 2).sum(axis=1)


def scattered(size=40, genes=6):
    return np.random.default_rng(0).uniform(-10, 10, (size, genes)).astype(np.float32)


def first_trial(population, rate, donors=(1, 2, 3)):
    trials = np.empty_like(population)
    seeds = np.arange(4, dtype=np.uint64)
    breed(population, np.tile(donors, (4, 1)), np.tile([0.5, rate], (4, 1)), seeds, trials)
    return trials[0]


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_finds_the_bottom_of_a_bowl(variant):
    best, rating = evolve(scattered(), nearness_to_three, variant=variant, generations=200, seed=1)

    assert best == pytest.approx(3, abs=0.01)
    assert rating == nearness_to_three(best[None])[0]


def test_the_seed_decides_the_result_and_the_population_is_left_alone():
    population = scattered()

    first, again, other = (
        evolve(population, nearness_to_three, variant="jde/rand/1", generations=9, seed=seed)[1]
        for seed in (1, 1, 2)
    )

    assert first == again != other
    assert np.array_equal(population, scattered())


def test_a_trial_that_is_only_as_fit_does_not_replace_its_parent():
    best, _ = evolve(
        scattered(), lambda all: np.zeros(len(all)), variant="de/rand/1", generations=5, seed=0
    )

    assert np.array_equal(best, scattered()[0])


def test_donors_are_three_distinct_other_individuals():
    generations = []

    def record(population):
        generations.append(population[:, 0].tolist())
        return np.zeros(4)

    values = [1, 10, 100, 1000]
    evolve(np.float32(values)[:, None], record, variant="de/rand/1", generations=200, seed=0)

    mutants_of_the_first = {generation[0] for generation in generations[1:]}
    assert mutants_of_the_first == {10 - 450, 10 + 450, 100 - 495, 100 + 495, 1000 - 45, 1000 + 45}


@pytest.mark.parametrize("rate", [0.1, 0.9, 1.0])
def test_genes_come_from_the_mutant_at_the_crossover_rate(rate):
    population = scattered(4, 20_003)
    mutant = population[1] + np.float32(0.5) * (population[2] - population[3])

    trial = first_trial(population, rate)

    mutated = trial != population[0]
    assert mutated.mean() == pytest.approx(rate, abs=0.01)
    assert trial[mutated] == pytest.approx(mutant[mutated], abs=1e-5)


def test_one_gene_always_comes_from_the_mutant():
    population = scattered(4, 100)

    assert (first_trial(population, rate=0.0) != population[0]).sum() == 1


def test_a_donor_outside_the_population_is_refused():
    with pytest.raises(ValueError, match="donor"):
        first_trial(scattered(4), 0.5, donors=(1, 2, 4))


def test_a_population_too_small_to_mutate_is_refused():
    with pytest.raises(ValueError, match="four individuals"):
        evolve(scattered(3), nearness_to_three, variant="de/rand/1", generations=1, seed=0)
