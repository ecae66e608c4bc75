"""Take a batch, judge it, publish it, and commit outputs and offsets together."""

import time
from collections import Counter
from dataclasses import dataclass, field

import structlog
from confluent_kafka import KafkaException

from smsift.kafka.clients import describe
from smsift.worker.field_guard import FieldGuard
from smsift.worker.health import Health
from smsift.worker.hotswap import ModelSource
from smsift.worker.inbox import Batch, Inbox
from smsift.worker.judge import Judge
from smsift.worker.metrics import Counts, Metrics
from smsift.worker.outbox import Outbox
from smsift.worker.settings import WorkerSettings

IDLE_SECONDS = 0.19  # The client splits a wait of 0.2 s or more into parts.
# Batches share a transaction only while more records are already waiting. It then lasts twice as
# long as the last commit took, within these bounds, so that slow commits do not cap the rate.
MIN_TRANSACTION_SECONDS, MAX_TRANSACTION_SECONDS = 0.1, 1.0
# The broker finishes a commit after it answers. The client waits 20 ms if it is turned away then.
SETTLE_SECONDS = 0.004
REPORT_SECONDS = 1.0
DEAD_LOG_SECONDS = 10.0
MAX_BACKOFF_SECONDS = 2.0
# With nothing to commit for this long after a failure, the failed work is another worker's.
CALM_SECONDS = 10.0

log = structlog.get_logger()


@dataclass
class _Transaction:
    began: float = field(default_factory=time.monotonic)
    offsets: dict[int, int] = field(default_factory=dict)
    counts: Counts = field(default_factory=Counts)


class Loop:
    def __init__(
        self,
        settings: WorkerSettings,
        *,
        judge: Judge,
        models: ModelSource,
        outbox: Outbox,
        guard: FieldGuard,
        health: Health,
        metrics: Metrics,
    ) -> None:
        self._judge, self._models, self._outbox = judge, models, outbox
        self._guard, self._health, self._metrics = guard, health, metrics
        self._batch_size = settings.batch_size
        self._open: _Transaction | None = None
        self._transaction_seconds = MIN_TRANSACTION_SECONDS
        self._failures = 0  # In a row.
        self._recovered_at = self._reported_at = self._dead_logged_at = float("-inf")
        self._dead_logged: Counter[str] = Counter()
        self._inbox = Inbox(settings, health, self._hand_over)

    def run(self) -> None:
        """Work until asked to stop, then commit and leave the group."""
        try:
            while self._open or not self._health.stopping:
                self._turn()
                self._report()
        finally:
            self._leave()

    def _turn(self) -> None:
        self._health.beat()
        batch = self._inbox.take(0 if self._open else IDLE_SECONDS)
        try:
            if batch.messages:
                self._publish(self._guard.with_held(batch))
            self._outbox.serve()
            if self._open and self._is_due(self._open, batch):
                self._commit(self._open)
                if len(batch.messages) < self._batch_size:
                    time.sleep(SETTLE_SECONDS)
        except KafkaException as error:
            self._undo(error)
            self._inbox.rewind()

    def _publish(self, batch: Batch) -> None:
        began = time.monotonic()
        # The model is read once, so that a swap never splits a batch.
        rulings = self._judge.rule(self._models.current, batch.messages)
        if self._guard.holds(batch, rulings):
            return
        if self._open is None:
            self._open = _Transaction()
            self._outbox.begin()
        diverted = self._outbox.send(batch.messages, rulings.routes, rulings.headers)
        self._open.offsets.update(batch.offsets)
        self._open.counts.add(rulings, diverted)
        self._metrics.batch_seconds.observe(time.monotonic() - began)

    def _is_due(self, transaction: _Transaction, batch: Batch) -> bool:
        return (
            len(batch.messages) < self._batch_size
            or time.monotonic() - transaction.began >= self._transaction_seconds
            or self._health.stopping
        )

    def _commit(self, transaction: _Transaction) -> None:
        began = time.monotonic()
        self._outbox.commit(self._inbox.positions(transaction.offsets), self._inbox.consumer)
        self._open, self._failures, self._health.trouble = None, 0, None
        self._inbox.note_committed(transaction.offsets)
        took = time.monotonic() - began
        self._transaction_seconds = min(
            max(MIN_TRANSACTION_SECONDS, 2 * took), MAX_TRANSACTION_SECONDS
        )
        self._metrics.commit_seconds.observe(took)
        self._metrics.committed(transaction.counts)

    def _undo(self, cause: KafkaException | str) -> None:
        """Abort what is open. The inbox must be rewound before it is read again."""
        reason = cause if isinstance(cause, str) else describe(cause)
        log.warning("aborted", cause=reason)
        self._open = None
        self._guard.forget()
        self._failures += 1
        self._metrics.aborts += 1
        # One failure is usual in a rebalance. More may mean that the outputs have changed.
        renew = self._failures > 1
        try:
            self._outbox.abort()
        except KafkaException:
            renew = True
        if renew:
            self._health.trouble = reason
            self._health.pause(min(MAX_BACKOFF_SECONDS, 0.05 * self._failures**2))
            self._outbox.renew()
        self._recovered_at = time.monotonic()

    def _hand_over(self, lost: bool) -> None:
        """Settle the open transaction before partitions go to another worker."""
        self._guard.forget()
        if self._open and lost:
            self._undo("the partitions were lost")
        elif self._open:
            try:
                self._commit(self._open)
            except KafkaException as error:
                self._undo(error)

    def _leave(self) -> None:
        # Open only after an error. It may hold half a batch, which closing must not commit.
        unfinished, self._open = self._open, None
        self._health.stopping = True
        self._log_dead_letters()
        try:
            if unfinished:
                self._outbox.abort()
        except KafkaException as error:
            log.warning("the transaction is left to expire", cause=describe(error))
        finally:
            self._inbox.close()

    def _report(self) -> None:
        now = time.monotonic()
        if now - self._reported_at < REPORT_SECONDS:
            return
        self._reported_at = now
        self._health.in_group = self._inbox.is_member()
        self._metrics.lag = self._inbox.lag()
        if self._health.in_group and now - self._recovered_at > CALM_SECONDS:
            self._failures, self._health.trouble = 0, None
        if now - self._dead_logged_at >= DEAD_LOG_SECONDS:
            self._log_dead_letters()

    def _log_dead_letters(self) -> None:
        if causes := self._metrics.causes - self._dead_logged:
            log.warning("dead letters", causes=dict(causes))
            self._dead_logged += causes
            self._dead_logged_at = time.monotonic()
