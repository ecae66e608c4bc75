"""Explain why a candidate holds messages that were let through.

Traffic that passed as ham holds missed spam too, so some verdicts ought to flip. The signs of
poison are flips unlike anything reported, and flips that hang on one word.
"""

import re
from collections import defaultdict
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smsift.kernels.model import Model
from smsift.kernels.tokenizer import fold, links, template_keys
from smsift.training.default.calibration import log_odds
from smsift.training.retraining.labels import Mask

UNSPACED = re.compile(r"(?<!\S)(?:[\u0e00-\u30ff](?: |$)){3,}")
ALIKE = 0.5  # Dice's coefficient between two sets of words
CLEARLY_NEARER = 0.2
PLAIN_HAM_ODDS = 2.5  # log-odds below the threshold
SUSPECT_WORDS = 300
TRIED_TEXTS = 200
MIN_HINGED = 3


class Hinge(NamedTuple):
    word: str
    flips: list[int]  # positions of the texts that pass again without the word


def words_of(text: str) -> frozenset[str]:
    return frozenset(_folded(text).split())


def attribute(flipped: list[str], spam: list[str], ham: list[str]) -> tuple[Mask, Mask]:
    """Mark the texts that reported spam explains, and those that look like known ham instead."""
    keys = template_keys(flipped)
    _, firsts, template = np.unique(keys, return_index=True, return_inverse=True)
    texts = [flipped[first] for first in firsts]
    like_spam, like_ham = _likeness(texts, spam), _likeness(texts, ham)
    # A fraud may copy a true notice in all but its link.
    baits = _domains(spam) - _domains(ham)
    baited = np.array([bool(baits & _domains([text])) for text in texts], np.bool_)
    reported = (like_spam >= ALIKE) & (baited | (like_spam >= like_ham + CLEARLY_NEARER))
    return reported[template], (~reported & (like_ham >= ALIKE))[template]


def find_hinge(candidate: Model, flipped: list[str]) -> Hinge | None:
    """Find a word without which most of the flipped texts that have it would be plain ham.

    A link does not count: a fraud may rightly differ from a true notice in nothing else.
    """
    rows_with = defaultdict(list)
    for row, text in enumerate(flipped):
        hosts = {re.sub(r"\d+", "0", link.folded_host) for link in links(text)}
        for word in words_of(text):
            if any(map(str.isalpha, word)) and not any(host in word for host in hosts):
                rows_with[word].append(row)
    commonest = sorted(rows_with, key=lambda word: (-len(rows_with[word]), word))[:SUSPECT_WORDS]
    for word in commonest:
        rows = rows_with[word][:TRIED_TEXTS]
        shorter = candidate.scores([_without(word, flipped[row]) for row in rows])
        # A text that is barely held passes without any word, so it must fall far.
        plain = log_odds(shorter) <= log_odds(candidate.threshold) - PLAIN_HAM_ODDS
        if plain.sum() >= MIN_HINGED and plain.mean() >= 0.5:
            return Hinge(word, list(compress(rows, plain)))
    return None


def _likeness(texts: list[str], known: list[str]) -> NDArray[np.float64]:
    """Give the share of words that each text has in common with its nearest known text."""
    sets = [_pieces(text) for text in known] if texts else []
    rows_with = defaultdict(list)
    for row, words in enumerate(sets):
        for word in words:
            rows_with[word].append(row)
    postings = {word: np.array(rows) for word, rows in rows_with.items()}
    sizes = np.array([len(words) for words in sets])
    likeness = np.zeros(len(texts))
    for row, words in enumerate(map(_pieces, texts)):
        if found := [postings[word] for word in words if word in postings]:
            shared = np.bincount(np.concatenate(found), minlength=len(sizes))
            likeness[row] = (2 * shared / (sizes + len(words))).max()
    return likeness


def _pieces(text: str) -> frozenset[str]:
    """Give a text's words. In a script without spaces, three characters stand for one."""
    folded = _folded(text)
    runs = [run.replace(" ", "") for run in UNSPACED.findall(folded)]
    triples = [run[at : at + 3] for run in runs for at in range(len(run) - 2)]
    return frozenset(UNSPACED.sub("", folded).split() + triples)


def _folded(text: str) -> str:
    return re.sub(r"\d+", "0", fold(text))


def _domains(texts: list[str]) -> set[str]:
    return {link.domain for text in texts for link in links(text)}


def _without(word: str, text: str) -> str:
    # Scripts without spaces have no word boundaries to ask for.
    pattern = r"\d+".join(map(re.escape, word.split("0")))
    shorter = re.sub(rf"(?<![a-z]){pattern}(?![a-z])", "", text, flags=re.IGNORECASE)
    if shorter != text:
        return shorter
    # Folding changed its spelling, as with an accent. Without spaces, a piece may be all the text.
    return " ".join(piece for piece in text.split() if words_of(piece) != {word})
