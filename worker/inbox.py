"""The worker's side of the consumer group: batches in, and where to resume."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import structlog
from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    KafkaError,
    Message,
    TopicPartition,
)

from smsift.errors import SmsiftError
from smsift.kafka import clients
from smsift.worker import start
from smsift.worker.health import Health
from smsift.worker.relay import advance
from smsift.worker.settings import WorkerSettings

TUNING = {
    # The local queue bounds memory behind a backlog, and a fetch can overshoot it.
    "queued.min.messages": 30_000,
    "queued.max.messages.kbytes": 16_384,
    "fetch.max.bytes": 2**20,
    # A rewind waits for the fetch that is under way.
    "fetch.wait.max.ms": 250,
    "fetch.error.backoff.ms": 100,
    "socket.timeout.ms": 15_000,
    "reconnect.backoff.max.ms": 1000,
    "topic.metadata.refresh.interval.ms": 30_000,
}
# The newer protocol takes these from the broker.
CLASSIC_TUNING = {
    "partition.assignment.strategy": "cooperative-sticky",
    "session.timeout.ms": 9000,
    "heartbeat.interval.ms": 1000,
}
# If the reply that revokes a partition times out, the client never asks for it again. The broker
# then waits this long, by default five minutes, before it gives the partition to another worker.
NEWER_TUNING = {"max.poll.interval.ms": 30_000}
DENIED = (KafkaError.TOPIC_AUTHORIZATION_FAILED, KafkaError.GROUP_AUTHORIZATION_FAILED)
# The client would skip these records, or try them for ever.
UNREADABLE = (
    KafkaError._BAD_MSG,
    KafkaError._BAD_COMPRESSION,
    KafkaError._NOT_IMPLEMENTED,
    KafkaError.MSG_SIZE_TOO_LARGE,
)
MISFIT = (KafkaError.INCONSISTENT_GROUP_PROTOCOL, KafkaError.INVALID_SESSION_TIMEOUT)

log = structlog.get_logger()


class Batch(NamedTuple):
    messages: list[Message]
    offsets: dict[int, int]  # Where each of its partitions resumes after it.


def inbox_config(settings: WorkerSettings) -> clients.Config:
    config = clients.consumer_config(settings)
    tuning = TUNING | (CLASSIC_TUNING if config["group.protocol"] == "classic" else NEWER_TUNING)
    # The client insists on fetches as large as its largest request.
    largest = int(config.get("message.max.bytes", 0))
    return tuning | {"fetch.max.bytes": max(largest, TUNING["fetch.max.bytes"])} | config


class Inbox:
    """`on_revoke(lost)` must commit or abort all that was taken; it runs inside `take`."""

    def __init__(
        self, settings: WorkerSettings, health: Health, on_revoke: Callable[[bool], None]
    ) -> None:
        self._settings = settings
        self._topic = settings.topics.input
        self._health = health
        self._on_revoke = on_revoke
        self._starts: dict[int, int] = {}  # Each assigned partition, and where it last resumed.
        self._ever_committed: set[int] = set()
        self._joined = False
        self._revoked = False
        config = inbox_config(settings)
        strategy = config.get("partition.assignment.strategy", "cooperative-sticky")
        self._cooperative = strategy == "cooperative-sticky"
        self._newer_protocol = config["group.protocol"] == "consumer"
        self.consumer = clients.connect(Consumer, config)
        self._as_outsider = self.consumer.consumer_group_metadata()
        self.consumer.subscribe(
            [self._topic],
            on_assign=self._assign,
            on_revoke=partial(self._revoke, lost=False),
            on_lost=partial(self._revoke, lost=True),
        )

    def take(self, wait_seconds: float) -> Batch:
        """Wait for one record at most, and return it with those that are already here."""
        self._revoked = False
        items = self.consumer.consume(self._settings.batch_size, 0)
        if not items and wait_seconds and (first := self.consumer.poll(wait_seconds)) is not None:
            items = [first, *self.consumer.consume(self._settings.batch_size - 1, 0)]
        if self._revoked:
            # Some of these may be another worker's by now, so all are fetched again.
            self.rewind()
            return Batch([], {})
        offsets: dict[int, int] = {}
        if not advance(items, offsets):
            items = [item for item in items if not self._is_passing_error(item)]
            advance(items, offsets)
        return Batch(items, offsets)

    def positions(self, offsets: dict[int, int]) -> list[TopicPartition]:
        return [TopicPartition(self._topic, *place) for place in offsets.items()]

    def is_member(self) -> bool:
        # The newer protocol makes no call for an empty assignment, but the member's epoch moves.
        if self._newer_protocol and not self._joined:
            self._joined = self.consumer.consumer_group_metadata() != self._as_outsider
        return self._joined and bool(self.consumer.memberid())

    def rewind(self) -> None:
        """Go back to the committed offsets, which an abort does not do by itself."""
        for place in self._resume_points(list(self._starts)):
            self._health.insist(partial(self._seek, place), _is_passing)

    def lag(self) -> dict[int, int]:
        """Count each assigned partition's records not yet taken, without asking the broker."""
        lag = {}
        for place in self.consumer.position(self.positions(self._starts)):
            low, high = self.consumer.get_watermark_offsets(place, cached=True)
            position = place.offset if place.offset >= 0 else self._starts[place.partition]
            lag[place.partition] = max(0, high - max(position, low, 0))
        return lag

    def close(self) -> None:
        self.consumer.close()

    def _seek(self, place: TopicPartition, timeout: float) -> None:
        self.consumer.seek(place)

    def _resume_points(self, partitions: list[int]) -> list[TopicPartition]:
        if not partitions:
            return []
        fetch = partial(start.committed, self.consumer, self._topic, partitions)
        found = {each.partition: each.offset for each in self._health.insist(fetch, _is_passing)}
        if self._ever_committed.intersection(partitions) - set(found):
            raise SmsiftError(
                f"the offsets of group {self._settings.group} on {self._topic} were deleted "
                "while it ran; start again, with --start"
            )
        self._ever_committed.update(found)
        points = {partition: found.get(partition, OFFSET_BEGINNING) for partition in partitions}
        self._starts.update(points)
        return self.positions(points)

    def note_committed(self, offsets: dict[int, int]) -> None:
        self._ever_committed.update(offsets)

    def _assign(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        numbers = sorted(each.partition for each in partitions)
        points = self._resume_points(numbers)
        (consumer.incremental_assign if self._cooperative else consumer.assign)(points)
        self._joined = self._health.in_group = True
        log.info("assigned", partitions=numbers)

    def _revoke(self, consumer: Consumer, partitions: list[TopicPartition], lost: bool) -> None:
        numbers = sorted(each.partition for each in partitions)
        log.info("lost" if lost else "revoked", partitions=numbers)
        self._revoked = True
        if lost:
            self._joined, self._as_outsider = False, consumer.consumer_group_metadata()
        self._on_revoke(lost)
        for number in numbers:
            self._starts.pop(number, None)

    def _is_passing_error(self, item: Message) -> bool:
        """Tell a record from an error that the client gets over. Any other error is raised."""
        error = item.error()
        if error is None:
            return False
        if error.code() in (KafkaError._AUTO_OFFSET_RESET, KafkaError._LOG_TRUNCATION):
            raise start.out_of_range(self._settings.group, self._topic, item.partition())
        cause = clients.describe(error)
        if error.fatal() or error.code() in (KafkaError._FATAL, *DENIED, *UNREADABLE, *MISFIT):
            raise SmsiftError(f"group {self._settings.group} cannot read {self._topic}: {cause}")
        log.warning("consumer error", cause=cause)
        return True


def _is_passing(error: KafkaError) -> bool:
    return not error.fatal() and error.code() not in (KafkaError._FATAL, *DENIED)
