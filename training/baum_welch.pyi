from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

class Hmm(NamedTuple):
    start: NDArray[np.float64]
    transition: NDArray[np.float64]
    emission: NDArray[np.float64]

def baum_welch(
    model: Hmm,
    words: NDArray[np.int32],
    tolerance: float,
    max_steps: int,
    on_step: Callable[[int], object] | None = None,
) -> tuple[Hmm, list[float]]: ...
