"""Train the starter model from the public corpora and the model-written templates."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from smsift.kernels.features import feature_rows
from smsift.kernels.model import Model
from smsift.training.corpus import Corpus, read_corpus
from smsift.training.default.examples import Examples, thin
from smsift.training.default.pipeline import Ablation, train_default
from smsift.training.descent import Rows
from smsift.training.progress import Progress
from smsift.training.recipe import Recipe
from smsift.training.starter import disguises
from smsift.training.starter.templates import all_templates, write_all

SOURCES = {
    "uci": ("SMSSpamCollection", "mendeley.tsv"),
    "philippines": ("philippines.tsv",),
    "smishx": ("smishx.tsv",),
    "thai": ("thai.tsv",),
    "codes": ("codes.tsv",),
}
RECIPE = Recipe(max_fpr=0.005)
WRITINGS = 3
TEMPLATE_WEIGHT = 1.5
PADDED_WEIGHT = 0.3
DISGUISED_WEIGHT = 0.05


@dataclass(frozen=True)
class Part:
    corpus: Corpus
    weights: NDArray[np.float64]
    families: NDArray[np.uint64]
    vouches: bool = False

    def rewritten(self, chosen: NDArray[np.bool_], texts: list[str], share: float) -> "Part":
        kept = self.corpus.take(chosen)
        corpus = Corpus(texts, kept.spam, kept.categories)
        return Part(corpus, self.weights[chosen] * share, self.families[chosen])


def read_sources(folder: Path) -> dict[str, Corpus]:
    return {name: read_corpus(folder / file for file in files) for name, files in SOURCES.items()}


def training_parts(sources: Iterable[Corpus]) -> list[Part]:
    """Give the real messages, the written ones, and padded and disguised copies of both."""
    real = [Part(*thin(source), vouches=True) for source in sources]
    templates = [each for each in all_templates() if not each.held_out]
    families = np.array([zlib.crc32(each.text.encode()) for each in templates], np.uint64)
    weights = np.full(len(templates), TEMPLATE_WEIGHT / WRITINGS)
    written = [
        Part(write_all(templates, seed), weights, families, vouches=True)
        for seed in range(1, WRITINGS + 1)
    ]
    chat = [each.text for each in templates if each.category == "chat" and "{" not in each.text]
    random = Random(0)
    copies = []
    for part in [*real, *written]:
        texts, spam = part.corpus.texts, part.corpus.spam
        padded = [disguises.pad(text, chat, random) for text in texts]
        copies.append(part.rewritten(np.ones_like(spam), padded, PADDED_WEIGHT))
        tricks = list(disguises.TRICKS)
        hidden = [
            disguises.disguise(text, random.choice(tricks), random)
            for text in part.corpus.take(spam).texts
        ]
        copies.append(part.rewritten(spam, hidden, DISGUISED_WEIGHT))
    return [*real, *written, *copies]


def train_starter(
    sources: Iterable[Corpus],
    progress: Progress = lambda step, done: None,
    recipe: Recipe = RECIPE,
    without: Ablation | None = None,
) -> Model:
    parts = training_parts(sources)
    corpus = Corpus.join(part.corpus for part in parts)
    examples = Examples(
        Rows(*feature_rows(corpus.texts)),
        corpus.spam,
        np.concatenate([part.weights for part in parts]),
        np.concatenate([part.families for part in parts]),
        np.concatenate([np.full(len(part.corpus), part.vouches) for part in parts]),
    )
    return train_default(examples, recipe, progress, without)
