from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smsift.kernels.paper_words import Words

class Features(NamedTuple):
    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[np.float32]

def features(
    words: Words, keys: NDArray[np.uint64], rarity: NDArray[np.float64], longest: float
) -> Features: ...
def check_features(rows: Features, width: int) -> None: ...
def margins(rows: Features, centroids: NDArray[np.float64]) -> NDArray[np.float64]: ...

class PaperCentroidScorer:
    def __init__(self, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None: ...
    def assess(
        self, texts: Iterable[str | bytes]
    ) -> tuple[NDArray[np.float64], NDArray[np.uint32]]: ...
    def assess_one(self, text: str | bytes) -> tuple[float, int]: ...
    def words(self, text: str | bytes) -> list[tuple[str, str, float]]: ...
