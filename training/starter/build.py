"""Train the starter model from the public corpora and the model-written templates."""

import string
import zlib
from collections.abc import Iterable
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from smsift.kernels import tokenizer
from smsift.kernels.features import offers_contact
from smsift.kernels.model import Model
from smsift.training.corpus import Corpus, read_corpus
from smsift.training.default.examples import Examples, thin
from smsift.training.default.pipeline import Tuning, train_default
from smsift.training.progress import Progress
from smsift.training.recipe import Recipe
from smsift.training.starter.endings import with_links
from smsift.training.starter.templates import training_templates, write_all

SOURCES = {
    "uci": ("SMSSpamCollection", "mendeley.tsv"),
    "philippines": ("philippines.tsv",),
    "smishx": ("smishx.tsv",),
    "thai": ("thai.tsv",),
    "codes": ("codes.tsv",),
}
# The budget is over all ham, of which much is marketing and written near pairs. It was chosen
# to catch 90% of the smishing of a source left out.
RECIPE = Recipe(max_fpr=0.036)
# Capitals and punctuation tell written messages from real ones, not spam from ham.
GROUP_RATES = {"pairs": 3.0, "characters": 0.5, "context": 0.75, "shapes": 0.0, "links": 2.0}
# A loose fit, because the starter meets senders that it has never seen. It is wary, too, of a
# language that it only half knows: there a link alone would decide.
TUNING = Tuning(
    cost=0.15,
    leaning=False,
    bias=-0.25,
    group_rates=GROUP_RATES,
    emission_rate=3.0,
    noise_is_filler=True,  # it knows so many business words that the rest are likelier padding
    written_familiarity=0.035,
    harmless=-2.0,
    lure_cost=3.0,
    more_chat=False,  # it is among the examples
    second_look=False,  # spelling and layout tell sources apart, and do not carry to new ones
)
# Marketing reads so like a lure that at full weight it hides real ones.
MARKETING_WEIGHT = 0.6
# Written spam with a way to answer it, and without: that reads like chat.
LURE_WEIGHT, OPENER_WEIGHT = 2.0, 0.3
UNREADABLE_WEIGHT = 0.3
LINKED_CODE_WEIGHT = 0.3  # more would hold fewer codes, but let a code's wording excuse any lure
WRITINGS = 3
TEMPLATE_WEIGHT = 1.5


def read_sources(folder: Path) -> dict[str, Corpus]:
    return {name: read_corpus(folder / file for file in files) for name, files in SOURCES.items()}


def training_set(
    sources: Iterable[Corpus],
) -> tuple[Corpus, NDArray[np.float64], NDArray[np.uint64], NDArray[np.bool_]]:
    """Give the real and the written messages, their weights and families, and which are real."""
    templates = training_templates()
    families = np.array([zlib.crc32(each.text.encode()) for each in templates], np.uint64)
    weights = np.full(len(templates), TEMPLATE_WEIGHT / WRITINGS)
    parts = [thin(source) for source in sources]
    real_count = sum(len(part[0]) for part in parts)
    for seed in range(WRITINGS):
        written = write_all(templates, seed + 1)
        has_contact = offers_contact(written.texts)
        by_contact = np.where(has_contact, LURE_WEIGHT, OPENER_WEIGHT)
        parts.append((written, weights * np.where(written.spam, by_contact, 1), families))
    codes = np.flatnonzero((np.array(written.categories) == "code") & ~has_contact)
    for seed in range(WRITINGS):
        linked = with_links([templates[index] for index in codes], seed)
        parts.append((linked, weights[codes] * LINKED_CODE_WEIGHT, families[codes]))
    ham = ~written.spam
    parts.append((_unreadable(written.take(ham)), weights[ham] * UNREADABLE_WEIGHT, families[ham]))
    corpora, all_weights, all_families = zip(*parts, strict=True)
    corpus = Corpus.join(corpora)
    by_category = np.where(np.array(corpus.categories) == "marketing", MARKETING_WEIGHT, 1)
    real = np.arange(len(corpus)) < real_count
    return corpus, np.concatenate(all_weights) * by_category, np.concatenate(all_families), real


def _unreadable(ham: Corpus) -> Corpus:
    """Scramble or drop all but the links, to teach that a strange language or a link is no lure."""
    random = Random(0)
    texts = []
    for text in ham.texts:
        links = [text.encode()[link.start : link.end].decode() for link in tokenizer.links(text)]
        cipher = "".join(random.sample(string.ascii_lowercase, 26))
        table = str.maketrans(string.ascii_letters, cipher + cipher.upper())
        words = [word for word in text.split() if not any(link in word for link in links)]
        kept = words[: random.choice([0, 1, len(words), len(words)])] if links else words
        texts.append(" ".join([*(word.translate(table) for word in kept), *links]))
    return Corpus(texts, ham.spam, ham.categories)


def train_starter(
    sources: Iterable[Corpus],
    progress: Progress = lambda step, done: None,
    recipe: Recipe = RECIPE,
    tuning: Tuning = TUNING,
) -> Model:
    return train_default(Examples.of(*training_set(sources)), recipe, progress, tuning)
