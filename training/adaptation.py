"""Teach an existing model from corrections, without forgetting what it knew.

Two changes to the root's centroids each fit the corrections. The general one may use any feature.
The specific one uses word pairs and links seen under one label only, and so reaches little beyond
the reported wording. They are mixed, with as much of the general one as holds no new unseen ham.
"""

import math
from collections.abc import Callable
from dataclasses import asdict, replace

import numpy as np
from numpy.typing import NDArray

from smsift.errors import InputError
from smsift.kernels.features import GROUPS, slot_groups
from smsift.kernels.model import Model
from smsift.training.corpus import Corpus
from smsift.training.default import calibration, fitting
from smsift.training.default.calibration import Values
from smsift.training.default.examples import Examples, thin
from smsift.training.default.pipeline import FOLDS, template_counts
from smsift.training.default.weights import Table, Weights
from smsift.training.progress import Progress
from smsift.training.recipe import DEFAULT_RECIPE, Recipe
from smsift.training.splits import template_folds
from smsift.training.starter.templates import all_templates, write_all

GENERAL_MARGIN = 3.0  # how far past the threshold, in log-odds, a label pushes its message
SPECIFIC_MARGIN = 2.0
SPECIFIC_COST = 10.0
OVERSHOOT = 1.2  # so that a variant which shares most of a reported wording is corrected too
VOUCHING_HAM = 50  # with fewer ham labels, nothing shows that a general change is safe
SHARED_FEATURE_RATE = 0.003  # in the specific change, so that twins can still be told apart
HELD_HAM_COST = 3.0
SPECIFIC_HELD = 0.01  # share of the labelled ham past which the specific change is weakened too
NEAR_MISS = 1.5
ANCHORS_HELD = 0.004  # share of the written ham that the general change may newly hold


def adapt(
    root: Model, corpus: Corpus, recipe: Recipe = DEFAULT_RECIPE, progress: Progress | None = None
) -> Model:
    """Move the root's weights as little as will fit the corpus, which may hold one label only."""
    if root.header["kernel"] != "combined":
        raise InputError("a model of --preset paper cannot learn corrections; give a base corpus")
    progress = progress or (lambda step, done: None)
    examples, texts = _with_anchors(root, corpus)
    learner = _Learner(root, examples, texts, recipe.seed)
    counts = template_counts(examples)
    warnings = calibration.budget_warnings(counts["ham_templates"], recipe.max_fpr)
    shares, threshold = (1.0, 0.0), root.threshold
    general = learner.out_of_fold(learner.general_change, progress)
    if warnings:
        specific = learner.out_of_fold(learner.specific_change, progress)
        most = min(counts["ham_templates"] / VOUCHING_HAM, 1)
        shares = _safe_shares(examples, learner.leads, general, specific, most, recipe.max_fpr)
    else:
        # There is ham enough to keep the budget by the threshold instead.
        ham = examples.real & ~examples.spam
        scores = calibration.probability((learner.leads + general)[ham] + _odds(threshold))
        budgeted = calibration.budget_threshold(scores, examples.weights[ham], recipe.max_fpr)
        threshold = max(threshold, budgeted)

    progress("learning the corrections", 0.7)
    change = np.float32(shares[0]) * learner.general_change(examples.everything)
    if shares[1]:
        change += np.float32(shares[1]) * learner.specific_change(examples.everything)
    elif threshold > root.threshold:
        # Reported spam must clear the raised threshold too.
        learner.leads += learner.margins(change, examples.everything)
        learner.leads -= _odds(threshold) - _odds(root.threshold)
        change += learner.specific_change(examples.everything)
    header = {
        "kernel": "combined",
        "threshold": threshold,
        "recipe": asdict(recipe) | {"root": root.id},
        "counts": counts,
        "validation": {
            "general_share": shares[0],
            "specific_share": shares[1],
            "warnings": warnings,
        },
    }
    progress("learning the corrections", 1.0)
    weights = replace(learner.weights, centroid=learner.weights.centroid + change)
    return Model.build(header, weights.to_arrays())


def _odds(probability: float) -> float:
    return math.log(probability / max(1 - probability, 1e-12))


def _with_anchors(root: Model, corpus: Corpus) -> tuple[Examples, list[str]]:
    """Add the model-written templates that the root judges rightly, which must stay so."""
    feedback, weights, keys = thin(corpus)
    written = write_all([each for each in all_templates() if not each.held_out], seed=0)
    anchors, anchor_weights, anchor_keys = thin(written)
    agreed = (root.scores(anchors.texts) >= root.threshold) == anchors.spam
    kept = agreed & ~np.isin(anchor_keys, keys)
    both = Corpus.join([feedback, anchors.take(kept)])
    examples = Examples.of(
        both,
        np.concatenate([weights, anchor_weights[kept]]),
        np.concatenate([keys, anchor_keys[kept]]),
        np.arange(len(both)) < len(feedback),
    )
    return examples, both.texts


def _safe_shares(
    examples: Examples, leads: Values, general: Values, specific: Values, most: float, budget: float
) -> tuple[float, float]:
    """Find the boldest mix of the two changes that newly holds no more ham than is allowed."""
    labelled, written = ~examples.spam & examples.real, ~examples.spam & ~examples.real

    def excess(shares: tuple[float, float], ham: NDArray[np.bool_], allowed: float) -> float:
        rise = shares[0] * general + shares[1] * specific
        # A few dozen labels cannot show a rate of 1%, but their near misses can.
        reach = np.where(examples.real, NEAR_MISS, 1) * rise
        newly_held = ham & (leads < 0) & (leads + reach >= 0)
        return float(examples.weights[newly_held].sum() - allowed * examples.weights[ham].sum())

    for share in np.linspace(most, 0, 21).tolist():
        mix = share, 1 - share
        if excess(mix, labelled, budget) <= 0 and excess(mix, written, ANCHORS_HELD) <= 0:
            return mix
    for share in np.linspace(1, 0, 21).tolist():
        # One message is forgiven, so that a single wrong label cannot undo every correction.
        if excess((0, share), labelled, SPECIFIC_HELD) <= 1:
            break
    return 0.0, share


class _Learner:
    def __init__(self, root: Model, examples: Examples, texts: list[str], seed: int) -> None:
        self.examples, self.seed = examples, seed
        weights = Weights.from_arrays(root.arrays)
        rates = fitting.feature_rates(examples, examples.everything)
        # Without the anchors, which are nearly all body and would make the HMM forget chat.
        labelled = np.flatnonzero(examples.real)
        emissions = fitting.fit_emissions(
            examples, labelled, rates, seed, examples.chat, weights.emissions
        )
        # Every word of a correction becomes familiar, so that one report is enough.
        familiar = weights.familiar | (examples.rows.counts(labelled, examples.weights) > 0)
        self.weights = replace(weights, emissions=emissions, familiar=familiar)
        self.bodies, _ = examples.rows.bodies(emissions, weights.switch_cost)
        scores = Model.build(root.header, self.weights.to_arrays()).scores(texts)
        scores = scores.clip(1e-15, 1 - 1e-15)
        # Log-odds above the root's threshold.
        self.leads: Values = np.log(scores / (1 - scores)) - _odds(root.threshold)
        self.costs = examples.weights * np.where(examples.spam, 1, HELD_HAM_COST)

    def out_of_fold(self, fit: Callable[[fitting.Indices], Table], progress: Progress) -> Values:
        folds = template_folds(self.examples.families, FOLDS, self.seed)
        changes = np.zeros(len(folds))
        for fold in range(FOLDS):
            progress("cross-validating", 0.7 * fold / FOLDS)
            unseen = np.flatnonzero(folds == fold)
            changes[unseen] = self.margins(fit(np.flatnonzero(folds != fold)), unseen)
        return changes

    def general_change(self, chosen: fitting.Indices) -> Table:
        rates = fitting.feature_rates(self.examples, chosen)
        return self._fit(chosen, rates, self.leads, self.costs, GENERAL_MARGIN)

    def specific_change(self, chosen: fitting.Indices) -> Table:
        examples = self.examples
        spam = examples.rows.counts(chosen, examples.weights * examples.spam)
        ham = examples.rows.counts(chosen, examples.weights * ~examples.spam)
        own = np.isin(slot_groups(), [GROUPS.index("pairs"), GROUPS.index("links")])
        own &= np.minimum(spam, ham) == 0
        rates = fitting.feature_rates(examples, chosen)
        rates[~own] *= SHARED_FEATURE_RATE
        wrong = (self.leads >= 0) != examples.spam
        leads = self.leads * np.where(wrong, OVERSHOOT, 1)
        return self._fit(chosen, rates, leads, self.costs * SPECIFIC_COST, SPECIFIC_MARGIN)

    def _fit(
        self, chosen: fitting.Indices, rates: Table, leads: Values, costs: Values, margin: float
    ) -> Table:
        examples = self.examples
        sign = np.where(examples.spam, 1, -1)
        # An anchor only has to stay where it is, however near the threshold that may be.
        offsets = (
            np.where(examples.real, leads, sign * np.maximum(sign * leads, margin)) / margin
        )
        table = fitting.fit_centroid(
            self.bodies, examples, chosen, rates, self.seed, costs, offsets
        )
        return np.float32(margin) * table

    def margins(self, centroid: Table, chosen: fitting.Indices) -> Values:
        return np.asarray(self.bodies.group_margins(chosen, centroid, slot_groups()).sum(1))
