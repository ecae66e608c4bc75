"""An embedded broker with a real worker on it, a sender before it and a reader after it."""

import dataclasses
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from confluent_kafka import OFFSET_BEGINNING, Producer, TopicPartition

from smsift.errors import SmsiftError
from smsift.kafka import clients
from smsift.worker.record_settings import JudgeSettings
from smsift.worker.relay import HEADER
from smsift.worker.service import Worker
from smsift.worker.settings import WorkerSettings

# The embedded broker keeps 5 MiB a partition and drops the rest, so traffic goes in turns.
TURN_BYTES = 3 * 2**20
OVERHEAD_BYTES = 160  # A record's key, framing and header.
PATIENCE_SECONDS = 120


class Delivery(NamedTuple):
    topic: str
    header: dict[str, Any]


class System:
    def __init__(self, settings: WorkerSettings, worker: Worker, running: Future[None]) -> None:
        self.settings = settings
        self.busy_seconds = 0.0  # From each turn's sending to its last commit.
        self._worker = worker
        self._running = running
        self._sender = clients.producer(settings, linger_ms=60_000, batch_num_messages=100_000)
        self._reader = clients.consumer(settings, fetch_wait_max_ms=50)
        outputs = settings.topics.ham, settings.topics.spam, settings.topics.dead
        counts = clients.require_topics(settings, outputs)
        self._reader.assign(
            [TopicPartition(t, p, OFFSET_BEGINNING) for t in outputs for p in range(counts[t])]
        )

    @property
    def model_id(self) -> str | None:
        models = self._worker.metrics.models
        return models.current.id if models else None

    def filter(self, values: Sequence[bytes]) -> list[Delivery]:
        """Send records in, and return where each came out and with what header, in order."""
        return [each for turn in _turns(values) for each in self._filter_turn(turn)]

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if self._running.done():
                self._running.result()
            if time.monotonic() > deadline:
                raise SmsiftError("the demo's worker stalled")
            time.sleep(0.005)

    def close(self) -> None:
        self._reader.close()

    def _filter_turn(self, values: Sequence[bytes]) -> list[Delivery]:
        verdicts = self._worker.metrics.verdicts
        goal = sum(verdicts.copy().values()) + len(values)
        for number, value in enumerate(values):
            self._sender.produce(self.settings.topics.input, value, b"%d" % number)
        began = time.monotonic()
        self._sender.flush()
        self.wait_until(lambda: sum(verdicts.copy().values()) >= goal)
        self.busy_seconds += time.monotonic() - began
        found: dict[int, Delivery] = {}
        self.wait_until(lambda: self._collect(found) == len(values))
        return [found[number] for number in range(len(values))]

    def _collect(self, found: dict[int, Delivery]) -> int:
        for message in self._reader.consume(100_000, 0):
            if not message.error():
                header = msgspec.json.decode(dict(message.headers() or ())[HEADER] or b"")
                found[int(message.key() or 0)] = Delivery(message.topic() or "", header)
        return len(found)


@contextmanager
def embedded_system(judging: JudgeSettings, model: Path | None) -> Iterator[System]:
    """Of the user's settings only those about records apply: the demo touches no real broker."""
    # The broker lives as long as the client that made it.
    host = Producer({"test.mock.num.brokers": 1, "logger": logging.getLogger("librdkafka")})
    (broker,) = host.list_topics(timeout=PATIENCE_SECONDS).brokers.values()
    chosen = {each.name: getattr(judging, each.name) for each in dataclasses.fields(JudgeSettings)}
    address = f"{broker.host}:{broker.port}"
    settings = WorkerSettings(brokers=address, model=model, metrics_port=0, **chosen)
    for topic in settings.topics:
        host.list_topics(topic, PATIENCE_SECONDS)  # Asking for a topic creates it.
    worker = Worker(settings, guard_text_field=False)
    with ExitStack() as stack:
        running = stack.enter_context(ThreadPoolExecutor(1)).submit(worker.run)
        stack.callback(worker.stop)
        system = stack.enter_context(closing(System(settings, worker, running)))
        system.wait_until(lambda: worker.health.why_not_ready() is None)
        yield system
    running.result()


def _turns(values: Sequence[bytes]) -> Iterator[Sequence[bytes]]:
    start = size = 0
    for end, value in enumerate(values, 1):
        size += len(value) + OVERHEAD_BYTES
        if size >= TURN_BYTES or end == len(values):
            yield values[start:end]
            start, size = end, 0
