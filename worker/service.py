"""Put a worker together, and take it apart again."""

import gc
import os
import signal
import threading
from contextlib import ExitStack, closing

import structlog
from confluent_kafka import KafkaException

from smsift.errors import SmsiftError
from smsift.kafka import clients
from smsift.kafka.topics import OUTPUTS, inspect_topics, refuse_bad_names
from smsift.worker import endpoints
from smsift.worker.field_guard import FieldGuard
from smsift.worker.health import Abandoned, Health
from smsift.worker.hotswap import open_model_source
from smsift.worker.judge import Judge
from smsift.worker.loop import Loop
from smsift.worker.metrics import Metrics
from smsift.worker.outbox import open_outbox
from smsift.worker.settings import WorkerSettings
from smsift.worker.start import settle_start

STOP_SECONDS = 20.0

log = structlog.get_logger()


class Worker:
    def __init__(self, settings: WorkerSettings, guard_text_field: bool = True) -> None:
        settings.refuse_bad_values()
        refuse_bad_names(settings.topics)
        self._settings = settings
        self._guard_text_field = guard_text_field
        self.health = Health()
        self.metrics = Metrics(self.health)

    def run(self) -> None:
        """Filter until `stop` is called."""
        try:
            with ExitStack() as stack:
                self._assemble(stack).run()
        except Abandoned:
            log.warning("stopping without a commit; the next worker will redo the open work")
        except KafkaException as error:
            raise SmsiftError(f"Kafka failed: {clients.describe(error)}") from None
        log.info("stopped", messages=self.metrics.verdicts.total())

    def stop(self) -> None:
        self.health.stopping = True

    def stop_on_signals(self) -> None:
        def on_signal(*_: object) -> None:
            if not self.health.stopping:
                self.stop()
                deadline.start()

        deadline = threading.Timer(STOP_SECONDS, _give_up)
        deadline.daemon = True
        signal.signal(signal.SIGTERM, on_signal)
        signal.signal(signal.SIGINT, on_signal)

    def _assemble(self, stack: ExitStack) -> Loop:
        settings, health, metrics = self._settings, self.health, self.metrics
        judge = stack.enter_context(closing(Judge(settings)))
        address = settings.metrics_host, settings.metrics_port
        stack.enter_context(endpoints.serve(*address, metrics.registry, health))
        _check_topics(settings)
        models = stack.enter_context(closing(open_model_source(settings, settings.model)))
        metrics.models, metrics.judge = models, judge
        outbox = open_outbox(settings, health)
        start = settle_start(settings)
        log.info(
            "started",
            group=settings.group,
            topic=settings.topics.input,
            start=start.place,
            delivery=settings.delivery,
            model=models.current.id,
        )
        # What exists by now lives for good, so the collector need not walk it during traffic.
        gc.freeze()
        # Nor a batch's records, which are freed by their counts.
        gc.set_threshold(20 * settings.batch_size + 700)
        return Loop(
            settings,
            judge=judge,
            models=models,
            outbox=outbox,
            guard=FieldGuard(settings, active=start.new_group and self._guard_text_field),
            health=health,
            metrics=metrics,
        )


def _check_topics(settings: WorkerSettings) -> None:
    for topic in inspect_topics(settings, OUTPUTS):
        for fault in topic.faults:
            raise SmsiftError(f"topic {topic.name}: {fault}")
        if topic.advice:
            log.warning("topic needs attention", topic=topic.name, advice=topic.advice)


def _give_up() -> None:
    log.error("Kafka did not answer in time for a clean stop; nothing is lost")
    os._exit(SmsiftError.exit_code)
