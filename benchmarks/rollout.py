"""What 200 reviewed rows buy a gateway whose traffic the starter model does not know.

A public corpus goes through a worker in shadow mode. The sheet is filled in from the corpus's own
labels, and the real commands do the rest. Errors count only on templates that were not reviewed.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks import rig
from benchmarks.harness import Row
from benchmarks.messages import CORPORA
from smsift import Model
from smsift.kafka import clients
from smsift.kafka.model_topic import load_model, read_catalog
from smsift.kafka.reading import read_topic
from smsift.kernels.tokenizer import template_keys
from smsift.training.corpus import Corpus, read_corpus
from smsift.worker.settings import WorkerSettings

GATEWAYS = ("chinese.tsv", "turkish.tsv")
ROWS = 200


def run(quick: bool) -> list[Row]:
    with rig.broker() as brokers:
        return [
            row
            for name in GATEWAYS[quick:]
            for row in _roll_out(brokers, name, rounds=1 if quick else 2)
        ]


def _roll_out(brokers: str, name: str, rounds: int) -> list[Row]:
    corpus = read_corpus([CORPORA / name])
    keys = template_keys(corpus.texts)
    reviewed = np.zeros(len(corpus), np.bool_)
    rows = []
    with rig.pipeline(brokers, partitions=1) as settings, tempfile.TemporaryDirectory() as folder:
        for number in range(1, rounds + 1):
            _shadow(settings, corpus)
            sheet = Path(folder) / f"review-{number}.csv"
            _smsift(settings, "review", f"--rows={ROWS}", f"--limit={len(corpus)}", f"-o{sheet}")
            reviewed |= _label(sheet, corpus, keys)
            _smsift(settings, "feedback", str(sheet))
            summary = json.loads(_smsift(settings, "retrain"))
            catalog = read_catalog(settings)
            model = load_model(settings, catalog, catalog.active)
            note = (
                f"{summary['outcome']}: {summary['reason']}; {reviewed.sum():,} messages reviewed"
            )
            rows += _errors(f"{name}, {number * ROWS} rows", corpus.take(~reviewed), model, note)
    return rows


def _shadow(settings: WorkerSettings, corpus: Corpus) -> None:
    def delivered() -> int:
        return sum(1 for _ in read_topic(settings, settings.topics.ham))

    expected = delivered() + len(corpus)
    producer = clients.producer(settings)
    records = rig.records(corpus.texts)
    for index in np.random.default_rng(0).permutation(len(records)):
        key, value = records[index]
        producer.produce(settings.topics.input, value, key)
    producer.flush(rig.PATIENCE_SECONDS)
    with rig.Watched(rig.worker_command(settings, "--shadow")) as worker:
        while delivered() < expected:
            worker.cpu_seconds()  # Raises if it has ended.
            time.sleep(1)


def _label(sheet: Path, corpus: Corpus, keys: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """Give each row its template's commonest label. Return the messages that the rows stand for."""
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    shown = template_keys([row[0] for row in rows])
    for row, key in zip(rows, shown, strict=True):
        if len(labels := corpus.spam[keys == key]):
            row[header.index("label")] = "spam" if labels.mean() > 0.5 else "ham"
    with sheet.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return np.isin(keys, shown)


def _errors(work: str, corpus: Corpus, model: Model, note: str) -> list[Row]:
    before, after = (
        (each.scores(corpus.texts) >= each.threshold) != corpus.spam
        for each in (Model.starter(), model)
    )
    return [
        Row(
            work=f"{work}: {error}",
            samples=[100 * float(after[rows].mean())],
            unit="%",
            beside="starter model",
            ours=f"{after[rows].sum():,} of {rows.sum():,}",
            theirs=f"{before[rows].sum():,} ({before[rows].mean():.1%})",
            note=note,
        )
        for error, rows in (("ham held", ~corpus.spam), ("spam missed", corpus.spam))
    ]


def _smsift(settings: WorkerSettings, *arguments: str) -> str:
    places = ["--brokers", settings.brokers, "--prefix", settings.prefix]
    variables = {k: v for k, v in os.environ.items() if not k.startswith("SMSIFT_")}
    command = [sys.executable, "-m", "smsift", *arguments, *places]
    result = subprocess.run(command, env=variables, capture_output=True, text=True)
    # A candidate that the gate refuses is a result too, with an exit code of its own.
    if result.returncode in (1, 2):
        raise RuntimeError(result.stderr)
    return result.stdout
