"""Turn the feedback topic into a set to train on and a holdout."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.typing import NDArray

from smsift.kafka.feedback import Label
from smsift.kernels.model import Model
from smsift.kernels.tokenizer import template_keys
from smsift.training.corpus import Corpus
from smsift.training.splits import template_folds

COPIES_PER_TEMPLATE = 20
MAX_CHARACTERS = 200_000_000
MAX_LABELS = 1_000_000
HOLDOUT_ONE_IN = 5
HOLDOUT_SEED = 0  # Never the recipe's: a template must stay on its side from run to run.

Mask = NDArray[np.bool_]
Keys = NDArray[np.uint64]


@dataclass
class Labels:
    """The labels in force, with each one's template key and offset."""

    corpus: Corpus
    keys: Keys
    offsets: NDArray[np.int64]
    forgotten: int  # templates dropped, oldest first, to stay within the limits

    def of_templates(self, keys: Iterable[int] | Keys) -> Mask:
        return np.isin(self.keys, np.fromiter(keys, np.uint64))

    @property
    def by_class(self) -> tuple[Mask, Mask]:
        """The spam rows and the ham rows."""
        return self.corpus.spam, ~self.corpus.spam

    @property
    def in_holdout_fold(self) -> Mask:
        in_fold: Mask = template_folds(self.keys, HOLDOUT_ONE_IN, HOLDOUT_SEED) == 0
        return in_fold

    def first_of_template(self, among: Mask) -> NDArray[np.intp]:
        """Pick one row of each template and label, so that no campaign outvotes the rest."""
        rows = [np.flatnonzero(among & each) for each in self.by_class]
        return np.concatenate([r[np.unique(self.keys[r], return_index=True)[1]] for r in rows])

    def newest(self, among: Mask, count: int) -> list[str]:
        rows = self.first_of_template(among)
        return [self.corpus.texts[row] for row in rows[np.argsort(-self.offsets[rows])[:count]]]


def gather(batches: Iterable[list[Label]]) -> Labels:
    """Keep each text's last label, and each template's newest texts."""
    templates: dict[int, list[Label]] = {}
    forgotten = unweighed = 0
    for batch in batches:
        keys = template_keys([label.text for label in batch]).tolist()
        for key, label in zip(keys, batch, strict=True):
            others = [each for each in templates.pop(key, ()) if each.text != label.text]
            templates[key] = [*others[1 - COPIES_PER_TEMPLATE :], label]
            unweighed += len(label.text) + MAX_CHARACTERS // MAX_LABELS
        if unweighed > MAX_CHARACTERS // 2:
            forgotten += _forget_oldest(templates)
            unweighed = 0
    forgotten += _forget_oldest(templates)
    # Sorted, so that the same labels give the same model in whatever order they were sent.
    order = sorted(templates)
    kept = [label for key in order for label in sorted(templates[key])]
    return Labels(
        Corpus(
            [label.text for label in kept],
            np.array([label.spam for label in kept], np.bool_),
            [label.category for label in kept],
        ),
        np.repeat(np.array(order, np.uint64), [len(templates[key]) for key in order]),
        np.array([label.offset for label in kept], np.int64),
        forgotten,
    )


def held(model: Model, texts: list[str]) -> Mask:
    return model.scores(texts) >= model.threshold


def misjudged(model: Model, corpus: Corpus) -> Mask:
    wrong: Mask = held(model, corpus.texts) != corpus.spam
    return wrong


def digest(corpora: Iterable[Corpus], *settings: object) -> str:
    """Fingerprint what a model is made from."""
    checksum = hashlib.sha256(msgspec.json.encode(settings))
    for corpus in corpora:
        checksum.update(msgspec.json.encode(corpus.texts))
        checksum.update(corpus.spam.tobytes())
    return checksum.hexdigest()[:16]


def _forget_oldest(templates: dict[int, list[Label]]) -> int:
    """Drop the templates labelled longest ago that exceed the limits, and count them."""
    labels = characters = 0
    excess = []
    for key, copies in reversed(templates.items()):
        labels += len(copies)
        characters += sum(len(each.text) for each in copies)
        if labels > MAX_LABELS or characters > MAX_CHARACTERS:
            excess.append(key)
    for key in excess:
        del templates[key]
    return len(excess)
