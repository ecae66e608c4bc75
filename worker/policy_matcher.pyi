from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smsift.worker.batch import Batch
from smsift.worker.policy_blocklist import Blocklist

MAX_SENDER_LENGTH: int

class Matches(NamedTuple):
    blocks: NDArray[np.int32]
    allows: NDArray[np.int32]
    thresholds: NDArray[np.float64]
    shadowed: NDArray[np.uint8]

class Scope:
    number: int
    allowed_senders: dict[str, int]
    allowed_domains: dict[str, int]
    def __init__(self, number: int, threshold: float | None, shadow: bool) -> None: ...

def match_batch(
    batch: Batch,
    model_threshold: float,
    scopes: dict[str | None, Scope],
    stranger: Scope,
    blocklist: Blocklist,
    blocked_senders: Callable[[str], dict[int, int] | None] | None,
) -> Matches: ...
def is_public_suffix(domain: str) -> bool: ...
def is_open_to_anyone(domain: str) -> bool: ...
