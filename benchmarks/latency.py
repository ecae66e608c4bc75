"""From produced to visible to a `read_committed` reader, at a steady rate; and the idle cost."""

import itertools
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, wait
from contextlib import closing
from multiprocessing import get_context
from threading import Barrier

import numpy as np
from confluent_kafka import OFFSET_END, TopicPartition

from benchmarks import messages, rig
from benchmarks.harness import Row, figure
from smsift.kafka import clients
from smsift.kafka.publishing import publish_by_hand
from smsift.kernels.model import Model
from smsift.worker.settings import WorkerSettings

PARTITIONS = 6
RATES = (10, 1_000, 20_000)
GOAL_MS = 50
SWAP_SECONDS = 2.0

Records = list[tuple[bytes, bytes]]


def run(quick: bool) -> list[Row]:
    seconds, rounds = (3, 1) if quick else (10, 3)
    records = rig.records(messages.english(max(RATES) * seconds))
    cases = list(itertools.product((False, True), RATES))
    delays: dict[tuple[bool, int], list[list[float]]] = {case: [] for case in cases}
    with (
        # A process each for the sender and the reader, so that neither waits for the other's GIL.
        ProcessPoolExecutor(2, get_context("spawn")) as pool,
        rig.broker() as brokers,
        rig.pipeline(brokers, PARTITIONS) as settings,
        rig.Watched(rig.worker_command(settings)) as worker,
    ):
        worker.wait_for('"assigned"')
        for _ in range(2 * rounds):
            _measure(pool, settings, records, max(RATES), False)  # Warms the broker's compiler.
        for _, (swapping, rate) in itertools.product(range(rounds), cases):
            swaps = worker.output().count("model_active")
            found = _measure(pool, settings, records[: rate * seconds], rate, swapping)
            if swapping and worker.output().count("model_active") == swaps:
                raise RuntimeError("the worker swapped no model")
            delays[swapping, rate].append(found)
        idle = [_idle_percent(worker, seconds) for _ in range(rounds)]
    rows = [_row(rate, swapping, delays[swapping, rate]) for swapping, rate in cases]
    return [*rows, Row(work="idle worker", samples=idle, unit="% of a core", goal=2, at_most=True)]


def _measure(
    pool: Executor, settings: WorkerSettings, records: Records, rate: int, swapping: bool
) -> list[float]:
    with get_context("spawn").Manager() as manager:
        connected = manager.Barrier(3, timeout=60)
        reading = pool.submit(_read, settings, len(records), connected)
        sending = pool.submit(_send, settings, records, rate, connected)
        connected.wait()
        wait([sending], 0.5)
        if swapping:
            _swap_until_done(settings, sending)
        sending.result()
        return reading.result()


def _swap_until_done(settings: WorkerSettings, sending: Future[None]) -> None:
    while not sending.done():
        starter = Model.starter()
        header = starter.header | {"recipe": {"made": time.time()}}
        publish_by_hand(settings, Model.build(header, starter.arrays))
        wait([sending], SWAP_SECONDS)


def _send(settings: WorkerSettings, records: Records, rate: int, connected: Barrier) -> None:
    """Stamp each record with the time at which it is due, so that a late sender hides nothing."""
    topic = settings.topics.input
    producer = clients.producer(settings, linger_ms=2)
    producer.list_topics(topic)
    time.sleep(1)  # The client asks for its producer id in the background.
    connected.wait()
    start = time.time()
    for number, (key, value) in enumerate(records):
        due = start + number / rate
        if (early := due - time.time()) > 0:
            producer.poll(0)
            time.sleep(max(early, 0.001))
        producer.produce(topic, value, key, timestamp=int(due * 1000))
    producer.flush()


def _read(settings: WorkerSettings, count: int, connected: Barrier) -> list[float]:
    outputs = itertools.product((settings.topics.ham, settings.topics.spam), range(PARTITIONS))
    delays: list[float] = []
    with closing(clients.consumer(settings)) as reader:
        ends = [TopicPartition(*output, OFFSET_END) for output in outputs]
        reader.assign(reader.offsets_for_times(ends, 30))
        connected.wait()
        while len(delays) < count:
            if (first := reader.poll(30)) is None:
                raise RuntimeError(f"only {len(delays)} of {count} messages came out")
            batch = [first, *reader.consume(10_000, 0)]
            now = time.time() * 1000
            delays += [now - message.timestamp()[1] for message in batch if not message.error()]
    return delays


def _idle_percent(worker: rig.Watched, seconds: float) -> float:
    before = worker.cpu_seconds()
    time.sleep(seconds)
    return 100 * (worker.cpu_seconds() - before) / seconds


def _row(rate: int, swapping: bool, rounds: list[list[float]]) -> Row:
    every = np.concatenate(rounds)
    swaps = f", a swap every {SWAP_SECONDS:g} s" if swapping else ""
    return Row(
        work=f"p99 latency at {rate:,} a second{swaps}",
        samples=[float(np.percentile(delays, 99)) for delays in rounds],
        unit="ms",
        goal=GOAL_MS,
        at_most=True,
        ours=f"median {figure(np.median(every))} ms, worst {figure(every.max())} ms",
    )
