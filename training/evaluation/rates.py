"""Shares of messages, with intervals that know that copies of a template are not new evidence."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Z_95 = 1.959964


class Rate(NamedTuple):
    hits: int
    total: int
    templates: int
    low: float
    high: float

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None


def rate(hits: NDArray[np.bool_], keys: NDArray[np.uint64]) -> Rate:
    """Give the share of hits, and its 95% Wilson interval at Kish's effective sample size.

    That size takes a template's copies to be right or wrong together. It is the number of
    messages if no two share a template, and 1 if they all do.
    """
    total, count = len(hits), int(hits.sum())
    if not total:
        return Rate(0, 0, 0, 0.0, 1.0)
    copies = np.unique(keys, return_counts=True)[1]
    size = total**2 / int(np.square(copies).sum())
    share, pull = count / total, Z_95**2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = Z_95 * math.sqrt((share * (1 - share) + pull / 4) / size) / (1 + pull)
    low = centre - reach if count else 0.0
    high = centre + reach if count < total else 1.0
    return Rate(count, total, len(copies), low, high)


def share_held(scores: NDArray[np.float64], thresholds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Give, for each threshold, the share of the scores that reach it."""
    return 1 - np.searchsorted(np.sort(scores), thresholds, side="left") / len(scores)


def roc_auc(scores: NDArray[np.float64], spam: NDArray[np.bool_]) -> float | None:
    """Give the chance that a spam outscores a ham; a tie counts half."""
    ham_scores, spam_scores = np.sort(scores[~spam]), scores[spam]
    if not len(ham_scores) or not len(spam_scores):
        return None
    below = np.searchsorted(ham_scores, spam_scores, side="left")
    not_above = np.searchsorted(ham_scores, spam_scores, side="right")
    return float((below + not_above).mean() / 2 / len(ham_scores))
