"""Where Kafka is and what the topics are called."""

from dataclasses import dataclass
from typing import NamedTuple

from smsift.settings import setting


class Topics(NamedTuple):
    input: str
    ham: str
    spam: str
    dead: str
    feedback: str
    models: str


@dataclass(frozen=True, kw_only=True)
class KafkaSettings:
    brokers: str = setting("localhost:9092", "bootstrap servers")
    group: str = setting("smsift", "the workers' consumer group")
    prefix: str = setting("sms", "first part of each topic's name")
    input_topic: str | None = setting(None, "topic to filter (default: PREFIX.outbound)")
    ham_topic: str | None = setting(None, "messages to deliver (default: PREFIX.ham)")
    spam_topic: str | None = setting(None, "messages to hold (default: PREFIX.spam)")
    dead_topic: str | None = setting(None, "unreadable records (default: PREFIX.dead)")
    feedback_topic: str | None = setting(None, "labels (default: PREFIX.feedback)")
    models_topic: str | None = setting(None, "models (default: PREFIX.models)")
    kafka: dict[str, str] = setting({}, "a librdkafka property as KEY=VALUE; repeatable")

    @property
    def topics(self) -> Topics:
        return Topics(
            self.input_topic or f"{self.prefix}.outbound",
            self.ham_topic or f"{self.prefix}.ham",
            self.spam_topic or f"{self.prefix}.spam",
            self.dead_topic or f"{self.prefix}.dead",
            self.feedback_topic or f"{self.prefix}.feedback",
            self.models_topic or f"{self.prefix}.models",
        )
