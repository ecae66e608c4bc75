from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from smsift.kernels.tokenizer import Listener
from smsift.worker.batch import Batch
from smsift.worker.policy_allowlist import Allowlist
from smsift.worker.policy_blocklist import Blocklist
from smsift.worker.policy_senders import BlockedSenders

class Scope:
    number: int
    allowed_domains: Allowlist
    def __init__(self, number: int, threshold: float | None, shadow: bool) -> None: ...
    def allow_sender(self, sender: str, rule: int) -> None: ...

class Matches(Listener):
    blocks: NDArray[np.int32]
    allows: NDArray[np.int32]
    thresholds: NDArray[np.float64]
    shadowed: NDArray[np.uint8]
    def __init__(
        self,
        batch: Batch,
        model_threshold: float,
        scopes: dict[str | None, Scope],
        stranger: Scope,
        blocklist: Blocklist,
        blocked_senders: BlockedSenders,
    ) -> None: ...
    def hear_rest(self, texts: Sequence[str | bytes]) -> None: ...
