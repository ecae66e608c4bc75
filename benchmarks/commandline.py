"""Whole commands, from start to exit."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from benchmarks import messages
from benchmarks.harness import Row, cost, race, speedup
from benchmarks.peers import train_fasttext
from smsift.kernels.tokenizer import MAX_TEXT_BYTES

SMSIFT = (sys.executable, "-m", "smsift")


def run(quick: bool) -> list[Row]:
    lines, repeats = (50_000, 2) if quick else (1_000_000, 5)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        return [
            _many_lines(directory, lines, repeats),
            _one_line(directory, 4 * repeats),
            *_explain(repeats),
            *(_evaluate(directory, count, repeats) for count in (1_000, lines // 10)),
        ]


def _command(*words: str | Path) -> Callable[[], object]:
    return lambda: subprocess.run(words, stdout=subprocess.DEVNULL, check=True)


def _many_lines(directory: Path, count: int, repeats: int) -> Row:
    fasttext = shutil.which("fasttext")
    if fasttext is None:
        raise FileNotFoundError("the fasttext command is missing; Debian and conda-forge have it")
    source, peer = directory / "lines.txt", directory / "fasttext.bin"
    source.write_text("\n".join(messages.english(count)) + "\n", encoding="utf-8")
    train_fasttext(messages.training_corpus()).save_model(str(peer))
    contenders = {
        "smsift": _command(*SMSIFT, "classify", source),
        "peer": _command(fasttext, "predict", peer, source),
    }
    ours, theirs = race(contenders, repeats).values()
    work = f"`smsift classify`, {count:,} lines"
    return speedup(work, "`fasttext predict`", ours, theirs, goal=3, note="CPU time")


def _one_line(directory: Path, repeats: int) -> Row:
    source = directory / "line.txt"
    source.write_text(messages.english(1)[0] + "\n", encoding="utf-8")
    contenders = {
        "smsift": _command(*SMSIFT, "classify", source),
        "numpy": _command(sys.executable, "-c", "import numpy"),
    }
    ours, theirs = race(contenders, repeats, time.perf_counter).values()
    beside = '`python -c "import numpy"`'
    return cost("`smsift classify`, one line", beside, ours, theirs, goal=2.5, note="wall time")


def _explain(repeats: int) -> list[Row]:
    # Linux limits one argument to a little under our own limit.
    long = " ".join(messages.english(2_000)).encode()[: MAX_TEXT_BYTES - 100]
    texts = {"one message": messages.english(1)[0], "131 kB": long.decode(errors="ignore")}
    return [
        _wall_time(f"`smsift explain`, {name}", _command(*SMSIFT, "explain", text), repeats)
        for name, text in texts.items()
    ]


def _evaluate(directory: Path, count: int, repeats: int) -> Row:
    corpus, source = messages.labelled(count), directory / "labelled.jsonl"
    examples = [
        {"label": "spam" if spam else "ham", "text": text}
        for text, spam in zip(corpus.texts, corpus.spam, strict=True)
    ]
    source.write_bytes(msgspec.json.Encoder().encode_lines(examples))
    command = _command(*SMSIFT, "evaluate", source)
    return _wall_time(f"`smsift evaluate`, {count:,} messages", command, repeats)


def _wall_time(work: str, command: Callable[[], object], repeats: int) -> Row:
    seconds = race({work: command}, repeats, time.perf_counter)[work]
    return Row(work=work, samples=[1000 * each for each in seconds], unit="ms", note="wall time")
