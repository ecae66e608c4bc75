"""Explain why a candidate holds messages that were let through.

Traffic that passed as ham holds missed spam too, so some verdicts ought to flip. The signs of
poison are flips unlike anything reported, and flips that hang on one word.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from smsift.kernels.model import Model
from smsift.kernels.tokenizer import fold, links, template_keys
from smsift.training.retraining.labels import Mask, held

ALIKE = 0.5  # Dice's coefficient between two sets of words
SUSPECT_WORDS = 30
TRIED_TEXTS = 200
MIN_HINGED = 3


class Hinge(NamedTuple):
    word: str
    flips: list[int]  # positions of the texts that pass again without the word


def words_of(text: str) -> frozenset[str]:
    return frozenset(re.sub(r"\d+", "0", fold(text)).split())


def resembling(texts: list[str], known: Iterable[str]) -> Mask:
    """Mark the texts that share most of their words with one known text."""
    sizes = []
    rows_with = defaultdict(list)
    for row, words in enumerate(map(words_of, known)):
        sizes.append(len(words))
        for word in words:
            rows_with[word].append(row)
    postings = {word: np.array(rows) for word, rows in rows_with.items()}
    lengths = np.array(sizes)

    def resembles(words: frozenset[str]) -> bool:
        found = [postings[word] for word in words if word in postings]
        if not found:
            return False
        shared = np.bincount(np.concatenate(found), minlength=len(lengths))
        return bool((2 * shared >= ALIKE * (lengths + len(words))).any())

    _, firsts, template = np.unique(template_keys(texts), return_index=True, return_inverse=True)
    return np.array([resembles(words_of(texts[first])) for first in firsts], np.bool_)[template]


def find_hinge(candidate: Model, flipped: list[str]) -> Hinge | None:
    """Find a word without which nearly all the flipped texts that have it would pass.

    A link does not count: a fraud may rightly differ from a true notice in nothing else.
    """
    rows_with = defaultdict(list)
    for row, text in enumerate(flipped):
        hosts = {link.folded_host for link in links(text)}
        for word in words_of(text):
            if any(map(str.isalpha, word)) and not any(host in word for host in hosts):
                rows_with[word].append(row)
    commonest = sorted(rows_with, key=lambda word: (-len(rows_with[word]), word))[:SUSPECT_WORDS]
    freed_by: dict[str, list[int]] = {}
    for word in commonest:
        rows = rows_with[word][:TRIED_TEXTS]
        still_held = held(candidate, [_without(word, flipped[row]) for row in rows])
        freed_by[word] = [row for row, stays in zip(rows, still_held, strict=True) if not stays]
    # A text that is barely held passes without any of several words; that points at none.
    ways_out = Counter(row for rows in freed_by.values() for row in rows)
    for word in commonest:
        hinged = [row for row in freed_by[word] if ways_out[row] == 1]
        if len(hinged) >= max(MIN_HINGED, min(len(rows_with[word]), TRIED_TEXTS) / 2):
            return Hinge(word, hinged)
    return None


def _without(word: str, text: str) -> str:
    # Scripts without spaces have no word boundaries to ask for.
    pattern = r"\d+".join(map(re.escape, word.split("0")))
    shorter = re.sub(rf"(?<![a-z]){pattern}(?![a-z])", "", text, flags=re.IGNORECASE)
    if shorter != text:
        return shorter
    # Folding changed its spelling, as with an accent.
    return " ".join(piece for piece in text.split() if word not in words_of(piece))
