"""What the demo does and shows. Every verdict and figure is read from the running system."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from smsift.demo import samples
from smsift.demo.inputs import Messages, as_messages
from smsift.demo.system import Delivery, System, embedded_system
from smsift.errors import InputError
from smsift.kafka.feedback import send_feedback
from smsift.retrain_settings import RetrainSettings
from smsift.training.retraining.job import retrain
from smsift.worker.causes import CAUSES
from smsift.worker.field_guard import SAMPLE_RECORDS, fields_found
from smsift.worker.record_settings import JudgeSettings

REPORTS = 40
SHOWN_RECORDS = 20
SHOWN_CHARACTERS = 160
# Fewer messages than this measure one transaction's delay, and not a rate.
RATE_MESSAGES = 2000
COLOURS = {"ham": "green", "spam": "red", "dead": "yellow"}

console = Console(highlight=False, markup=False, emoji=False)


def with_samples(judging: JudgeSettings, model: Path | None) -> None:
    with _starting(_for_bare_texts(judging), model) as system:
        _heading("1. Messages go in, and each comes out on one topic with its verdict")
        showcase = as_messages(samples.SHOWCASE)
        values = [*showcase.values, samples.BROKEN_RECORD.encode()]
        _show(zip([*showcase.shown, samples.BROKEN_RECORD], system.filter(values), strict=True))
        _heading("2. Bulk traffic, model-written")
        _bulk(system, as_messages(samples.traffic()))
        if model is None:
            _heading("3. Feedback, retraining and a swap, while the worker runs")
            _learn(system)
    console.print("\nTry your own messages: smsift demo FILE")


def with_file(judging: JudgeSettings, model: Path | None, messages: Messages) -> None:
    with _starting(judging if messages.own_format else _for_bare_texts(judging), model) as system:
        console.print()
        deliveries = _bulk(system, messages)
    # A few of each verdict, as the rare ones are the interesting ones.
    rows = list(zip(messages.shown, deliveries, strict=True))
    if len(rows) > SHOWN_RECORDS:
        each = SHOWN_RECORDS // len(COLOURS)
        rows = [row for verdict in COLOURS for row in islice(_of(verdict, rows), each)]
        console.print("The first few of each verdict:")
    _show(rows)
    causes = Counter(each.header["cause"] for each in deliveries if "cause" in each.header)
    for cause, count in causes.most_common():
        console.print(f"{count:,} x {cause}: {CAUSES.get(cause, 'too large to pass on')}")
    if causes["no_text_field"] == len(deliveries):
        fields = fields_found(messages.values[:SAMPLE_RECORDS])
        raise InputError(f"no record has the text field; set --text-field (found: {fields})")


def _for_bare_texts(judging: JudgeSettings) -> JudgeSettings:
    """The demo wraps bare texts in records of its own, so settings about fields do not apply."""
    return JudgeSettings(policy=judging.policy, shadow=judging.shadow)


def _starting(judging: JudgeSettings, model: Path | None) -> AbstractContextManager[System]:
    console.print("Starting an embedded broker and a worker...")
    return embedded_system(judging, model)


def _bulk(system: System, messages: Messages) -> list[Delivery]:
    before = system.busy_seconds
    deliveries = system.filter(messages.values)
    counts = Counter(each.header["verdict"] for each in deliveries)
    verdicts = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in COLOURS)
    console.print(f"{len(deliveries):,} in; {verdicts} out.")
    if len(deliveries) >= RATE_MESSAGES:
        rate = len(deliveries) / (system.busy_seconds - before)
        console.print(f"{round(rate, -2):,.0f} messages a second, broker included.")
    if messages.spam is not None:
        held = Counter(zip(messages.spam, map(_is_held, deliveries), strict=True))
        spam = sum(messages.spam)
        console.print(
            f"By the file's labels: {held[True, True]:,} of {spam:,} spam held, and "
            f"{held[False, True]:,} of {len(deliveries) - spam:,} ham. "
            "A model does better on messages that it was trained on."
        )
    return deliveries


def _learn(system: System) -> None:
    campaign = samples.campaign()
    reported, later = campaign[:REPORTS], campaign[REPORTS:]
    console.print("This gateway forbids racing tips, which read like any service notice:")
    first = system.filter(as_messages(reported).values)
    _show([(reported[0], first[0])])
    console.print(f"Model {system.model_id} holds {sum(map(_is_held, first))} of {len(first)}.")
    send_feedback(system.settings, [(text, True) for text in reported])
    console.print(f"They are reported to {system.settings.topics.feedback}. Retraining...")
    summary = retrain(RetrainSettings(brokers=system.settings.brokers))
    console.print(f"{summary.outcome.capitalize()}: {summary.detail}.")
    if summary.outcome != "published":
        return
    system.wait_until(lambda: system.model_id == summary.model)
    texts = [*later, samples.SHOWCASE[0]]
    *second, code = system.filter(as_messages(texts).values)
    console.print(
        f"The worker swapped to model {system.model_id}, "
        f"which holds {sum(map(_is_held, second))} of {len(later)} new wordings:"
    )
    _show([(later[0], second[0]), (samples.SHOWCASE[0], code)])


def _show(rows: Iterable[tuple[str, Delivery]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("topic", no_wrap=True)
    table.add_column("score", no_wrap=True)
    table.add_column("message", overflow="fold")
    table.add_column("why", overflow="fold")
    for text, (topic, header) in rows:
        score = header.get("score")
        table.add_row(
            Text(topic, COLOURS[header["verdict"]]),
            "" if score is None else f"{score:.3f}",
            Text(_printable(text)),
            Text(header.get("cause") or ", ".join(header.get("reasons", ()))),
        )
    console.print(table)


def _heading(text: str) -> None:
    console.print(f"\n{text}", style="bold")


def _of(verdict: str, rows: Sequence[tuple[str, Delivery]]) -> Iterable[tuple[str, Delivery]]:
    return (row for row in rows if row[1].header["verdict"] == verdict)


def _is_held(delivery: Delivery) -> bool:
    return bool(delivery.header["verdict"] == "spam")


def _printable(text: str) -> str:
    """Keep a message from steering the terminal, or from failing on its encoding."""
    shown = "".join(each if each.isprintable() else " " for each in text[:SHOWN_CHARACTERS])
    shown += "..." if len(text) > SHOWN_CHARACTERS else ""
    return shown.encode(console.encoding, "replace").decode(console.encoding)
