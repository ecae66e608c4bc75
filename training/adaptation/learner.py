"""Labels and anchors as one model sees them, and changes to its centroids that fit them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from smsift.kernels.model import Model
from smsift.training.corpus import Corpus
from smsift.training.default import fitting
from smsift.training.default.calibration import Labels, Values, log_odds
from smsift.training.default.examples import Examples, thin
from smsift.training.default.fitting import Indices
from smsift.training.default.pipeline import FOLDS
from smsift.training.default.weights import Table, Weights
from smsift.training.descent import Rows
from smsift.training.splits import out_of_fold
from smsift.training.starter.templates import training_templates, write_all

HELD_HAM_COST = 3.0
ANCHOR_SLACK = 1.0  # log-odds
# The penalty for strange words stops at even odds. With this much bias it never has to.
LIFT = 12.0


@dataclass(frozen=True)
class Learner:
    """An anchor has no label of the user's. It is written, or else unlabelled traffic."""

    weights: Weights
    threshold: float
    examples: Examples
    categories: list[str]
    unlabelled: Labels
    seed: int

    @staticmethod
    def of(root: Model, corpus: Corpus, traffic: Sequence[str], seed: int) -> "Learner":
        parts = [thin(corpus)]
        written = write_all(training_templates(), seed=0)
        passed = Corpus(list(traffic), np.zeros(len(traffic), np.bool_), [""] * len(traffic))
        for anchors, weights, keys in (thin(written), thin(passed)):
            kept = (root.scores(anchors.texts) >= root.threshold) == anchors.spam
            kept &= ~np.isin(keys, parts[0][2])
            parts.append((anchors.take(kept), weights[kept], keys[kept]))
        corpora, all_weights, all_keys = zip(*parts, strict=True)
        whole, part = Corpus.join(corpora), np.repeat([0, 1, 2], [len(each) for each in corpora])
        examples = Examples.of(
            whole, np.concatenate(all_weights), np.concatenate(all_keys), part == 0
        )
        own = Weights.of(root)
        return Learner(own, root.threshold, examples, whole.categories, part == 2, seed)

    @cached_property
    def leads(self) -> Values:
        """Give each example's log-odds above the threshold, on a scale that changes add to."""
        weights, second = self.weights, self.weights.second
        if not second:
            return self._odds(weights) - log_odds(self.threshold)
        looked_at = self._odds(replace(weights, second=replace(second, floor=-1e9)))
        leads = looked_at - log_odds(self.threshold)
        # Whatever its details say, a message passes until it rises to the second look.
        first = self._odds(replace(weights, second=replace(second, floor=1e9, share=1)))
        rise = second.share * (first - second.floor)
        return np.where(rise <= 0, np.minimum(leads, rise), leads)

    def _odds(self, weights: Weights) -> Values:
        model = weights.raised(bias=LIFT).to_model({"threshold": 1})
        return log_odds(model.scores(self.examples.texts)) - LIFT

    @property
    def wrong(self) -> Labels:
        return np.not_equal(self.leads >= 0, self.examples.spam)

    @property
    def passing_ham(self) -> Labels:
        """Mark the labelled ham that is not held."""
        return self.examples.real & ~self.examples.spam & ~self.wrong

    @property
    def costs(self) -> Values:
        """Price a mistake on each example."""
        return self.examples.weights * np.where(self.examples.spam, 1, HELD_HAM_COST)

    @cached_property
    def _bodies(self) -> Rows:
        return self.examples.rows.bodies(self.weights.emissions, self.weights.switch_cost)[0]

    def fit(
        self, chosen: Indices, rates: Table, leads: Values, margin: float, cost: float = 1
    ) -> Table:
        """Find the least change that takes labelled examples `margin` past the threshold."""
        examples = self.examples
        sign = np.where(examples.spam, 1, -1)
        # An anchor has to stay about where it is, as it stands for others nearer the threshold.
        anchored = sign * np.clip(sign * leads, margin, margin + ANCHOR_SLACK)
        offsets = np.where(examples.real, leads, anchored) / margin
        table = fitting.fit_centroid(
            self._bodies, examples, chosen, rates, self.seed, cost * self.costs, offsets
        )
        return np.float32(margin) * table

    def out_of_fold(self, fit: Callable[["Learner", Indices], Table]) -> Values:
        """Say what a change would add to each example, if it were fitted without that one."""
        return out_of_fold(
            self.examples.families,
            FOLDS,
            self.seed,
            lambda seen, unseen: self._bodies.margins(unseen, fit(self, seen)),
        )

    def moved(self, change: Table) -> "Learner":
        return replace(self, weights=self.weights.raised(change))
