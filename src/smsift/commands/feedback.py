import re
from dataclasses import dataclass
from pathlib import Path

from smsift.errors import InputError
from smsift.kafka.settings import KafkaSettings
from smsift.settings import argument, flag


@dataclass(frozen=True, kw_only=True)
class Options(KafkaSettings):
    """Load labels into the feedback topic, or withdraw some that are there."""

    file: list[Path] = argument("review sheet, or TSV, CSV or JSON Lines with label and text", [])
    encoding: str = flag("utf-8", "encoding of the files")
    withdraw: str | None = flag(None, "FIRST-LAST: offsets that retraining is to ignore")
    restore: str | None = flag(None, "FIRST-LAST: withdrawn offsets that are to count again")


def run(options: Options) -> int:
    from smsift.kafka import publishing

    if sum(map(bool, (options.file, options.withdraw, options.restore))) != 1:
        raise InputError("give files, or --withdraw, or --restore; see smsift feedback --help")
    if options.file:
        return _load(options)
    if options.withdraw:
        catalog = publishing.withdraw_feedback(options, *_offsets(options.withdraw, "--withdraw"))
    else:
        catalog = publishing.restore_feedback(options, *_offsets(options.restore, "--restore"))
    ranges = ", ".join(f"{first}-{last}" for first, last in catalog.withdrawn)
    print(f"Withdrawn offsets: {ranges or 'none'}. This takes effect at the next smsift retrain.")
    return 0


def _load(options: Options) -> int:
    from smsift.kafka.feedback import send_feedback
    from smsift.training.corpus import read_corpus

    corpus = read_corpus(options.file, options.encoding)
    labels = zip(corpus.texts, corpus.spam.tolist(), corpus.categories, strict=True)
    offsets = send_feedback(options, labels)
    spam = int(corpus.spam.sum())
    print(
        f"Sent {len(corpus) - spam:,} ham and {spam:,} spam to {options.topics.feedback}, "
        f"offsets {offsets[0]}-{offsets[-1]}"
    )
    return 0


def _offsets(text: str | None, place: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:-\s*([0-9]{1,18})\s*)?", text or "")
    if not match or int(match[1]) > int(match[2] or match[1]):
        raise InputError(f"{place} takes one offset, or the first and the last, such as 120-179")
    return int(match[1]), int(match[2] or match[1])
