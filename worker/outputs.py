"""What the ham, spam and dead topics will take and keep."""

from typing import NamedTuple

from smsift.kafka import clients
from smsift.kafka.settings import KafkaSettings
from smsift.kafka.topics import size_limit, topic_configs

FOREVER_MS = 2**62
HOUR_MS = 3_600_000
# A stock broker's, assumed of a topic whose own cannot be read.
STOCK_RETENTION_MS = 168 * HOUR_MS
STOCK_LEAD_MS = HOUR_MS
CLOCK_SKEW_MS = 60_000
BATCH_BYTES = 1_000_000
QUEUE_BYTES = 32 * 2**20


class Output(NamedTuple):
    topic: str
    partitions: int
    max_bytes: int
    max_age_ms: int  # An older timestamp would be refused, or deleted before it is read.
    max_lead_ms: int  # One further ahead would be refused.


class Outputs(NamedTuple):
    """In the order of the routes HAM, SPAM and DEAD."""

    ham: Output
    spam: Output
    dead: Output

    def producer_limits(self) -> dict[str, int]:
        """Let the producer send what the topics take, and build no batch that one would refuse."""
        limits = [output.max_bytes for output in self]
        largest = min(max(*limits, 1000), 1_000_000_000)
        return {
            "message.max.bytes": largest,
            "batch.size": max(1, min(BATCH_BYTES, *limits)),
            "queue.buffering.max.kbytes": max(QUEUE_BYTES, 2 * largest) // 1024,
        }


def describe_outputs(settings: KafkaSettings) -> Outputs:
    names = settings.topics.ham, settings.topics.spam, settings.topics.dead
    partitions = clients.require_topics(settings, names)
    configs = topic_configs(settings, names)
    return Outputs(*(_output(name, partitions[name], configs[name]) for name in names))


def _output(topic: str, partitions: int, config: dict[str, str]) -> Output:
    def milliseconds(name: str, default: int) -> int:
        value = int(config.get(name, default))
        return FOREVER_MS if value < 0 else min(value, FOREVER_MS)

    # Brokers before 3.6 have one limit for both directions.
    either = milliseconds("message.timestamp.difference.max.ms", FOREVER_MS)
    before = min(either, milliseconds("message.timestamp.before.max.ms", FOREVER_MS))
    after = min(either, milliseconds("message.timestamp.after.max.ms", STOCK_LEAD_MS))
    kept = milliseconds("retention.ms", STOCK_RETENTION_MS)
    max_age = min(_less(before, CLOCK_SKEW_MS), _less(kept, HOUR_MS))
    return Output(topic, partitions, size_limit(config), max_age, _less(after, CLOCK_SKEW_MS))


def _less(limit: int, margin: int) -> int:
    return limit - min(margin, limit // 2)
