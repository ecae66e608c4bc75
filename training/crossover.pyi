import numpy as np
from numpy.typing import NDArray

def breed(
    population: NDArray[np.float32],
    donors: NDArray[np.int64],
    controls: NDArray[np.float64],
    seeds: NDArray[np.uint64],
    trials: NDArray[np.float32],
) -> None: ...
