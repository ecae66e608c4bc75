"""A whole `smsift retrain` on real Kafka: read the feedback, train, gate and publish."""

import json
import os
import random
import select
import string
import subprocess
import sys
import time

import psutil

from benchmarks import rig
from benchmarks.harness import Row
from smsift.kafka import clients
from smsift.kafka.feedback import send_feedback
from smsift.kafka.settings import KafkaSettings
from smsift.training.starter.templates import written_messages

RECENT_HAM = 20_000
LOAD_RECORDS = 50_000


def run(quick: bool) -> list[Row]:
    with rig.broker() as brokers:
        small = _measure(brokers, 300)
        if quick:
            return small + _measure(brokers, 20_000)
        return small + _measure(brokers, 1_000_000, seconds_goal=300, megabytes_goal=2000)


def _measure(
    brokers: str, count: int, seconds_goal: int | None = None, megabytes_goal: int | None = None
) -> list[Row]:
    with rig.pipeline(brokers, partitions=3) as settings:
        _load(settings, count)
        command = [sys.executable, "-m", "smsift", "retrain", "--brokers", brokers]
        command += ["--prefix", settings.prefix]
        variables = {k: v for k, v in os.environ.items() if not k.startswith("SMSIFT_")}
        started = time.monotonic()
        with subprocess.Popen(
            command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as job:
            assert job.stdout
            # Sampled, because the kernel's own peak for a child starts at this process's size.
            watched, peak = psutil.Process(job.pid), 0
            while not select.select([job.stdout], [], [], 0.02)[0]:
                peak = max(peak, watched.memory_info().rss)
            summary = json.load(job.stdout)
            usage = os.wait4(job.pid, 0)[2]
        seconds = time.monotonic() - started
    if summary["outcome"] != "published" or summary["feedback"]["records"] != count:
        raise RuntimeError(f"the job did not publish: {summary}")
    work = f"retrain on {count:,} feedback records"
    megabytes = peak / 1e6
    note = f"{usage.ru_utime + usage.ru_stime:.0f} CPU-seconds; each record is its own template"
    return [
        Row(work=work, samples=[seconds], unit="s", goal=seconds_goal, at_most=True, note=note),
        Row(
            work=f"{work}, peak memory",
            samples=[megabytes],
            unit="MB",
            goal=megabytes_goal,
            at_most=True,
        ),
    ]


def _load(settings: KafkaSettings, count: int) -> None:
    """Sign each message with an invented name: the worst case, where no copies fold away."""
    chance = random.Random(0)
    for start in range(0, count, LOAD_RECORDS):
        corpus = written_messages(min(LOAD_RECORDS, count - start), seed=start + 1)
        names = ("".join(chance.choices(string.ascii_lowercase, k=7)) for _ in corpus.texts)
        texts = [f"{text} {name}" for text, name in zip(corpus.texts, names, strict=True)]
        send_feedback(settings, zip(texts, corpus.spam.tolist(), strict=True))
    recent = written_messages(RECENT_HAM, seed=0)
    producer = clients.producer(settings)
    for key, value in rig.records(recent.take(~recent.spam).texts):
        producer.produce(settings.topics.ham, value, key)
    producer.flush()
