"""Rank the templates of a window, then fetch an example of each that made the cut.

The window is read twice, so that memory holds a few bytes for each message and never its text.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smsift.errors import InputError
from smsift.kafka.feedback import FeedbackCounts, read_feedback
from smsift.kafka.model_topic import read_catalog
from smsift.kafka.settings import KafkaSettings
from smsift.kernels.tokenizer import template_keys
from smsift.review.ranking import Ranking, Template, Verdicts, rank
from smsift.review.sheet import Row
from smsift.review.window import Texts, Window
from smsift.training.progress import Progress


class Review(NamedTuple):
    rows: list[Row]
    ranking: Ranking
    messages: int
    unreadable: int


def review(window: Window, rows: int, labelled: NDArray[np.uint64], progress: Progress) -> Review:
    parts, unreadable = [], 0
    for batch in _reading(window, "reading verdicts", progress):
        parts.append(batch.verdicts)
        unreadable += batch.unreadable
    verdicts = Verdicts.join(parts)
    parts.clear()
    if unreadable and not len(verdicts.keys):
        raise InputError(
            f"none of {unreadable:,} scored records can be read; "
            "give review the workers' record settings, such as --text-field"
        )
    ranking = rank(verdicts, rows, labelled)
    examples = _examples(ranking.chosen, _reading(window, "collecting examples", progress))
    return Review(examples, ranking, len(verdicts.keys), unreadable)


def labelled_templates(settings: KafkaSettings) -> NDArray[np.uint64]:
    """List the templates that have a label in the feedback topic, unless it was withdrawn."""
    batches = read_feedback(settings, read_catalog(settings).withdrawn, FeedbackCounts())
    keys = [template_keys([label.text for label in labels]) for labels in batches]
    return np.unique(np.concatenate([np.empty(0, np.uint64), *keys]))


def _examples(templates: list[Template], batches: Iterator[Texts]) -> list[Row]:
    if not templates:
        return []
    wanted = {template.key: template for template in templates}
    rows: dict[int, Row] = {}
    for batch in batches:
        keys = batch.verdicts.keys.tolist()
        for key, text, sender in zip(keys, batch.texts, batch.senders, strict=True):
            if key not in wanted:
                continue
            if key not in rows:
                rows[key] = Row(wanted[key], text.decode() if isinstance(text, bytes) else text)
            if sender:
                rows[key].count_sender(sender)
    return [rows[key] for key in wanted if key in rows]


def _reading(window: Window, step: str, progress: Progress) -> Iterator[Texts]:
    done = 0
    for batch in window.read():
        done += batch.records
        progress(step, done / window.size)
        yield batch
