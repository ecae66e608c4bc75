"""The worker's own state: whether it is alive, ready, and asked to stop."""

import math
import time
from collections.abc import Callable
from typing import TypeVar

import structlog
from confluent_kafka import KafkaError, KafkaException

from smsift.kafka.clients import describe

Result = TypeVar("Result")

STUCK_SECONDS = 60.0
# No call to Kafka blocks for longer, so a stop or a probe is answered during an outage too.
CALL_SECONDS = 3.0
RETRY_SECONDS = 0.1

log = structlog.get_logger()


class Abandoned(Exception):
    """The worker was asked to stop while Kafka was not answering."""


class Health:
    """Plain attributes, as a signal handler and the probes' threads use them too."""

    def __init__(self, patience: float = math.inf) -> None:
        self._patience = patience  # Seconds for which a passing error is put up with.
        self.stopping = False
        self.in_group = False
        self.trouble: str | None = None
        self._last_beat: float | None = None

    def beat(self) -> None:
        self._last_beat = time.monotonic()

    def why_not_alive(self) -> str | None:
        if self._last_beat is not None and time.monotonic() - self._last_beat > STUCK_SECONDS:
            return "the loop is stuck"
        return None

    def why_not_ready(self) -> str | None:
        if self.stopping:
            return "stopping"
        if self._last_beat is None:
            return "starting"
        if self.trouble:
            return f"cannot commit: {self.trouble}"
        return self.why_not_alive() or (None if self.in_group else "not in the consumer group")

    def pause(self, seconds: float) -> None:
        """Wait before another try, unless the worker is to stop."""
        self.beat()
        if self.stopping:
            raise Abandoned
        time.sleep(seconds)

    def insist(
        self,
        call: Callable[[float], Result],
        passing: Callable[[KafkaError], bool] = KafkaError.retriable,
    ) -> Result:
        """Repeat `call(timeout)` for as long as its error is a passing one."""
        earlier = self.trouble
        deadline = time.monotonic() + self._patience
        while True:
            try:
                result = call(CALL_SECONDS)
            except KafkaException as error:
                cause = error.args[0]
                if cause.txn_requires_abort() or not passing(cause) or time.monotonic() > deadline:
                    raise
                if self.trouble == earlier:
                    log.warning("waiting for Kafka", cause=describe(error))
                self.trouble = describe(error)
                self.pause(RETRY_SECONDS)
            else:
                self.trouble = earlier
                return result
