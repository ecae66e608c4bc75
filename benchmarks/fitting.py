"""Training: Baum-Welch, differential evolution and the default recipe."""

import importlib
import multiprocessing
import resource
import statistics
import sys
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks import messages
from benchmarks.harness import Row, figure, interleave, race, speedup, timed
from benchmarks.peers import train_character_svm
from smsift.kernels.tokenizer import template_keys
from smsift.training.baum_welch import baum_welch
from smsift.training.centroid_accuracy import CentroidAccuracy
from smsift.training.corpus import Corpus
from smsift.training.evolution import evolve
from smsift.training.papers.centroids import GENERATIONS, POPULATION, FeatureSpace
from smsift.training.papers.hmm import starting_point
from smsift.training.recipe import train

STEPS = 5
EVOLUTION_MESSAGES = 3_716  # Two of the three folds of the UCI collection, as in the paper.


def run(quick: bool) -> list[Row]:
    shrink, repeats = (20, 1) if quick else (1, 3)
    return [
        _baum_welch(1_000_000 // shrink, repeats),
        _evolution(2 * repeats + 1),
        *_default_recipe(100_000 // shrink, repeats),
    ]


def _baum_welch(count: int, repeats: int) -> Row:
    # Imported here, or every process whose memory we measure would load these peers too.
    from benchmarks.papers_way import in_hmmlearn

    _, words, model = starting_point(messages.labelled(count))
    options = {"n_iter": STEPS, "tol": -np.inf, "implementation": "scaling"}
    contenders = {
        "smsift": lambda: baum_welch(model, words, -np.inf, STEPS),
        "peer": lambda: in_hmmlearn(model, **options).fit(words[:, None]),
    }
    ours, theirs = race(contenders, repeats, warm_up=False).values()
    note = f"{STEPS} steps over {len(words):,} words; hmmlearn's faster, scaling implementation"
    return speedup(f"Baum-Welch, {count:,} messages", "hmmlearn", ours, theirs, goal=3, note=note)


def _evolution(repeats: int) -> Row:
    from scipy.sparse import csr_array

    from benchmarks.papers_way import vectorised_jde

    corpus = messages.labelled(EVOLUTION_MESSAGES)
    space = FeatureSpace(corpus)
    population = space.scatter(POPULATION, np.random.default_rng(0))
    matrix = csr_array((space.rows.values, space.rows.columns, space.rows.starts))
    fitness = CentroidAccuracy(space.rows, corpus.spam, space.width)
    contenders = {
        "smsift": lambda: evolve(
            population, fitness, variant="jde/best/1", generations=GENERATIONS, seed=0
        ),
        "peer": lambda: vectorised_jde(matrix, corpus.spam, population, GENERATIONS),
    }
    ours, theirs = race(contenders, repeats, warm_up=False).values()
    work = f"jDE, {POPULATION} individuals, {GENERATIONS} generations"
    note = f"{len(corpus):,} messages, {population.shape[1]:,} genes"
    return speedup(work, "numpy and scipy.sparse", ours, theirs, goal=3, note=note)


def _default_recipe(count: int, repeats: int) -> list[Row]:
    corpus = messages.labelled(count)
    contenders = {
        "smsift": partial(_in_fresh_process, train, corpus, []),
        "peer": partial(
            _in_fresh_process,
            train_character_svm,
            corpus,
            ["sklearn.feature_extraction.text", "sklearn.pipeline", "sklearn.svm"],
        ),
    }
    (our_seconds, our_peaks), (their_seconds, their_peaks) = (
        zip(*samples, strict=True) for samples in interleave(contenders, repeats).values()
    )
    work, beside = f"default training, {count:,} messages", "scikit-learn's character SVM"
    memory = Row(
        work=f"{work}, peak memory",
        beside=beside,
        samples=np.divide(our_peaks, their_peaks).tolist(),
        goal=1,
        at_most=True,
        ours=f"{figure(statistics.median(our_peaks))} MB",
        theirs=f"{figure(statistics.median(their_peaks))} MB",
    )
    templates = len(np.unique(template_keys(corpus.texts)))
    note = f"{templates:,} distinct templates; smsift thins out their copies, the SVM does not"
    return [speedup(work, beside, our_seconds, their_seconds, goal=2, note=note), memory]


def _in_fresh_process(
    fit: Callable[[Corpus], object], corpus: Corpus, imports: list[str]
) -> tuple[float, float]:
    # A child of this process would inherit its peak memory; one of the fork server does not.
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        return pool.apply(_seconds_and_megabytes, (fit, corpus, imports))


def _seconds_and_megabytes(
    fit: Callable[[Corpus], object], corpus: Corpus, imports: list[str]
) -> tuple[float, float]:
    for name in imports:
        importlib.import_module(name)
    seconds = timed(lambda: fit(corpus))
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
