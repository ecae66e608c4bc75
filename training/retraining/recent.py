"""Sample what the workers lately let through."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from smsift.errors import InputError
from smsift.kafka.reading import Spans, find_spans, read_spans
from smsift.kernels.tokenizer import MAX_TEXT_BYTES
from smsift.retrain_settings import RetrainSettings
from smsift.worker.causes import Unreadable
from smsift.worker.envelope import RecordReader

SAMPLE_RECORDS = 20_000
WINDOW_RECORDS = 2_000_000
# The newest records alone may all be one customer's burst.
SLICES = 5
WRONG_SETTING_RECORDS = 100


@dataclass
class RecentHam:
    texts: list[str] = field(default_factory=list, repr=False)
    places: list[str] = field(default_factory=list, repr=False)  # partition@offset


def sample_recent_ham(settings: RetrainSettings) -> RecentHam:
    topic = settings.topics.ham
    reader = RecordReader(settings)
    recent = RecentHam()
    unreadable = 0
    for spans in _slices(find_spans(settings, topic)):
        for batch in read_spans(settings, topic, spans):
            for message in batch:
                try:
                    texts = reader.read(message).texts
                except Unreadable:
                    unreadable += 1
                    continue
                for text in texts:
                    if text.strip() and len(text.encode()) <= MAX_TEXT_BYTES:
                        recent.texts.append(text)
                        recent.places.append(f"{message.partition()}@{message.offset()}")
    if unreadable >= WRONG_SETTING_RECORDS and not recent.texts:
        raise InputError(
            f"none of {unreadable:,} recent records in {topic} can be read, so the gate would be "
            "blind; give this job the workers' record settings, such as --text-field"
        )
    return recent


def _slices(stored: Spans) -> Iterator[Spans]:
    """Spread the sample evenly over the window, ending at the newest record."""
    filled = {partition: span for partition, span in stored.items() if span}
    if sum(map(len, filled.values())) <= SAMPLE_RECORDS:
        yield filled
        return
    windows = {key: span[-(WINDOW_RECORDS // len(filled)) :] for key, span in filled.items()}
    share = min(1.0, SAMPLE_RECORDS / sum(map(len, windows.values())))
    for number in range(SLICES):
        spans = {}
        for partition, window in windows.items():
            part = window[len(window) * number // SLICES : len(window) * (number + 1) // SLICES]
            spans[partition] = part[-max(1, round(len(part) * share)) :]
        yield spans
