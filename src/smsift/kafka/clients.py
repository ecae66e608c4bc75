"""Make Kafka clients with safe defaults.

The user's properties go over the defaults, and the caller's overrides over both. In an override's
name an underscore stands for a dot: `producer(settings, transactional_id="x")`.
"""

import logging
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer
from confluent_kafka.admin import AdminClient, ClusterMetadata

from smsift.errors import InputError, SmsiftError
from smsift.kafka import properties
from smsift.kafka.settings import KafkaSettings

Client = TypeVar("Client")
Config = dict[str, Any]

CONNECT_SECONDS = 6.0
REQUEST_SECONDS = 15.0

# The client's own log. It is silent until smsift.logs sets logging up.
_log = logging.getLogger("librdkafka")
_log.addHandler(logging.NullHandler())
# One table of properties serves both kinds of client, and each warns of the other's.
_log.addFilter(lambda record: "property and will be ignored" not in record.getMessage())


def consumer_config(settings: KafkaSettings, **overrides: Any) -> Config:
    """Configure a consumer that reads committed records and never moves its offsets unasked."""
    defaults = {
        "group.id": settings.group,
        "group.protocol": "classic",
        "isolation.level": "read_committed",
        "enable.auto.commit": False,
        "enable.auto.offset.store": False,
        "auto.offset.reset": "error",
        "fetch.queue.backoff.ms": 10,
    }
    return _config(settings, defaults, overrides)


def producer_config(settings: KafkaSettings, **overrides: Any) -> Config:
    """Configure an idempotent producer that partitions keys as Java's does."""
    defaults = {"enable.idempotence": True, "partitioner": "murmur2_random"}
    return _config(settings, defaults, overrides)


def consumer(settings: KafkaSettings, **overrides: Any) -> Consumer:
    return connect(Consumer, consumer_config(settings, **overrides))


def producer(settings: KafkaSettings, **overrides: Any) -> Producer:
    return connect(Producer, producer_config(settings, **overrides))


def admin(settings: KafkaSettings, **overrides: Any) -> AdminClient:
    """Make an admin client. Keep it in a variable while its futures are pending."""
    return connect(AdminClient, _config(settings, {}, overrides))


def connect(kind: Callable[[Config], Client], config: Config) -> Client:
    """Make a client, or say in one line which property is wrong."""
    try:
        return kind(config)
    except (KafkaException, TypeError, ValueError) as error:
        cause = properties.without_secrets(describe(error), config)
        raise InputError(f"a Kafka property is wrong: {cause}") from None


def describe(error: BaseException | KafkaError) -> str:
    """Give the client's own words for an error, on one line."""
    cause = error.args[0] if isinstance(error, KafkaException) else error
    return " ".join((cause.str() if isinstance(cause, KafkaError) else str(cause)).split())


def cluster(settings: KafkaSettings, topics: Iterable[str]) -> ClusterMetadata:
    """Fetch the brokers and these topics' metadata, or say within seconds why that fails."""
    failures: list[KafkaError] = []
    client = admin(settings, error_cb=failures.append)
    first, *others = topics
    metadata = _metadata(client, first, failures, settings)
    for name in others:
        metadata.topics.update(_metadata(client, name, failures, settings).topics)
    return metadata


def require_topics(settings: KafkaSettings, names: Iterable[str]) -> dict[str, int]:
    """Return each topic's partition count. A missing or forbidden topic is an error."""
    topics = cluster(settings, names).topics
    errors = {name: topic.error for name, topic in topics.items() if topic.error}
    missing = [n for n, error in errors.items() if error.code() == KafkaError.UNKNOWN_TOPIC_OR_PART]
    if missing:
        raise SmsiftError(
            f"no topic {', '.join(missing)} at {settings.brokers}; "
            "run smsift topics create, or check --prefix and the topic settings"
        )
    for name, error in errors.items():
        raise SmsiftError(f"topic {name} at {settings.brokers} cannot be used: {describe(error)}")
    return {name: len(topic.partitions) for name, topic in topics.items()}


def _metadata(
    client: AdminClient, topic: str, failures: list[KafkaError], settings: KafkaSettings
) -> ClusterMetadata:
    deadline = time.monotonic() + CONNECT_SECONDS
    while True:
        try:
            metadata: ClusterMetadata = client.list_topics(topic, timeout=CONNECT_SECONDS / 2)
            return metadata
        except KafkaException as error:
            client.poll(0)
            # The last word is usually "all brokers are down"; the one before says why.
            causes = [each for each in failures if each.code() != KafkaError._ALL_BROKERS_DOWN]
            refused = any(each.code() == KafkaError._AUTHENTICATION for each in causes)
            if refused or time.monotonic() >= deadline:
                cause = describe(causes[-1] if causes else error)
                cause = properties.without_secrets(cause, properties.checked(settings.kafka))
                raise SmsiftError(f"cannot reach Kafka at {settings.brokers}: {cause}") from None


def _config(settings: KafkaSettings, defaults: Config, overrides: Config) -> Config:
    if not settings.brokers.strip() or not settings.group.strip():
        raise InputError("--brokers and --group cannot be empty")
    common = {
        "bootstrap.servers": settings.brokers,
        "client.id": "smsift",
        "allow.auto.create.topics": False,
        "socket.nagle.disable": True,
        "logger": _log,
    }
    dotted = {_property_name(name): value for name, value in overrides.items()}
    return common | defaults | properties.checked(settings.kafka) | dotted


def _property_name(name: str) -> str:
    return name if name.endswith("_cb") or name == "on_delivery" else name.replace("_", ".")
