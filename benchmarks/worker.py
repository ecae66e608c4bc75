"""The worker beside three peers, each draining the same backlog exactly once."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from confluent_kafka import Consumer, KafkaException

from benchmarks import messages, rig
from benchmarks.harness import Row, cost, figure, interleave, speedup
from benchmarks.peers import train_fasttext
from smsift.kafka import clients
from smsift.worker.settings import WorkerSettings
from smsift.worker.start import committed

PARTITIONS = 6
# A slow peer is measured for this long, and not to the end of the backlog.
LONGEST_SECONDS = 8.0
PEERS = {
    "copy": ("a confluent-kafka loop that only copies and adds a fixed header", 0.8),
    "fasttext": ("that loop with msgspec and batched fastText, character n-grams", 2),
    "quix": ("Quix Streams with the same fastText model", 6),
}

Command = Callable[[WorkerSettings], list[str]]


class Backlog(NamedTuple):
    settings: WorkerSettings
    partitions: int
    count: int


class Sample(NamedTuple):
    """Seconds a message from the first commit on, so that start-up counts for nobody."""

    cpu: float
    wall: float
    megabytes: float


def run(quick: bool) -> list[Row]:
    records = backlog_records(quick)
    with (
        tempfile.TemporaryDirectory() as folder,
        rig.broker() as brokers,
        backlog_of(brokers, PARTITIONS, records) as backlog,
        backlog_of(brokers, 10 * PARTITIONS, records) as wide,
    ):
        model, quix = Path(folder, "fasttext.bin"), _install_quix()
        train_fasttext(messages.training_corpus(), character_ngrams=True).save_model(str(model))
        contenders = {
            "smsift": partial(drain, backlog, rig.worker_command),
            "wide": partial(drain, wide, rig.worker_command),
        }
        for peer in PEERS:
            variables = {"PYTHONPATH": str(quix)} if peer == "quix" else {}
            contenders[peer] = partial(drain, backlog, partial(_peer, peer, model), variables)
        samples = interleave(contenders, 1 if quick else 5)
    return _rows(samples, _version("quixstreams", quix))


class Progress:
    """Follows a process by its committed offsets."""

    def __init__(self, backlog: Backlog, observer: Consumer, process: rig.Watched) -> None:
        self._backlog, self._observer, self.process = backlog, observer, process
        self.marks: list[tuple[int, float, float]] = []
        self._peak = 0.0

    @property
    def _done(self) -> int:
        return self.marks[-1][0] if self.marks else 0

    @property
    def finished(self) -> bool:
        return self._done >= self._backlog.count

    def follow(self) -> None:
        time.sleep(0.02)
        source, partitions = self._backlog.settings.topics.input, range(self._backlog.partitions)
        try:
            offsets = committed(self._observer, source, partitions, 30)
        except KafkaException:
            if self.marks:
                raise
            return  # A fresh broker has no group coordinator yet.
        cpu, self._peak = self.process.cpu_seconds(), max(self._peak, self.process.megabytes())
        if (done := sum(each.offset for each in offsets)) > self._done:
            self.marks.append((done, cpu, time.monotonic()))

    def sample(self) -> Sample:
        count, cpu, wall = (b - a for a, b in zip(self.marks[0], self.marks[-1], strict=True))
        return Sample(cpu / count, wall / count, self._peak)


@contextmanager
def draining(
    backlog: Backlog, command: Command, variables: Mapping[str, str] | None = None
) -> Iterator[Progress]:
    """Start a process on the backlog, and yield at its first commit."""
    source = backlog.settings.topics.input
    with (
        rig.pipeline(backlog.settings.brokers, backlog.partitions, source) as settings,
        closing(clients.consumer(settings, isolation_level="read_uncommitted")) as observer,
        rig.Watched(command(settings), variables) as process,
    ):
        progress = Progress(backlog, observer, process)
        while not progress.marks:
            progress.follow()
        yield progress


def drain(backlog: Backlog, command: Command, variables: Mapping[str, str] | None = None) -> Sample:
    with draining(backlog, command, variables) as progress:
        marks = progress.marks
        while not progress.finished and marks[-1][2] - marks[0][2] < LONGEST_SECONDS:
            progress.follow()
    return progress.sample()


def _rows(samples: dict[str, list[Sample]], quix_version: str) -> list[Row]:
    cpu = {name: [each.cpu for each in found] for name, found in samples.items()}

    def rates(name: str) -> str:
        per_cpu, per_wall, _ = map(statistics.median, zip(*samples[name], strict=True))
        return f"{figure(1 / per_cpu)} a CPU-second, {figure(1 / per_wall)} a second"

    def with_rates(row: Row, ours: str, theirs: str) -> Row:
        return replace(row, ours=rates(ours), theirs=rates(theirs))

    rows = []
    for peer, (beside, goal) in PEERS.items():
        note = f"quixstreams {quix_version}" if peer == "quix" else ""
        row = speedup(
            "worker, exactly once", beside, cpu["smsift"], cpu[peer], goal=goal, note=note
        )
        rows.append(with_rates(row, "smsift", peer))
    work, beside = f"worker, {10 * PARTITIONS} partitions", f"{PARTITIONS} partitions"
    row = cost(work, beside, cpu["wide"], cpu["smsift"], goal=10)
    rows.append(with_rates(row, "wide", "smsift"))
    peaks = [each.megabytes for each in samples["wide"]]
    work = f"worker's peak memory behind the backlog, {10 * PARTITIONS} partitions"
    return [*rows, Row(work=work, samples=peaks, unit="MB", goal=300, at_most=True)]


def backlog_records(quick: bool) -> list[tuple[bytes, bytes]]:
    return rig.records(messages.english(300_000 if quick else 1_000_000))


@contextmanager
def backlog_of(
    brokers: str, partitions: int, records: list[tuple[bytes, bytes]]
) -> Iterator[Backlog]:
    with rig.pipeline(brokers, partitions) as settings:
        producer = clients.producer(settings, linger_ms=50, batch_size=65536)
        for number, (key, value) in enumerate(records, 1):
            producer.produce(settings.topics.input, value, key)
            if number % 50_000 == 0:
                producer.flush()
        producer.flush()
        yield Backlog(settings, partitions, len(records))


def _peer(name: str, model: Path, settings: WorkerSettings) -> list[str]:
    script, topics = Path(__file__).with_name("pipelines.py"), settings.topics
    places = [settings.brokers, settings.group, topics.input, topics.ham, topics.spam, str(model)]
    # -P keeps this folder's modules from shadowing those that the peers import.
    return [sys.executable, "-P", str(script), name, *places]


def _install_quix() -> Path:
    """Quix Streams pins an older confluent-kafka than smsift allows, so it is installed apart."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    target = cache / "smsift" / f"quixstreams-{sys.implementation.cache_tag}"
    if not (target / "quixstreams").exists():
        install = [
            "uv",
            "pip",
            "install",
            "-q",
            "--python",
            sys.executable,
            "--target",
            str(target),
        ]
        subprocess.run([*install, "quixstreams"], check=True)
    return target


def _version(package: str, folder: Path) -> str:
    return next(iter(metadata.distributions(name=package, path=[str(folder)]))).version
