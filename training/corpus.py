"""Labelled messages in memory."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from smsift.training.labelled.files import read_examples


@dataclass(eq=False)
class Corpus:
    """Three columns of one length. A message without a category has ""."""

    texts: list[str] = field(repr=False)
    spam: NDArray[np.bool_]
    categories: list[str] = field(repr=False)

    def __post_init__(self) -> None:
        self.spam = np.asarray(self.spam, dtype=np.bool_)
        if not len(self.texts) == len(self.spam) == len(self.categories):
            raise ValueError("texts, spam and categories must have one length")

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, indices: ArrayLike) -> "Corpus":
        """Select rows by position or by a boolean mask."""
        chosen = np.asarray(indices)
        rows = np.arange(len(self))[chosen].tolist() if chosen.size else []
        return Corpus(
            [self.texts[row] for row in rows],
            self.spam[rows],
            [self.categories[row] for row in rows],
        )

    @staticmethod
    def join(corpora: Iterable["Corpus"]) -> "Corpus":
        parts = list(corpora)
        return Corpus(
            list(chain.from_iterable(part.texts for part in parts)),
            np.concatenate([np.empty(0, np.bool_), *(part.spam for part in parts)]),
            list(chain.from_iterable(part.categories for part in parts)),
        )


def read_corpus(paths: Iterable[str | PathLike[str]], encoding: str = "utf-8") -> Corpus:
    """Read TSV, CSV or JSON Lines files and review sheets, in order. Raises InputError."""
    texts, spam, categories = [], [], []
    for path in paths:
        for text, is_spam, category in read_examples(Path(path), encoding):
            texts.append(text)
            spam.append(is_spam)
            categories.append(category)
    return Corpus(texts, np.array(spam, dtype=np.bool_), categories)
