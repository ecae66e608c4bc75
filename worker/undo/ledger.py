"""Which records of a topic have been sent on. Entries commit with the sends that they record."""

from collections.abc import Iterable

import msgspec
from confluent_kafka import KafkaError, Message

from smsift.errors import SmsiftError
from smsift.kafka import clients
from smsift.kafka.reading import Spans, read_topic
from smsift.kafka.settings import KafkaSettings
from smsift.kafka.topics import create_topic, topic_configs

LASTING = {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}

# Partition, offset and timestamp. The last tells records apart if their topic is made anew.
Entry = tuple[int, int, int]


def entry_of(message: Message) -> Entry:
    return message.partition() or 0, message.offset() or 0, message.timestamp()[1]


def encode_entries(messages: Iterable[Message]) -> bytes:
    return msgspec.json.encode([entry_of(message) for message in messages])


def create_ledger(settings: KafkaSettings, topic: str) -> None:
    """Make the topic if it is missing, and refuse one that would forget."""
    create_topic(settings, topic, 1, LASTING)
    config = topic_configs(settings, [topic])[topic]
    for name, value in LASTING.items():
        if config.get(name, value) != value:
            raise SmsiftError(f"topic {topic} would forget what was sent; set {name}={value}")


def read_ledger(settings: KafkaSettings, topic: str, spans: Spans) -> set[Entry]:
    """Read the entries that fall within `spans`."""
    error = clients.cluster(settings, [topic]).topics[topic].error
    if error and error.code() == KafkaError.UNKNOWN_TOPIC_OR_PART:
        return set()
    sent: set[Entry] = set()
    for record in read_topic(settings, topic):
        try:
            entries = msgspec.json.decode(record.value() or b"", type=list[Entry])
        except msgspec.DecodeError:
            raise SmsiftError(
                f"{topic} offset {record.offset()} was not written by smsift, "
                "so what has been sent is unknown"
            ) from None
        sent.update(each for each in entries if each[1] in spans.get(each[0], ()))
    return sent
