"""Train the starter model from the public corpora and the model-written templates."""

import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from smsift.kernels.model import Model
from smsift.training.corpus import Corpus, read_corpus
from smsift.training.default.examples import Examples, thin
from smsift.training.default.pipeline import Ablation, train_default
from smsift.training.progress import Progress
from smsift.training.recipe import Recipe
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


def read_sources(folder: Path) -> dict[str, Corpus]:
    return {name: read_corpus(folder / file for file in files) for name, files in SOURCES.items()}


def training_set(
    sources: Iterable[Corpus],
) -> tuple[Corpus, NDArray[np.float64], NDArray[np.uint64]]:
    """Give the real and the written messages, their weights, and the family of each."""
    templates = [each for each in all_templates() if not each.held_out]
    families = np.array([zlib.crc32(each.text.encode()) for each in templates], np.uint64)
    weights = np.full(len(templates), TEMPLATE_WEIGHT / WRITINGS)
    parts = [thin(source) for source in sources]
    parts += [(write_all(templates, seed + 1), weights, families) for seed in range(WRITINGS)]
    corpora, all_weights, all_families = zip(*parts, strict=True)
    return Corpus.join(corpora), np.concatenate(all_weights), np.concatenate(all_families)


def train_starter(
    sources: Iterable[Corpus],
    progress: Progress = lambda step, done: None,
    recipe: Recipe = RECIPE,
    without: Ablation | None = None,
) -> Model:
    return train_default(Examples.of(*training_set(sources)), recipe, progress, without)
