"""The feedback topic: one JSON label a record, in one partition, so that later labels win."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from smsift.errors import SmsiftError
from smsift.kafka import clients
from smsift.kafka.reading import find_spans, read_spans
from smsift.kafka.settings import KafkaSettings
from smsift.kafka.transactions import PARTITION, await_readable, sole_writer, write
from smsift.kernels.tokenizer import MAX_TEXT_BYTES

MAX_CATEGORY_LENGTH = 40
REPORTED_OFFSETS = 5


class Label(NamedTuple):
    text: str
    spam: bool
    category: str
    offset: int


@dataclass
class FeedbackCounts:
    """What reading found. Malformed records are listed by cause, with their first offsets."""

    end: int = 0
    records: int = 0
    withdrawn: int = 0
    malformed: int = 0
    malformed_at: dict[str, list[int]] = field(default_factory=dict)

    def note_malformed(self, cause: str, offset: int) -> None:
        self.malformed += 1
        offsets = self.malformed_at.setdefault(cause, [])
        if len(offsets) < REPORTED_OFFSETS:
            offsets.append(offset)


class _Record(msgspec.Struct, omit_defaults=True):
    text: str
    label: str
    category: str | None = None


_decode = msgspec.json.Decoder(_Record).decode


def send_feedback(
    settings: KafkaSettings, labels: Iterable[tuple[str, bool] | tuple[str, bool, str]]
) -> range:
    """Write (text, is spam) or (text, is spam, category), all or none. Return their offsets."""
    topic = settings.topics.feedback
    clients.require_topics(settings, [topic])
    with sole_writer(settings, topic) as producer:
        offsets = write(producer, topic, ((None, _encode(*label)) for label in labels))
    if offsets:
        await_readable(settings, topic, offsets[-1])
    return offsets


def read_feedback(
    settings: KafkaSettings, withdrawn: Sequence[tuple[int, int]], counts: FeedbackCounts
) -> Iterator[list[Label]]:
    """Yield the usable labels in batches, oldest first, and count the rest into `counts`."""
    topic = settings.topics.feedback
    spans = find_spans(settings, topic)
    if any(span for partition, span in spans.items() if partition != PARTITION):
        raise SmsiftError(
            f"topic {topic} has labels in several partitions, so their order is unknown; "
            "create it again with one"
        )
    counts.end = spans[PARTITION].stop
    # An offset is withdrawn if an odd number of these edges lie at or before it.
    edges = [edge for first, last in withdrawn for edge in (first, last + 1)]
    for batch in read_spans(settings, topic, spans):
        counts.records += len(batch)
        labels = []
        for record in batch:
            offset = record.offset() or 0
            if bisect_right(edges, offset) % 2:
                counts.withdrawn += 1
            elif isinstance(label := _parse(record.value(), offset), Label):
                labels.append(label)
            else:
                counts.note_malformed(label, offset)
        yield labels


def _encode(text: str, spam: bool, category: str = "") -> bytes:
    return msgspec.json.encode(_Record(text, "spam" if spam else "ham", category or None))


def _parse(value: bytes | None, offset: int) -> Label | str:
    """Return the label, or why there is none."""
    try:
        record = _decode(value or b"")
    except msgspec.ValidationError:
        return "wrong_fields"
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return "not_json"
    label = record.label.strip().lower()
    if label not in ("ham", "spam"):
        return "unknown_label"
    if not record.text.strip():
        return "empty_text"
    if len(record.text.encode()) > MAX_TEXT_BYTES:
        return "text_too_long"
    category = (record.category or "").strip().lower()[:MAX_CATEGORY_LENGTH]
    return Label(record.text, label == "spam", category, offset)
