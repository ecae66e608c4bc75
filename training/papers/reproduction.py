"""Repeat the papers' experiments: random splits of one corpus, averaged over runs."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from smsift.errors import InputError
from smsift.kernels.model import Model
from smsift.kernels.paper_words import read_words
from smsift.training.corpus import Corpus
from smsift.training.evolution import Variant
from smsift.training.papers.centroids import train_evolved, train_k_means
from smsift.training.papers.hmm import train_hmm
from smsift.training.progress import Progress

Trainer = Callable[[Corpus, int], Model]
Method = Variant | Literal["k-means"]

HMM_TEST_SHARE = 0.34
FOLD_COUNTS = (3, 2)
FEWEST_OF_A_CLASS = 10


@dataclass(frozen=True)
class Outcome:
    """One method's counts on held-out messages. Each array has an entry for each run."""

    passed: NDArray[np.int64]
    held: NDArray[np.int64]
    missed: NDArray[np.int64]
    caught: NDArray[np.int64]

    @property
    def accuracy(self) -> NDArray[np.float64]:
        return (self.caught + self.passed) / (self.caught + self.missed + self.held + self.passed)

    @property
    def precision(self) -> NDArray[np.float64]:
        flagged: NDArray[np.int64] = np.maximum(self.caught + self.held, 1)
        return self.caught / flagged

    @property
    def recall(self) -> NDArray[np.float64]:
        return self.caught / (self.caught + self.missed)

    @property
    def f1(self) -> NDArray[np.float64]:
        return self.caught / (self.caught + (self.held + self.missed) / 2)

    @property
    def false_positive_rate(self) -> NDArray[np.float64]:
        return self.held / (self.held + self.passed)


class Experiments:
    """Every method meets the same splits, in which each part has the corpus's share of spam."""

    def __init__(self, corpus: Corpus, runs: int, seed: int, progress: Progress | None = None):
        if min(corpus.spam.sum(), (~corpus.spam).sum()) < FEWEST_OF_A_CLASS:
            raise InputError(f"reproducing needs {FEWEST_OF_A_CLASS} ham and as many spam, or more")
        self._corpus = corpus
        self._seeds = range(seed, seed + runs)
        self._progress = progress

    def hmm(self) -> Outcome:
        return self._repeat("HMM", lambda corpus, _: train_hmm(corpus), [0, HMM_TEST_SHARE])

    def centroids(self, method: Method, folds: int) -> Outcome:
        """Cross-validate a variant of evolution, or "k-means"."""

        def trainer(corpus: Corpus, seed: int) -> Model:
            if method == "k-means":
                return train_k_means(corpus, seed)
            return train_evolved(corpus, method, seed)

        edges = [fold / folds for fold in range(folds + 1)]
        return self._repeat(f"{method}, {folds} folds", trainer, edges)

    def number_rule(self) -> Outcome:
        """Call every message with a number spam, to show what the centroids add to that feature."""
        verdicts = read_words(self._corpus.texts, stems=True).numbers
        return Outcome(*_confusion(self._corpus.spam, verdicts)[:, None])

    def _repeat(self, name: str, trainer: Trainer, edges: list[float]) -> Outcome:
        counts = []
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            for run in pool.map(lambda seed: self._run(trainer, edges, seed), self._seeds):
                counts.append(run)
                if self._progress:
                    self._progress(name, len(counts) / len(self._seeds))
        return Outcome(*np.transpose(counts))

    def _run(self, trainer: Trainer, edges: list[float], seed: int) -> NDArray[np.int64]:
        """Test on each stretch between two edges in turn, and train on all the rest."""
        places = self._shuffled_places(seed)
        counts = np.zeros(4, np.int64)
        for low, high in pairwise(edges):
            tested = (low <= places) & (places < high)
            model = trainer(self._corpus.take(~tested), seed)
            test = self._corpus.take(tested)
            counts += _confusion(test.spam, model.scores(test.texts) >= model.threshold)
        return counts

    def _shuffled_places(self, seed: int) -> NDArray[np.float64]:
        """Spread each class evenly, in random order, from 0 to just under 1."""
        chance = np.random.default_rng([seed, 2])
        places = np.empty(len(self._corpus))
        for members in (self._corpus.spam, ~self._corpus.spam):
            size = int(members.sum())
            places[members] = chance.permutation(size) / size
        return places


def _confusion(spam: NDArray[np.bool_], verdicts: NDArray[np.bool_]) -> NDArray[np.int64]:
    return np.bincount(2 * spam + verdicts, minlength=4)
