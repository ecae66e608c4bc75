"""Teach an existing model from corrections, without forgetting what it knew."""

import math
from dataclasses import asdict, replace

import numpy as np

from smsift.errors import InputError
from smsift.kernels.features import feature_rows, slot_groups
from smsift.kernels.model import Model
from smsift.training.corpus import Corpus
from smsift.training.default import calibration, fitting
from smsift.training.default.examples import Examples, thin
from smsift.training.default.pipeline import FOLDS, template_counts
from smsift.training.default.weights import Weights, split_weights
from smsift.training.descent import Rows
from smsift.training.progress import Progress
from smsift.training.recipe import DEFAULT_RECIPE, Recipe
from smsift.training.splits import template_folds
from smsift.training.starter.templates import all_templates, write_all

MARGIN = 3.0  # how far past the threshold, in log-odds, a label pushes its message
CORRECTION_COST = 2.0
HELD_HAM_COST = 2.0
ANCHOR_COST = 1.0


def adapt(
    root: Model, corpus: Corpus, recipe: Recipe = DEFAULT_RECIPE, progress: Progress | None = None
) -> Model:
    """Move the root's weights as little as will fit the corpus, which may hold one label only.

    The model-written templates are anchors: those that the root judges rightly keep their score.
    """
    if root.header["kernel"] != "combined":
        raise InputError("a model of --preset paper cannot learn corrections; give a base corpus")
    progress = progress or (lambda step, done: None)
    examples = _with_anchors(root, corpus)
    learner = _Learner(root, examples, recipe.seed)
    counts = template_counts(examples)
    warnings = calibration.budget_warnings(counts["ham_templates"], recipe.max_fpr)
    threshold = root.threshold
    if not warnings:
        threshold = max(threshold, _budget_threshold(learner, recipe, progress))
    progress("learning the corrections", 0.8)
    weights = learner.fit(examples.everything)
    header = {
        "kernel": "combined",
        "threshold": threshold,
        "recipe": asdict(recipe) | {"root": root.id},
        "counts": counts,
        "validation": {"warnings": warnings},
    }
    progress("learning the corrections", 1.0)
    return Model.build(header, weights.to_arrays())


def _with_anchors(root: Model, corpus: Corpus) -> Examples:
    feedback, weights, keys = thin(corpus)
    written = write_all([each for each in all_templates() if not each.held_out], seed=0)
    anchors, anchor_weights, anchor_keys = thin(written)
    agreed = (root.scores(anchors.texts) >= root.threshold) == anchors.spam
    kept = agreed & ~np.isin(anchor_keys, keys)
    both = Corpus.join([feedback, anchors.take(kept)])
    return Examples(
        Rows(*feature_rows(both.texts)),
        both.spam,
        np.concatenate([weights, anchor_weights[kept]]),
        np.concatenate([keys, anchor_keys[kept]]),
        np.arange(len(both)) < len(feedback),
    )


class _Learner:
    def __init__(self, root: Model, examples: Examples, seed: int) -> None:
        self.examples, self.seed = examples, seed
        bias, _, _, cap = root.arrays["scales"]
        centroid, emissions = split_weights(root.arrays)
        scale = cap / fitting.LURE_CAP or 1.0
        self.root = Weights(bias, centroid, emissions / np.float32(scale), scale, cap)
        self.threshold_odds = math.log(root.threshold / max(1 - root.threshold, 1e-12))
        sign = np.where(examples.spam, 1, -1)
        # An anchor only has to stay where it was, however near the threshold that is.
        lead = sign * (self.log_odds(self.root, examples.everything) - self.threshold_odds)
        self.slack = np.where(examples.vouches, 0, sign * np.maximum(MARGIN - lead, 0))
        self.costs = (
            examples.weights
            * np.where(examples.vouches, CORRECTION_COST, ANCHOR_COST)
            * np.where(examples.spam, 1, HELD_HAM_COST)
        )

    def log_odds(self, weights: Weights, chosen: fitting.Indices) -> calibration.Values:
        rows = self.examples.rows
        margins = rows.group_margins(chosen, weights.centroid, slot_groups()).sum(1)
        lures = weights.lure_scale * rows.lure_gains(chosen, weights.emissions)
        return np.asarray(weights.bias + margins + np.minimum(lures, weights.lure_cap))

    def fit(self, chosen: fitting.Indices) -> Weights:
        examples = self.examples
        rates = fitting.feature_rates(examples, chosen)
        emissions = fitting.fit_emissions(examples, chosen, rates, self.seed, self.root.emissions)
        weights = replace(self.root, emissions=emissions)
        known = self.log_odds(weights, examples.everything) - self.threshold_odds
        offsets = (known + self.slack) / MARGIN
        change = fitting.fit_centroid(examples, chosen, rates, self.seed, self.costs, offsets)
        return replace(weights, centroid=weights.centroid + np.float32(MARGIN) * change)


def _budget_threshold(learner: _Learner, recipe: Recipe, progress: Progress) -> float:
    examples = learner.examples
    folds = np.where(examples.vouches, template_folds(examples.families, FOLDS, recipe.seed), -1)
    odds = np.zeros(len(examples))
    for fold in range(FOLDS):
        progress("cross-validating", 0.8 * fold / FOLDS)
        unseen = np.flatnonzero(folds == fold)
        odds[unseen] = learner.log_odds(learner.fit(np.flatnonzero(folds != fold)), unseen)
    ham = examples.vouches & ~examples.spam
    scores = calibration.probability(odds[ham])
    return calibration.budget_threshold(scores, examples.weights[ham], recipe.max_fpr)
