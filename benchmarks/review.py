"""`smsift review` on a million verdicts: a few templates, and then no two alike."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from string import ascii_lowercase

import psutil

from benchmarks import messages, rig
from benchmarks.harness import Row
from smsift.kafka import clients
from smsift.kafka.settings import KafkaSettings

PARTITIONS = 6
CHUNK = 50_000


def run(quick: bool) -> list[Row]:
    count, repeats = (CHUNK, 1) if quick else (1_000_000, 3)
    rows = []
    with rig.broker() as brokers:
        for shape, unique in (("templated", False), ("all different", True)):
            with rig.pipeline(brokers, PARTITIONS) as settings:
                _fill(settings, count, unique)
                seconds, megabytes = zip(*(_review(settings) for _ in range(repeats)), strict=True)
            work = f"review of {count:,} messages, {shape}"
            rows += [
                Row(work=f"{work}: time", samples=seconds, unit="s", goal=60, at_most=True),
                Row(work=f"{work}: memory", samples=megabytes, unit="MB", goal=500, at_most=True),
            ]
    return rows


def _fill(settings: KafkaSettings, count: int, unique: bool) -> None:
    """Write what a worker in shadow mode would, with random scores."""
    chance = random.Random(0)
    producer = clients.producer(settings)
    for texts in _chunks(count, unique, chance):
        for key, value in rig.records(texts):
            score = chance.random() ** 8
            verdict = "spam" if score >= 0.5 else "ham"
            header = f'{{"verdict":"{verdict}","score":{score:.4f},"shadow":true}}'
            producer.produce(settings.topics.ham, value, key, headers=[("smsift", header)])
        if producer.flush(rig.PATIENCE_SECONDS):
            raise RuntimeError("the broker did not take the messages")


def _chunks(count: int, unique: bool, chance: random.Random) -> Iterator[Sequence[str]]:
    endless = cycle(messages.english(CHUNK))
    for _ in range(count // CHUNK):
        texts = list(islice(endless, CHUNK))
        if unique:
            texts = [f"{''.join(chance.choices(ascii_lowercase, k=8))}, {text}" for text in texts]
        yield texts


def _review(settings: KafkaSettings) -> tuple[float, float]:
    """Return the command's seconds and its peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "smsift", "review", "--sender-field", "from"]
        command += ["--brokers", settings.brokers, "--prefix", settings.prefix]
        command += ["-o", str(Path(folder) / "review.csv")]
        variables = {k: v for k, v in os.environ.items() if not k.startswith("SMSIFT_")}
        start, peak = time.monotonic(), 0
        process = psutil.Popen(
            command, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        errors = process.communicate()[1]
        if process.returncode:
            raise RuntimeError(errors)
        return time.monotonic() - start, peak / 1e6
