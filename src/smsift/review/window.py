"""The recent records of the ham and spam topics, read outside any consumer group."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import numpy as np
from confluent_kafka import Message

from smsift.kafka.reading import Spans, find_spans, read_spans
from smsift.kafka.settings import KafkaSettings
from smsift.kernels.tokenizer import template_keys
from smsift.review.ranking import Verdicts
from smsift.worker.envelope import RecordReader


class _Header(msgspec.Struct):
    verdict: str = ""
    score: float | None = None
    released: str | None = None

    @property
    def counts(self) -> bool:
        """A released message is counted where it was held."""
        return self.score is not None and self.released is None


_decode_header = msgspec.json.Decoder(_Header).decode


class Texts(NamedTuple):
    """The scored texts of some records. Each text of a record carries the record's verdict."""

    texts: list[str | bytes]
    senders: list[str | None]
    verdicts: Verdicts
    records: int
    unreadable: int


class Window:
    def __init__(
        self, settings: KafkaSettings, reader: RecordReader, since: float, limit: int
    ) -> None:
        self._settings, self._reader = settings, reader
        topics = dict.fromkeys([settings.topics.ham, settings.topics.spam])
        self._spans = {topic: find_spans(settings, topic, since=since) for topic in topics}
        self.is_cut = self.size > limit
        if self.is_cut:
            # Every partition gives the same share, so that the counts stay in proportion.
            size = self.size
            for spans in self._spans.values():
                for partition, span in spans.items():
                    spans[partition] = span[len(span) * (size - limit) // size :]

    @property
    def size(self) -> int:
        """Count offsets, of which a few are markers of transactions."""
        return sum(len(span) for spans in self._spans.values() for span in spans.values())

    def read(self) -> Iterator[Texts]:
        for topic in self._spans:
            for messages in read_spans(self._settings, topic, self._retained(topic)):
                yield self._texts(messages)

    def _retained(self, topic: str) -> Spans:
        """Leave out what retention has deleted since the window was chosen."""
        held = find_spans(self._settings, topic)
        return {
            partition: range(max(span.start, held[partition].start), span.stop)
            for partition, span in self._spans[topic].items()
        }

    def _texts(self, messages: list[Message]) -> Texts:
        headers = list(map(_header, messages))
        scored = [each for each, header in zip(messages, headers, strict=True) if header.counts]
        headers = [header for header in headers if header.counts]
        batch = self._reader.read_batch(scored)
        owners = np.repeat(np.arange(len(scored)), np.diff(batch.ends, prepend=0))
        filled = [index for index, text in enumerate(batch.texts) if text and not text.isspace()]
        texts, owners = [batch.texts[index] for index in filled], owners[filled]
        verdicts = Verdicts(
            template_keys(texts),
            np.array([header.score for header in headers], np.float32)[owners],
            np.array([header.verdict == "spam" for header in headers], np.bool_)[owners],
        )
        senders: list[str | None] = [None] * len(texts)
        if batch.senders:
            senders = [_first(batch.senders[i]) for i in owners.tolist()]
        return Texts(texts, senders, verdicts, len(messages), len(batch.causes))


def _first(senders: str | list[str | None] | None) -> str | None:
    return next(filter(None, senders), None) if isinstance(senders, list) else senders


def _header(message: Message) -> _Header:
    try:
        return _decode_header(dict(message.headers() or ()).get("smsift") or b"{}")
    except (msgspec.DecodeError, UnicodeDecodeError, SystemError):
        return _Header()
