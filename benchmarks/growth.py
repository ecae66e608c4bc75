"""What ten times the input costs, and what a second thread gains. Linear growth is 10x."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from benchmarks import messages
from benchmarks.harness import Row, cost, race, speedup
from smsift import Model
from smsift.kernels.tokenizer import MAX_TEXT_BYTES
from smsift.training.corpus import Corpus
from smsift.training.papers import train_paper
from smsift.training.recipe import train

LONG = MAX_TEXT_BYTES // 10 * 10
REPEATED = {
    "one endless word": "a",
    "one endless number": "7",
    "all links": "http://a.example/b ",
    "one endless host": "a.",
    "spaced letters": "w i n ",
    "all combining marks": "\u0301",
    "all zero-width spaces": "\u200b",
    "look-alike letters": "p\u0430yp\u0430l",
    "all emoji": "🎁",
    "one Chinese character": "哈",
    "Chinese outside the dictionary": "丄鿕",
}


def run(quick: bool) -> list[Row]:
    count, repeats = (10_000, 3) if quick else (100_000, 9)
    model = Model.starter()
    texts = messages.english(count)
    units = {"ordinary messages": " ".join(texts[:10]) + " ", **REPEATED}
    return [
        *(_length(model, name, unit, repeats) for name, unit in units.items()),
        _tenfold(f"batch, to {count:,}", model.scores, texts[: count // 10], texts, repeats),
        *_corpus_and_model(count // 2, texts, repeats // 3),
        _two_threads(model, texts, repeats),
    ]


def _tenfold(
    what: str, work: Callable[..., object], small: object, large: object, repeats: int
) -> Row:
    times = race({"large": partial(work, large), "small": partial(work, small)}, repeats)
    return cost(f"ten times the {what}", "a tenth of it", times["large"], times["small"], goal=10)


def _length(model: Model, name: str, unit: str, repeats: int) -> Row:
    encoded = unit.encode()
    short = encoded * (LONG // 10 // len(encoded))
    what = f"length, to {LONG // 1000} kB: {name}"
    return _tenfold(what, model.scores, [short] * 20, [short * 10] * 20, repeats)


def _corpus_and_model(count: int, texts: list[str], repeats: int) -> list[Row]:
    large = messages.labelled(count)
    small = large.take(range(count // 10))
    # The default model has one size whatever its corpus. The paper's grows with the vocabulary.
    models = [_hmm_of(words) for words in (20_000, 200_000)]
    files = [model.to_bytes() for model in models]
    what = f"model, to {len(files[1]) / 1e6:.1f} MB (the paper's HMM)"
    return [
        _tenfold(f"corpus, to {count:,}: training", train, small, large, repeats),
        _tenfold(f"{what}: loading", Model.from_bytes, *files, 3 * repeats),
        _tenfold(f"{what}: scoring", lambda model: model.scores(texts), *models, 3 * repeats),
    ]


def _hmm_of(words: int) -> Model:
    texts = [f"word{index}" for index in range(words)]
    return train_paper(Corpus(texts, np.arange(words) % 2 == 0, [""] * words), "hmm", seed=0)


def _two_threads(model: Model, texts: list[str], repeats: int) -> Row:
    batches = [texts[start : start + 5_000] for start in range(0, len(texts), 5_000)] * 10
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(2) as two:
        contenders = {
            "two": lambda: list(two.map(model.scores, batches)),
            "one": lambda: list(one.map(model.scores, batches)),
        }
        ours, theirs = race(contenders, repeats, time.perf_counter).values()
    work, count = "`Model.scores` in two threads", 10 * len(texts)
    return speedup(work, "one thread", ours, theirs, goal=1.8, count=count, note="wall time")
