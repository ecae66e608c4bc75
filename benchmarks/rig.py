"""A real broker, fresh topics, and a process to watch: what the Kafka benchmarks stand on."""

import os
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import psutil
from msgspec.json import encode

from smsift.kafka import clients
from smsift.kafka.topics import create_topics
from smsift.worker.settings import WorkerSettings

ROOT = Path(__file__).resolve().parents[1]
PATIENCE_SECONDS = 900
SENDERS = 97


@contextmanager
def broker() -> Iterator[str]:
    """Yield the address in SMSIFT_TEST_BROKERS, or that of a broker started for the occasion."""
    if address := os.environ.get("SMSIFT_TEST_BROKERS"):
        yield address
        return
    command = [sys.executable, str(ROOT / "scripts" / "kafka"), "--stock"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as launcher:
        try:
            assert launcher.stdout
            if not (address := launcher.stdout.readline().strip()):
                raise RuntimeError("scripts/kafka could not start a broker")
            yield address
        finally:
            launcher.terminate()


@contextmanager
def pipeline(brokers: str, partitions: int, source: str | None = None) -> Iterator[WorkerSettings]:
    """Make a group and topics of its own, around the existing input `source` if one is given."""
    name = f"bench-{uuid.uuid4().hex[:12]}"
    settings = WorkerSettings(brokers=brokers, prefix=name, group=name)
    settings = replace(settings, input_topic=source)
    create_topics(settings, partitions)
    try:
        yield settings
    finally:
        admin = clients.admin(settings)
        own = [topic for topic in settings.topics if topic != source]
        for deletion in admin.delete_topics(own).values():
            deletion.result()


def records(texts: Sequence[str]) -> list[tuple[bytes, bytes]]:
    """Wrap texts as a gateway would: keyed by recipient, with a few fields beside the text."""
    numbers = (f"+1555{index * 7919 % 10**7:07}" for index in range(len(texts)))
    return [
        (to.encode(), encode({"id": i, "from": f"Acme{i % SENDERS}", "to": to, "text": text}))
        for i, (to, text) in enumerate(zip(numbers, texts, strict=True))
    ]


def worker_command(settings: WorkerSettings, *arguments: str) -> list[str]:
    places = ["--brokers", settings.brokers, "--prefix", settings.prefix, "--group", settings.group]
    source = ["--input-topic", settings.topics.input, "--start", "earliest"]
    return [sys.executable, "-m", "smsift", "worker", *places, *source, *arguments]


class Watched:
    """A process that is stopped at the end of its `with` block."""

    def __init__(self, command: Sequence[str], variables: Mapping[str, str] | None = None) -> None:
        # The shell's own SMSIFT_* settings would change what is measured.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("SMSIFT_")}
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self._process = psutil.Popen(
            command, env={**inherited, **(variables or {})}, stdout=self._log, stderr=self._log
        )
        self._deadline = time.monotonic() + PATIENCE_SECONDS

    def cpu_seconds(self) -> float:
        """Count all of its threads, the client's included."""
        if self._process.poll() is not None or time.monotonic() > self._deadline:
            raise RuntimeError(f"the process ended or stalled:\n{self.output()[-2000:]}")
        return float(sum(self._process.cpu_times()[:2]))

    def megabytes(self) -> float:
        return float(self._process.memory_info().rss / 1e6)

    def pause(self) -> None:
        self._process.suspend()

    def resume(self) -> None:
        self._process.resume()

    def output(self) -> str:
        return Path(self._log.name).read_text(errors="replace")

    def wait_for(self, text: str) -> None:
        while text not in self.output():
            self.cpu_seconds()
            time.sleep(0.05)

    def __enter__(self) -> "Watched":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.terminate()
        with suppress(psutil.NoSuchProcess):
            self.resume()
        try:
            self._process.wait(30)
        except psutil.TimeoutExpired:
            self._process.kill()
        self._log.close()
