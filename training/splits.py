"""Folds that keep all copies of a template together."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray


def template_folds(keys: NDArray[np.uint64], folds: int, seed: int) -> NDArray[np.int64]:
    """Give each row a fold from its key alone, so that more data never moves a template."""
    if folds < 1:
        raise ValueError("folds must be at least 1")
    salt = _mix(np.array([(seed + 1) % 2**64], dtype=np.uint64))
    mixed = _mix(np.asarray(keys, dtype=np.uint64) ^ salt)
    return (mixed % np.uint64(folds)).astype(np.int64)


def out_of_fold(
    keys: NDArray[np.uint64],
    folds: int,
    seed: int,
    judge: Callable[[NDArray[np.int64], NDArray[np.int64]], NDArray[np.float64]],
) -> NDArray[np.float64]:
    """Give each row's values from a `judge(seen, unseen)` that did not see its fold."""
    fold_of = template_folds(keys, folds, seed)
    unseen = [np.flatnonzero(fold_of == fold) for fold in range(folds)]
    values = [judge(np.flatnonzero(fold_of != fold), unseen[fold]) for fold in range(folds)]
    return np.concatenate(values)[np.argsort(np.concatenate(unseen))]


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's finaliser: each input bit moves every output bit."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
