"""Try what a worker needs, one thing at a time. Nothing is written and no group is joined."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Literal, NamedTuple

from confluent_kafka import Consumer, KafkaException

from smsift.errors import SmsiftError
from smsift.kafka import clients
from smsift.kafka.reading import read_topic
from smsift.kafka.topics import OUTPUTS, inspect_topics, refuse_bad_names
from smsift.kernels.model import Model
from smsift.worker.causes import CAUSES
from smsift.worker.field_guard import fields_found
from smsift.worker.health import Health
from smsift.worker.hotswap import open_model_source
from smsift.worker.inbox import inbox_config
from smsift.worker.judge import Judge
from smsift.worker.outbox import open_outbox
from smsift.worker.settings import WorkerSettings
from smsift.worker.start import plan_start

SAMPLE_RECORDS = 1000
# Above these shares of a sample, a wrong setting is likelier than bad traffic.
UNREADABLE_SHARE = 0.05
SPAM_SHARE = 0.2

Level = Literal["ok", "advice", "fix"]
Remarks = Iterator[tuple[Level, str]]


class Finding(NamedTuple):
    level: Level
    subject: str
    detail: str


class Checkup:
    def __init__(self, settings: WorkerSettings) -> None:
        """Raises InputError for a setting that is wrong on its face."""
        settings.refuse_bad_values()
        refuse_bad_names(settings.topics)
        clients.connect(Consumer, inbox_config(settings)).close()
        self._settings = settings
        self._judge = Judge(settings)
        self._model: Model | None = None

    def findings(self) -> Iterator[Finding]:
        yield Finding("ok", "settings", "all are known and valid")
        for subject, step in (("broker", self._broker), ("topics", self._topics)):
            found = _run(subject, step)
            yield from found
            if all(each.level == "fix" for each in found):
                return  # The other steps would only fail for the same reason.
        yield from _run("model", self._active_model)
        yield from _run("delivery", self._delivery)
        yield from _run("group", self._group)
        yield from _run("input", self._sample)

    def close(self) -> None:
        self._judge.close()

    def _broker(self) -> Remarks:
        count = len(clients.cluster(self._settings, [self._settings.topics.input]).brokers)
        yield "ok", f"{self._settings.brokers} answers; brokers in the cluster: {count}"

    def _topics(self) -> Remarks:
        topics = self._settings.topics
        roles = ["models", "feedback"]
        known = clients.cluster(self._settings, [topics.models, topics.feedback]).topics
        present = [role for role in roles if not known[getattr(topics, role)].error]
        for state in inspect_topics(self._settings, [*OUTPUTS, *present]):
            yield from (("fix", f"{state.name}: {fault}") for fault in state.faults)
            yield from (("advice", f"{state.name}: {advice}") for advice in state.advice)
            if not state.faults and not state.advice:
                yield "ok", f"{state.name}, partitions: {state.partitions}"
        if "feedback" not in present:
            yield "advice", f"{topics.feedback} is missing or closed to us; retraining needs it"

    def _active_model(self) -> Remarks:
        with closing(open_model_source(self._settings, self._settings.model)) as models:
            self._model = models.current
        yield "ok", f"{self._model.id} loads"

    def _delivery(self) -> Remarks:
        open_outbox(self._settings, Health(patience=clients.REQUEST_SECONDS))
        yield "ok", f"the broker accepts a producer for {self._settings.delivery}"

    def _group(self) -> Remarks:
        yield "ok", f"{self._settings.group} starts from {plan_start(self._settings).place}"

    def _sample(self) -> Remarks:
        topic = self._settings.topics.input
        partitions = clients.require_topics(self._settings, [topic])[topic]
        records = list(read_topic(self._settings, topic, last=-(-SAMPLE_RECORDS // partitions)))
        if not records:
            yield "advice", f"{topic} is empty, so the record settings are untested"
            return
        rulings = self._judge.rule(self._model or Model.starter(), records)
        counts: Counter[str] = Counter()
        for (verdict, _), count in rulings.tally.items():
            counts[verdict] += count
        broken = counts["dead"] > UNREADABLE_SHARE * len(records)
        verdicts = f"{counts['ham']} ham, {counts['spam']} spam, {counts['dead']} unreadable"
        yield "fix" if broken else "ok", f"the newest {len(records)} records: {verdicts}"
        for cause, count in Counter(rulings.causes.values()).most_common():
            failed = [records[index] for index, each in rulings.causes.items() if each == cause]
            place = f"partition {failed[0].partition()} offset {failed[0].offset()}"
            detail = f"{count} x {cause}, as at {place}: {CAUSES[cause]}"
            if cause == "no_text_field":
                detail += f" (found: {fields_found([record.value() for record in failed])})"
            yield "fix" if broken else "advice", detail
        if counts["spam"] > SPAM_SHARE * len(records) and not self._settings.shadow:
            yield "advice", "much of this traffic would be held; start with --shadow and review it"


def _run(subject: str, step: Callable[[], Remarks]) -> list[Finding]:
    try:
        return [Finding(level, subject, detail) for level, detail in step()]
    except (SmsiftError, KafkaException, OSError) as error:
        return [Finding("fix", subject, clients.describe(error))]
