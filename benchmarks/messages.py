"""Traffic for the benchmarks: texts new to the starter model, with fresh numbers and links."""

import random
import re
import string
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.peers import one_line
from smsift.training.corpus import Corpus, read_corpus
from smsift.training.starter.templates import all_templates, write_all, written_messages

CORPORA = Path(__file__).resolve().parents[2] / "shared" / "data"
ENGLISH_CORPORA = ("SMSSpamCollection", "smishx.tsv", "mendeley.tsv", "philippines.tsv")
SPAM_SHARE = 0.1
WORDINGS = 200  # Of each template, with other names, brands, hosts and turns of phrase.

VARYING = re.compile(r"(?<=\w\.)([a-z]{2,}/)([\w-]+)|[0-9]+")


def english(count: int, seed: int = 0) -> list[str]:
    """Return held-out model-written business messages, a tenth of them spam."""
    return _traffic(_held_out("english"), count, seed).texts


def chinese(count: int, seed: int = 0) -> list[str]:
    """Return real Chinese messages where the public corpora are present, else model-written."""
    return _traffic(chinese_corpus(), count, seed).texts


def chinese_corpus() -> Corpus:
    if (CORPORA / "chinese.tsv").exists():
        return read_corpus([CORPORA / "chinese.tsv"])
    return _held_out("chinese")


def training_corpus() -> Corpus:
    """Return what the peers learn from: like the starter model, public and model-written texts."""
    paths = [CORPORA / name for name in ENGLISH_CORPORA if (CORPORA / name).exists()]
    return Corpus.join([read_corpus(paths), written_messages(4000, 0)])


def labelled(count: int, seed: int = 0) -> Corpus:
    """Return a training set of any size, by varying the texts of `training_corpus`."""
    return _traffic(training_corpus(), count, seed)


def _held_out(language: str) -> Corpus:
    chosen = [each for each in all_templates() if each.held_out and each.file.startswith(language)]
    return write_all(chosen * WORDINGS, seed=0)


def _traffic(corpus: Corpus, count: int, seed: int) -> Corpus:
    spam = int(corpus.spam.sum())
    weights = np.where(corpus.spam, SPAM_SHARE / spam, (1 - SPAM_SHARE) / (len(corpus) - spam))
    drawn = corpus.take(np.random.default_rng(seed).choice(len(corpus), count, p=weights))
    return Corpus(_varied(drawn.texts, random.Random(seed)), drawn.spam, drawn.categories)


def _varied(texts: Sequence[str], chance: random.Random) -> list[str]:
    """Give every number new digits, and every link a new path."""

    def fresh(match: re.Match[str]) -> str:
        if match[1]:
            path = chance.choices(string.ascii_letters + string.digits, k=len(match[2]))
            return match[1] + "".join(path)
        return "".join(chance.choices(string.digits, k=len(match[0])))

    return [VARYING.sub(fresh, one_line(text)) for text in texts]
