"""Checks on the arrays of a model. The kernels index them without further checks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from smsift.errors import ModelError

Arrays = Mapping[str, NDArray[Any]]


def vocabulary(arrays: Arrays) -> NDArray[np.uint64]:
    """Return the hashes of the model's words."""
    keys = checked(arrays, "keys", np.uint64, (np.size(arrays.get("keys", ())),))
    if (keys[1:] <= keys[:-1]).any():
        raise ModelError("the model's array keys must rise")
    return keys


def numbers(
    arrays: Arrays, name: str, shape: tuple[int, ...], low: float, high: float
) -> NDArray[np.float64]:
    values = checked(arrays, name, np.float64, shape)
    if not ((values >= low) & (values <= high)).all():
        raise ModelError(f"the model's array {name} must lie between {low:g} and {high:g}")
    return values


def checked(arrays: Arrays, name: str, dtype: DTypeLike, shape: tuple[int, ...]) -> NDArray[Any]:
    found = arrays.get(name)
    if found is None or found.dtype != dtype or found.shape != shape:
        raise ModelError(f"the model needs an array {name} of {np.dtype(dtype)} in shape {shape}")
    return np.require(found, requirements=["C", "A"])
