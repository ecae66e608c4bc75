"""Create the topics, and check those that exist without ever altering them."""

import re
import time
from collections.abc import Iterable
from typing import NamedTuple

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import ConfigResource, NewTopic, ResourceType

from smsift.errors import InputError, SmsiftError
from smsift.kafka import clients
from smsift.kafka.settings import KafkaSettings, Topics

DEFAULT_PARTITIONS = 6
STOCK_MESSAGE_BYTES = 1048588  # A broker's message.max.bytes unless it is changed.
HEADER_ROOM_BYTES = 64 * 1024
HELD_MS = 30 * 24 * 3600 * 1000
OUTPUTS = ("ham", "spam", "dead")
UNTOLD = (
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.UNKNOWN_TOPIC_OR_PART,
    KafkaError._UNSUPPORTED_FEATURE,
)


class TopicState(NamedTuple):
    """What one topic is like. A fault can lose messages; advice is worth following."""

    name: str
    partitions: int
    created: bool = False
    faults: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()


def refuse_bad_names(topics: Topics) -> None:
    """Refuse a name that Kafka does not allow, and one topic in two roles."""
    roles: dict[str, str] = {}
    for role, name in topics._asdict().items():
        if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name):
            raise InputError(
                f"the {role} topic's name must be 1 to 249 letters, digits, dots, dashes "
                f"and underscores; check --prefix and --{role}-topic"
            )
        if name in roles:
            raise InputError(f"{name} is both the {roles[name]} and the {role} topic; rename one")
        roles[name] = role


def topic_configs(settings: KafkaSettings, names: Iterable[str]) -> dict[str, dict[str, str]]:
    """Fetch each topic's settings. They are empty where the broker will not tell them."""
    names = list(names)
    metadata = clients.cluster(settings, names[:1])
    if metadata.controller_id not in metadata.brokers:
        # The request would wait in vain, as on the demo's embedded broker.
        return {name: {} for name in names}
    admin = clients.admin(settings)
    resources = [ConfigResource(ResourceType.TOPIC, name) for name in names]
    futures = admin.describe_configs(resources, request_timeout=clients.REQUEST_SECONDS)
    configs = {}
    for resource, future in futures.items():
        try:
            configs[resource.name] = {key: each.value for key, each in future.result().items()}
        except KafkaException as error:
            if error.args[0].code() not in UNTOLD:
                cause = clients.describe(error)
                raise SmsiftError(f"topic {resource.name} cannot be described: {cause}") from None
            configs[resource.name] = {}
    return configs


def size_limit(config: dict[str, str]) -> int:
    return int(config.get("max.message.bytes", STOCK_MESSAGE_BYTES))


def create_topics(settings: KafkaSettings, partitions: int | None = None) -> list[TopicState]:
    """Create the topics that are missing, and check all. `partitions` is for a new input."""
    topics = settings.topics
    refuse_bad_names(topics)
    metadata = clients.cluster(settings, topics)
    missing = {
        name
        for name, topic in metadata.topics.items()
        if topic.error and topic.error.code() == KafkaError.UNKNOWN_TOPIC_OR_PART
    }
    replicas = min(3, len(metadata.brokers))
    if topics.input in missing:
        _create(settings, {topics.input: (partitions or DEFAULT_PARTITIONS, {})}, replicas)
    count = clients.require_topics(settings, [topics.input])[topics.input]
    limit = size_limit(topic_configs(settings, [topics.input])[topics.input])
    plans = _plans(topics, count, limit)
    _create(settings, {name: plans[name] for name in plans if name in missing}, replicas)
    return [each._replace(created=each.name in missing) for each in inspect_topics(settings)]


def create_topic(
    settings: KafkaSettings, name: str, partitions: int, config: dict[str, str]
) -> None:
    """Create one more topic, replicated like the others, unless it exists."""
    metadata = clients.cluster(settings, [name])
    if metadata.topics[name].error:
        _create(settings, {name: (partitions, config)}, min(3, len(metadata.brokers)))


def inspect_topics(
    settings: KafkaSettings, roles: Iterable[str] = Topics._fields
) -> list[TopicState]:
    """Compare the topics of these roles with what `create_topics` would have made."""
    names = {role: getattr(settings.topics, role) for role in ("input", *roles)}
    counts = clients.require_topics(settings, names.values())
    metadata = clients.cluster(settings, names.values())
    configs = topic_configs(settings, names.values())
    states = []
    for role, name in names.items():
        config, count = configs[name], counts[name]
        replicas = min(len(each.replicas) for each in metadata.topics[name].partitions.values())
        advice = list(_durability_advice(config, replicas, len(metadata.brokers)))
        if role in OUTPUTS:
            source = names["input"]
            advice += _output_advice(role, config, count, configs[source], counts[source])
        if not config:
            advice.append("its settings cannot be read; allow DescribeConfigs on it")
        faults = tuple(_faults(role, config, count))
        states.append(TopicState(name, count, faults=faults, advice=tuple(advice)))
    return states


def _plans(topics: Topics, partitions: int, limit: int) -> dict[str, tuple[int, dict[str, str]]]:
    output = {
        "cleanup.policy": "delete",
        "max.message.bytes": str(min(limit + HEADER_ROOM_BYTES, 2**31 - 1)),
        "message.timestamp.type": "CreateTime",
    }
    held = output | {"retention.ms": str(HELD_MS)}
    forever = {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
    compacted = {
        "cleanup.policy": "compact",
        "max.message.bytes": str(STOCK_MESSAGE_BYTES),
        # So that a pruned model soon leaves the disk.
        "segment.ms": "3600000",
        "min.cleanable.dirty.ratio": "0.1",
    }
    return {
        topics.ham: (partitions, output),
        topics.spam: (partitions, held),
        topics.dead: (partitions, held),
        topics.feedback: (1, forever),
        topics.models: (1, compacted),
    }


def _create(
    settings: KafkaSettings, plans: dict[str, tuple[int, dict[str, str]]], replicas: int
) -> None:
    if not plans:
        return
    in_sync = {"min.insync.replicas": "2" if replicas == 3 else "1"}
    wanted = [
        NewTopic(name, partitions, replicas, config=config | in_sync)
        for name, (partitions, config) in plans.items()
    ]
    admin = clients.admin(settings)
    for name, future in admin.create_topics(wanted, request_timeout=60).items():
        try:
            future.result()
        except KafkaException as error:
            if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                cause = clients.describe(error)
                raise SmsiftError(f"topic {name} cannot be created: {cause}") from None
    # The controller answers before every broker has heard of the topic.
    deadline = time.monotonic() + clients.REQUEST_SECONDS
    while time.monotonic() < deadline:
        if not any(topic.error for topic in clients.cluster(settings, plans).topics.values()):
            return
        time.sleep(0.1)


def _faults(role: str, config: dict[str, str], partitions: int) -> Iterable[str]:
    cleanup = config.get("cleanup.policy")
    if role in ("feedback", "models") and partitions != 1:
        yield f"it has {partitions} partitions, but its order matters; create it again with one"
    if role == "models" and cleanup not in (None, "compact"):
        yield "the active model would expire; set cleanup.policy=compact"
    if role in (*OUTPUTS, "feedback") and "compact" in (cleanup or ""):
        yield "compaction drops records that share a key or have none; set cleanup.policy=delete"
    if role == "feedback":
        for name in ("retention.ms", "retention.bytes"):
            if config.get(name, "-1") != "-1":
                yield f"labels would expire; set {name}=-1"


def _output_advice(
    role: str, config: dict[str, str], count: int, source: dict[str, str], source_count: int
) -> Iterable[str]:
    if count != source_count:
        yield f"it has {count} partitions and the input has {source_count}; make them equal"
    if config and size_limit(config) < (needed := size_limit(source) + HEADER_ROOM_BYTES):
        yield f"the largest input would not fit; set max.message.bytes={needed}"
    if config.get("message.timestamp.type") == "LogAppendTime":
        yield "it replaces each record's timestamp; set message.timestamp.type=CreateTime"
    if role != "ham" and 0 <= int(config.get("retention.ms", -1)) < HELD_MS:
        yield f"it keeps records for under 30 days; set retention.ms={HELD_MS}"


def _durability_advice(config: dict[str, str], replicas: int, brokers: int) -> Iterable[str]:
    if replicas < min(3, brokers):
        yield f"its replication factor is {replicas}; raise it to {min(3, brokers)}"
    elif replicas >= 3 and config.get("min.insync.replicas") == "1":
        yield "one broker's loss could lose records; set min.insync.replicas=2"
