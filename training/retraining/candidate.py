"""Fit a candidate to the labels and put it through the gate. Nothing here touches Kafka."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from smsift.kernels.model import Model
from smsift.kernels.tokenizer import template_keys
from smsift.training.adaptation import adapt
from smsift.training.corpus import Corpus
from smsift.training.progress import Progress
from smsift.training.recipe import Recipe, train
from smsift.training.retraining.flips import attribute, words_of
from smsift.training.retraining.gate import COMPARED_LABELS, Gate
from smsift.training.retraining.labels import HOLDOUT_SEED, Labels, Mask, misjudged
from smsift.training.retraining.recent import RecentHam
from smsift.training.retraining.summary import Refusal
from smsift.training.splits import template_folds
from smsift.training.starter.templates import held_out_templates

MIN_FLIPPED_TEMPLATES = 10
MIN_FLIPPED_WORDS = 100
MAX_PROMOTED = 500
MAX_REFITTED_LABELS = 50_000


@dataclass(frozen=True)
class Candidate:
    gate: Gate
    refusals: list[Refusal]
    promoted: tuple[int, ...]  # holdout templates that it trained on, though the root knew them

    @property
    def model(self) -> Model:
        return self.gate.candidate


@dataclass(frozen=True, kw_only=True)
class Materials:
    """All that a candidate is made from and judged by."""

    labels: Labels
    root: Model
    active: Model
    promoted: tuple[int, ...]  # the active model's
    learned_until: int  # the end of the feedback that the active model was made from
    base: Corpus
    must_pass: Corpus
    recent: RecentHam
    recipe: Recipe

    def objections(self) -> Iterator[Refusal]:
        """Find what is wrong with the labels, before any time is spent on them."""
        corpus = self.labels.corpus
        if self.base and len({*self.base.spam.tolist(), *corpus.spam.tolist()}) < 2:
            yield Refusal("one_class", "training afresh takes both ham and spam")
        if self._labels_look_flipped():
            yield Refusal(
                "flipped_labels",
                "most ham labels are on plain spam, and most spam labels on plain ham; withdraw "
                "them, or if they are right, label some ordinary ham too",
            )

    def candidate(self, progress: Progress) -> Candidate:
        labels = self.labels
        # Every correction trains, or a new campaign could fall in the holdout and stay missed.
        learned = labels.of_templates(labels.keys[misjudged(self.root, labels.corpus)])
        learned |= labels.of_templates(template_keys(self.base.texts))
        eligible = labels.in_holdout_fold & ~learned
        holdout = eligible & ~labels.of_templates(self.promoted)
        holdout &= ~self._mistaken_templates(self.active, holdout)

        gate = self._gate(self._fit(~holdout, progress))
        progress("checking", 0.0)
        refusals = list(gate.holdout(labels, holdout))
        # The holdout has had its say. The few labels that the candidate got wrong there are
        # still what the user asked for, so they are learned too.
        mistaken = self._mistaken_templates(gate.candidate, holdout)
        if not refusals and mistaken.any() and len(labels.keys) <= MAX_REFITTED_LABELS:
            holdout &= ~mistaken
            gate.candidate = self._fit(~holdout, progress)
        gate.count_unlearned(labels.corpus)
        refusals[:0] = gate.must_pass(self.must_pass)
        refusals += gate.templates()
        refusals += gate.recent_ham(self.recent, labels, labels.offsets >= self.learned_until)
        promoted = np.unique(labels.keys[eligible & ~holdout])[:MAX_PROMOTED]
        return Candidate(gate, refusals, tuple(promoted.tolist()))

    def _labels_look_flipped(self) -> bool:
        """Honest corrections contradict the root too, but not both ways on its typical cases."""
        called_spam, called_ham = (
            self.labels.newest(among, COMPARED_LABELS) for among in self.labels.by_class
        )
        if min(len(called_ham), len(called_spam)) < MIN_FLIPPED_TEMPLATES:
            return False
        # One missed campaign may score as plain ham does, but it has far fewer words.
        if len(frozenset().union(*map(words_of, called_spam))) < MIN_FLIPPED_WORDS:
            return False
        reference = held_out_templates()
        scores = self.root.scores(reference.texts)
        plain_spam = max(0.5, np.quantile(scores[reference.spam], 1 / 3))
        plain_ham = min(0.5, np.quantile(scores[~reference.spam], 2 / 3))
        return bool(
            np.median(self.root.scores(called_ham)) >= plain_spam
            and np.median(self.root.scores(called_spam)) <= plain_ham
        )

    @cached_property
    def _unreported_traffic(self) -> list[str]:
        """Give half the recent ham, less what reports explain. The gate checks the rest unseen."""
        keys = template_keys(self.recent.texts)
        texts = list(compress(self.recent.texts, template_folds(keys, 2, HOLDOUT_SEED)))
        spam, ham = (self.labels.newest(each, COMPARED_LABELS) for each in self.labels.by_class)
        return list(compress(texts, ~attribute(texts, spam, ham)[0]))

    def _mistaken_templates(self, model: Model, among: Mask) -> Mask:
        wrong = misjudged(model, self.labels.corpus.take(among))
        return self.labels.of_templates(self.labels.keys[among][wrong])

    def _gate(self, model: Model) -> Gate:
        return Gate(model, self.active, self.root, self.recipe.max_fpr)

    def _fit(self, rows: Mask, progress: Progress) -> Model:
        feedback = self.labels.corpus.take(rows)
        if not self.base:
            if not feedback:
                return self.root
            return adapt(self.root, feedback, self.recipe, progress, self._unreported_traffic)
        relabelled = set(self.labels.corpus.texts)
        base = self.base.take([text not in relabelled for text in self.base.texts])
        return train(Corpus.join([base, feedback]), self.recipe, progress)
