"""Give each consumed record its route and its `smsift` header."""

from functools import partial
from typing import NamedTuple

import numpy as np
from confluent_kafka import Message
from numpy.typing import NDArray

from smsift.kernels.model import Model
from smsift.worker.decisions import DEAD, HAM, SPAM, Decisions
from smsift.worker.envelope import RecordReader
from smsift.worker.field_names import field_names
from smsift.worker.frames import header_frame
from smsift.worker.policy_watcher import PolicyWatcher
from smsift.worker.record_settings import JudgeSettings

__all__ = ["DEAD", "HAM", "SPAM", "Judge", "Rulings", "field_names"]


class Rulings(NamedTuple):
    """One route, header and score for each message. An unscored message has NaN."""

    routes: bytes
    headers: list[bytes]
    scores: NDArray[np.float64]
    tally: dict[tuple[str, bool], int]
    """How many got each (verdict, shadow). In shadow mode the verdict is not the route."""
    causes: dict[int, str]
    """Why each unreadable message is so, by its index, also where shadow mode sent it to ham."""


class Judge:
    def __init__(self, settings: JudgeSettings) -> None:
        self._reader = RecordReader(settings)
        self._shadow = settings.shadow
        self._policies = PolicyWatcher(settings.policy, settings) if settings.policy else None

    @property
    def refused_policies(self) -> int:
        """How many changes to the policy file were refused."""
        return self._policies.refused if self._policies else 0

    def rule(self, model: Model, messages: list[Message]) -> Rulings:
        """Judge a batch. No record makes this raise."""
        batch = self._reader.read_batch(messages)
        policy = self._policies.current if self._policies else None
        decisions = Decisions(model, batch, policy, self._shadow)
        headers = decisions.render(partial(header_frame, model.id))
        return Rulings(decisions.routes, headers, decisions.scores, decisions.tally, batch.causes)

    def close(self) -> None:
        """Stop watching the policy file."""
        if self._policies:
            self._policies.close()
