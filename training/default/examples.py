"""A corpus made ready for fitting: copies of a template thinned, weighed and kept together."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from smsift.kernels.features import feature_rows
from smsift.kernels.findings import DISGUISED
from smsift.kernels.tokenizer import template_keys
from smsift.training.corpus import Corpus
from smsift.training.descent import Rows
from smsift.training.starter.templates import training_templates, write_all

COPIES_KEPT = 4
# Ham without a category is taken for chat unless it has a code, an amount, a time or a link.
BUSINESS = re.compile(r"\d(?:\d\d|[.,:/]\d)|//|www\.|\.[a-z]{2,4}/")


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    rows: Rows
    spam: NDArray[np.bool_]
    chat: NDArray[np.bool_]
    disguised: NDArray[np.bool_]
    weights: NDArray[np.float64]
    families: NDArray[np.uint64]  # one family never lies on both sides of a split
    real: NDArray[np.bool_]  # a real message with a real label: not model-written, nor an anchor

    def __len__(self) -> int:
        return len(self.spam)

    @property
    def everything(self) -> NDArray[np.int64]:
        return np.arange(len(self), dtype=np.int64)

    def take(self, chosen: NDArray[np.int64], rows: Rows) -> "Examples":
        """Keep some examples, with other rows."""
        return Examples(
            [self.texts[index] for index in chosen],
            rows,
            self.spam[chosen],
            self.chat[chosen],
            self.disguised[chosen],
            self.weights[chosen],
            self.families[chosen],
            self.real[chosen],
        )

    @staticmethod
    def of(
        corpus: Corpus,
        weights: NDArray[np.float64],
        families: NDArray[np.uint64],
        real: NDArray[np.bool_] | None = None,
    ) -> "Examples":
        rows, starts, findings = feature_rows(corpus.texts)
        chatty = [
            category == "chat" or (category in ("", "ham") and not BUSINESS.search(text))
            for text, category in zip(corpus.texts, corpus.categories, strict=True)
        ]
        return Examples(
            corpus.texts,
            Rows(rows, starts[:-1], starts[1:]),
            corpus.spam,
            np.array(chatty, np.bool_) & ~corpus.spam,
            findings & DISGUISED != 0,
            weights,
            families,
            np.ones(len(corpus), np.bool_) if real is None else real,
        )


@cache
def written_chat() -> Rows:
    """Model-written small talk. Few gateways carry any, yet it is what lures are padded with.

    English only: many languages would drown a small corpus, whose own words would pass for filler.
    """
    english = [each for each in training_templates() if each.file.startswith("english")]
    chat = [each for each in english if each.category == "chat"]
    rows, starts, _ = feature_rows(write_all(chat, seed=0).texts)
    return Rows(rows, starts[:-1], starts[1:])


def thin(corpus: Corpus) -> tuple[Corpus, NDArray[np.float64], NDArray[np.uint64]]:
    """Keep a few copies of each template and label, with weights that add up to one a template."""
    keys = template_keys(corpus.texts)
    _, template, template_size = np.unique(keys, return_inverse=True, return_counts=True)
    group = 2 * template + corpus.spam
    order = np.argsort(group, kind="stable")
    rank = np.empty(len(corpus), np.int64)
    rank[order] = np.arange(len(corpus)) - np.searchsorted(group[order], group[order])
    kept = np.flatnonzero(rank < COPIES_KEPT)
    size = np.bincount(group)[group[kept]]
    weights = size / template_size[template[kept]] / np.minimum(size, COPIES_KEPT)
    return corpus.take(kept), weights, keys[kept]
