from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smsift.kernels.tokenizer import Listener

WEIGHT_LIMIT: int
BODY_KERNEL: str
PLAIN_KERNEL: str
KERNELS: tuple[str, ...]

class CombinedScorer:
    def __init__(self, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None: ...
    def assess(
        self, texts: Iterable[str | bytes], listener: Listener | None = None
    ) -> tuple[NDArray[np.float64], NDArray[np.uint32]]: ...
    def assess_one(self, text: str | bytes) -> tuple[float, int]: ...
    def words(self, text: str | bytes) -> list[tuple[str, str, float]]: ...
