"""Decide where a group starts, so that it neither resends old messages nor skips a backlog."""

import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from smsift.errors import InputError, SmsiftError
from smsift.kafka import clients
from smsift.kafka.reading import find_spans, read_spans
from smsift.worker.health import Health
from smsift.worker.settings import WorkerSettings

FRESH_SECONDS = 3600
# Longer than a dead member or its open transaction can stay in the way.
PATIENCE_SECONDS = 30.0
# Marks an offset that --start chose, as opposed to one that a worker reached.
CHOSEN = "smsift-start"
# As on a new cluster, or just after a broker's restart.
COORDINATOR_MOVING = (
    KafkaError.NOT_COORDINATOR,
    KafkaError.COORDINATOR_NOT_AVAILABLE,
    KafkaError.COORDINATOR_LOAD_IN_PROGRESS,
)


class Start(NamedTuple):
    new_group: bool  # It has yet to handle a record.
    place: str
    offsets: dict[int, int]  # To be committed first. A partition without one starts at its oldest.


def plan_start(settings: WorkerSettings) -> Start:
    """Say where the group would start, changing nothing. Doubt is an error."""
    topic = settings.topics.input
    spans = find_spans(settings, topic)
    if own := _group_offsets(settings, settings.group, spans):
        _refuse_out_of_range(settings, settings.group, own, spans)
        return Start(all(each.metadata == CHOSEN for each in own), "its committed offsets", {})
    if settings.start == "latest":
        return Start(True, "the end", {partition: span.stop for partition, span in spans.items()})
    if other := settings.predecessor:
        return Start(True, f"the offsets of {other}", _inherited(settings, other, spans))
    if settings.start is None and _has_old_records(settings, spans):
        raise InputError(
            f"group {settings.group} has no offsets, and {topic} holds records over an hour old; "
            "check --group, or choose --start earliest (send them all), latest (skip them all) "
            "or group:NAME (take over from the group that read it before)"
        )
    return Start(True, "the beginning", {})


def settle_start(settings: WorkerSettings) -> Start:
    """Commit the chosen offsets, so that other workers and restarts agree with this one."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (start := plan_start(settings)).offsets:
        topic = settings.topics.input
        chosen = [TopicPartition(topic, *place, CHOSEN) for place in start.offsets.items()]
        try:
            with closing(clients.consumer(settings)) as consumer:
                raise_first_error(consumer.commit(offsets=chosen, asynchronous=False))
            break
        except KafkaException as error:
            # A group with members refuses outsiders. Another worker may have just chosen for it.
            busy = error.args[0].code() == KafkaError.UNKNOWN_MEMBER_ID
            if not busy or time.monotonic() > deadline:
                cause = "stop its members first" if busy else clients.describe(error)
                raise SmsiftError(f"--start cannot move group {settings.group}: {cause}") from None
            time.sleep(1)
    return start


def committed(
    consumer: Consumer, topic: str, partitions: Iterable[int], timeout: float
) -> list[TopicPartition]:
    """Fetch the offsets that the group has, once no open transaction could change them."""
    found = consumer.committed([TopicPartition(topic, each) for each in partitions], timeout)
    raise_first_error(found)
    return [each for each in found if each.offset >= 0]


def raise_first_error(partitions: list[TopicPartition]) -> None:
    for each in partitions:
        if each.error:
            raise KafkaException(each.error)


def out_of_range(group: str, topic: str, partition: int | None) -> SmsiftError:
    return SmsiftError(
        f"the offset of group {group} is outside {topic} partition {partition}: records expired "
        "unread, or the topic was replaced; set the offset with kafka-consumer-groups "
        "--reset-offsets"
    )


def _group_offsets(
    settings: WorkerSettings, group: str, partitions: Iterable[int]
) -> list[TopicPartition]:
    # Enough for a first look: what a crashed worker left open is settled once the group is joined.
    level = "read_uncommitted" if group == settings.group else "read_committed"
    with closing(clients.consumer(replace(settings, group=group), isolation_level=level)) as reader:
        try:
            return Health(PATIENCE_SECONDS).insist(
                lambda _: committed(reader, settings.topics.input, partitions, PATIENCE_SECONDS),
                lambda error: error.code() in COORDINATOR_MOVING,
            )
        except KafkaException as error:
            cause = clients.describe(error)
            raise SmsiftError(f"the offsets of group {group} cannot be read: {cause}") from None


def _inherited(settings: WorkerSettings, group: str, spans: dict[int, range]) -> dict[int, int]:
    topic = settings.topics.input
    found = _group_offsets(settings, group, spans)
    if not found:
        raise InputError(f"--start: group {group} has no offsets on {topic}; check its name")
    _refuse_out_of_range(settings, group, found, spans)
    offsets = {each.partition: each.offset for each in found}
    unread = {partition: span for partition, span in spans.items() if partition not in offsets}
    if _has_old_records(settings, unread):
        raise InputError(
            f"--start: group {group} has no offset on {topic} partition "
            f"{', '.join(map(str, unread))}, where records are over an hour old; "
            "set one with kafka-consumer-groups --reset-offsets"
        )
    if _has_members(settings, group):
        raise InputError(
            f"--start: group {group} is still reading {topic}; stop it first, "
            "or both would send the same messages"
        )
    return offsets


def _has_members(settings: WorkerSettings, group: str) -> bool:
    admin = clients.admin(settings)
    future = admin.describe_consumer_groups([group], request_timeout=clients.REQUEST_SECONDS)[group]
    try:
        members = future.result().members
    except KafkaException as error:
        raise SmsiftError(f"group {group} cannot be described: {clients.describe(error)}") from None
    held = [each for member in members for each in member.assignment.topic_partitions]
    return any(each.topic == settings.topics.input for each in held)


def _has_old_records(settings: WorkerSettings, spans: dict[int, range]) -> bool:
    """Tell whether any of these partitions begins with a record that is not fresh."""
    horizon_ms = (time.time() - FRESH_SECONDS) * 1000
    batches = read_spans(settings, settings.topics.input, spans, first_only=True)
    return any(record.timestamp()[1] < horizon_ms for batch in batches for record in batch)


def _refuse_out_of_range(
    settings: WorkerSettings, group: str, offsets: list[TopicPartition], spans: dict[int, range]
) -> None:
    # Past the end is left to the fetch: a running worker may have moved on since the look-up.
    for each in offsets:
        if each.offset < spans[each.partition].start:
            raise out_of_range(group, settings.topics.input, each.partition)
