"""Read a topic's committed records up to its present end, without joining a group."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from smsift.errors import SmsiftError
from smsift.kafka import clients
from smsift.kafka.settings import KafkaSettings

STALL_SECONDS = 30.0
BATCH_RECORDS = 2000
# The times that stand for a partition's two ends in a look-up.
OLDEST, END = -2, -1
LEADER_CHANGES = (
    KafkaError._TRANSPORT,
    KafkaError.LEADER_NOT_AVAILABLE,
    KafkaError.NOT_LEADER_FOR_PARTITION,
    KafkaError.OFFSET_NOT_AVAILABLE,
    KafkaError.UNKNOWN_LEADER_EPOCH,
)

# Partition -> the offsets to read.
Spans = dict[int, range]


def read_topic(
    settings: KafkaSettings,
    topic: str,
    *,
    offsets: Mapping[int, int] | None = None,
    since: float | None = None,
    last: int | None = None,
) -> Iterator[Message]:
    """Yield the records that `find_spans` selects, in order within each partition."""
    spans = find_spans(settings, topic, offsets=offsets, since=since, last=last)
    for batch in read_spans(settings, topic, spans):
        yield from batch


def find_spans(
    settings: KafkaSettings,
    topic: str,
    *,
    offsets: Mapping[int, int] | None = None,
    since: float | None = None,
    last: int | None = None,
) -> Spans:
    """Find the offsets that each partition holds now; a span's stop is where to resume later.

    A span starts no earlier than `offsets[partition]`, than the Unix time `since`, and than
    `last` offsets before its end. It stops before any transaction that is still open.
    """
    partitions = range(clients.require_topics(settings, [topic])[topic])
    with closing(clients.consumer(settings)) as consumer:
        try:
            starts = offsets_at(consumer, topic, partitions, OLDEST)
            ends = offsets_at(consumer, topic, partitions, END)
            recent = {}
            if since is not None:
                recent = offsets_at(consumer, topic, partitions, max(0, int(since * 1000)))
        except KafkaException as error:
            raise _unreadable(topic, clients.describe(error)) from None
    spans = {}
    for partition, end in ends.items():
        start = max(starts[partition], (offsets or {}).get(partition, 0))
        if partition in recent:
            start = end if recent[partition] < 0 else max(start, recent[partition])
        if last is not None:
            start = max(start, end - last)
        spans[partition] = range(min(start, end), end)
    return spans


def read_spans(
    settings: KafkaSettings, topic: str, spans: Spans, *, first_only: bool = False
) -> Iterator[list[Message]]:
    """Yield every committed record in the spans, in batches, or raise: never only a part.

    With `first_only`, each partition gives just its first.
    """
    ends = {partition: span.stop for partition, span in spans.items() if span}
    if not ends:
        return
    reader = clients.consumer(settings, enable_partition_eof=True, fetch_wait_max_ms=20)
    with closing(reader):
        reader.assign([TopicPartition(topic, each, spans[each].start) for each in ends])
        deadline = time.monotonic() + STALL_SECONDS
        while ends:
            items = reader.consume(BATCH_RECORDS, 0.02)
            unfinished = set(ends)
            batch = list(_before_ends(items, ends, topic, first_only))
            if ends and (finished := unfinished - set(ends)):
                reader.pause([TopicPartition(topic, each) for each in finished])
            if batch:
                yield batch
                deadline = time.monotonic() + STALL_SECONDS
            elif ends and time.monotonic() > deadline:
                raise _unreadable(topic, f"nothing came from partition {min(ends)} for too long")


def offsets_at(
    consumer: Consumer, topic: str, partitions: Iterable[int], time_ms: int
) -> dict[int, int]:
    """Look up each partition's first offset at or after a time, negative if there is none."""
    wanted = [TopicPartition(topic, partition, time_ms) for partition in partitions]
    deadline = time.monotonic() + clients.REQUEST_SECONDS
    while True:
        try:
            return _look_up(consumer, wanted)
        except KafkaException as error:
            if error.args[0].code() not in LEADER_CHANGES or time.monotonic() > deadline:
                raise
            time.sleep(0.25)


def _look_up(consumer: Consumer, wanted: list[TopicPartition]) -> dict[int, int]:
    found = consumer.offsets_for_times(wanted, timeout=clients.REQUEST_SECONDS)
    for each in found:
        if each.error:
            raise KafkaException(each.error)
    return {each.partition: each.offset for each in found}


def _before_ends(
    items: list[Message], ends: dict[int, int], topic: str, first_only: bool
) -> Iterator[Message]:
    """Yield the wanted records, and drop from `ends` each partition that is done."""
    for item in items:
        error, partition, offset = item.error(), item.partition(), item.offset()
        if error and error.code() == KafkaError.GROUP_AUTHORIZATION_FAILED:
            continue  # The client looks for its group's coordinator, which reading does not need.
        if error and error.code() != KafkaError._PARTITION_EOF:
            raise _unreadable(topic, clients.describe(error))
        if partition not in ends or offset is None:
            continue
        if not error and offset < ends[partition]:
            yield item
        if (offset >= ends[partition]) if error else (first_only or offset + 1 >= ends[partition]):
            del ends[partition]


def _unreadable(topic: str, cause: str) -> SmsiftError:
    return SmsiftError(f"topic {topic} cannot be read: {cause}")
