import numpy as np
from numpy.typing import NDArray

from smsift.kernels.paper_centroids import Features

class CentroidAccuracy:
    def __init__(self, rows: Features, spam: NDArray[np.bool_], width: int) -> None: ...
    def __call__(self, population: NDArray[np.float32]) -> NDArray[np.float64]: ...
