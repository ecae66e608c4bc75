"""Folds that keep all copies of a template together."""

import numpy as np
from numpy.typing import NDArray


def template_folds(keys: NDArray[np.uint64], folds: int, seed: int) -> NDArray[np.int64]:
    """Give each row a fold from its key alone, so that more data never moves a template."""
    if folds < 1:
        raise ValueError("folds must be at least 1")
    salt = _mix(np.array([(seed + 1) % 2**64], dtype=np.uint64))
    mixed = _mix(np.asarray(keys, dtype=np.uint64) ^ salt)
    return (mixed % np.uint64(folds)).astype(np.int64)


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's finaliser: each input bit moves every output bit."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
