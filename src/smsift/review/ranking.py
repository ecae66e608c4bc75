"""Choose the templates whose labels are worth most."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# On traffic that it was not trained on, a model is wrong now and then however sure it is.
LEAST_DOUBT = 0.1
# Holding a login code costs more than letting a spam through.
HELD_HAM_PRICE = 5.0


class Verdicts(NamedTuple):
    """One entry for each text."""

    keys: NDArray[np.uint64]
    scores: NDArray[np.float32]
    held: NDArray[np.bool_]

    @staticmethod
    def join(parts: list["Verdicts"]) -> "Verdicts":
        empty = Verdicts(np.empty(0, np.uint64), np.empty(0, np.float32), np.empty(0, np.bool_))
        return Verdicts(*map(np.concatenate, zip(empty, *parts, strict=True)))


class Template(NamedTuple):
    key: int
    messages: int
    held: int
    score: float


class Ranking(NamedTuple):
    chosen: list[Template]
    templates: int
    already_labelled: int


def rank(verdicts: Verdicts, rows: int, labelled: NDArray[np.uint64]) -> Ranking:
    """Give half the rows to the highest risk, volume times doubt, and half to a sample by volume.

    The riskiest templates alone may all be spam, and would teach nothing of ordinary traffic.
    """
    keys, template_of, counts = np.unique(verdicts.keys, return_inverse=True, return_counts=True)
    scores, held = verdicts.scores, verdicts.held
    doubt = np.where(held, 1 - scores, scores) + LEAST_DOUBT
    risks = np.bincount(template_of, doubt * np.where(held, HELD_HAM_PRICE, 1.0))
    fresh = np.flatnonzero(~np.isin(keys, labelled))
    riskiest, others = np.split(fresh[np.argsort(-risks[fresh], kind="stable")], [(rows + 1) // 2])
    # A key is a hash, so it serves as the random number of a weighted draw that can be repeated.
    lots = keys[others] / counts[others]
    drawn = np.sort(np.argsort(lots, kind="stable")[: rows - len(riskiest)])
    best = np.concatenate([riskiest, others[drawn]])
    held_counts, score_sums = np.bincount(template_of, held), np.bincount(template_of, scores)
    chosen = [
        Template(int(keys[i]), int(counts[i]), int(held_counts[i]), score_sums[i] / counts[i])
        for i in best
    ]
    return Ranking(chosen, len(keys), len(keys) - len(fresh))
