"""A corpus made ready for fitting: copies of a template thinned, weighed and kept together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from smsift.kernels.features import feature_rows
from smsift.kernels.tokenizer import template_keys
from smsift.training.corpus import Corpus
from smsift.training.descent import Rows

COPIES_KEPT = 4


@dataclass(frozen=True)
class Examples:
    rows: Rows
    spam: NDArray[np.bool_]
    weights: NDArray[np.float64]
    families: NDArray[np.uint64]  # one family never lies on both sides of a split
    vouches: NDArray[np.bool_]  # whether the example counts towards calibration and threshold

    def __len__(self) -> int:
        return len(self.spam)

    @property
    def everything(self) -> NDArray[np.int64]:
        return np.arange(len(self), dtype=np.int64)

    @staticmethod
    def of(corpus: Corpus) -> "Examples":
        thinned, weights, keys = thin(corpus)
        rows = Rows(*feature_rows(thinned.texts))
        return Examples(rows, thinned.spam, weights, keys, np.ones(len(thinned), np.bool_))


def thin(corpus: Corpus) -> tuple[Corpus, NDArray[np.float64], NDArray[np.uint64]]:
    """Keep a few copies of each template and label, with weights that add up to one a template."""
    keys = template_keys(corpus.texts)
    _, template, template_size = np.unique(keys, return_inverse=True, return_counts=True)
    group = 2 * template + corpus.spam
    order = np.argsort(group, kind="stable")
    rank = np.empty(len(corpus), np.int64)
    rank[order] = np.arange(len(corpus)) - np.searchsorted(group[order], group[order])
    kept = np.flatnonzero(rank < COPIES_KEPT)
    size = np.bincount(group)[group[kept]]
    weights = size / template_size[template[kept]] / np.minimum(size, COPIES_KEPT)
    return corpus.take(kept), weights, keys[kept]
