from collections.abc import Callable
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smsift.kernels.model import Model
from smsift.worker.batch import Batch
from smsift.worker.policy import Policy

HAM: Final = 0
SPAM: Final = 1
DEAD: Final = 2
VERDICTS: tuple[str, str, str]

class Outcome(NamedTuple):
    verdict: str
    reasons: tuple[str, ...]
    by_rule: bool
    shadow: bool
    scored: bool
    cause: str | None

class Decisions:
    scores: NDArray[np.float64]
    thresholds: NDArray[np.float64]
    routes: bytes
    tally: dict[tuple[str, bool], int]
    def __init__(
        self, model: Model, batch: Batch, policy: Policy | None = None, shadow: bool = False
    ) -> None: ...
    def outcome(self, record: int) -> Outcome: ...
    def render(self, frame: Callable[[Outcome], tuple[bytes, bytes]]) -> list[bytes]: ...

def shown_score(score: float, threshold: float) -> str: ...
