"""Teach an existing model from corrections, without forgetting what it knew."""

import math
from dataclasses import asdict, replace

import numpy as np

from smsift.errors import InputError
from smsift.kernels.features import slot_groups
from smsift.kernels.model import Model
from smsift.training.corpus import Corpus
from smsift.training.default import calibration, fitting
from smsift.training.default.examples import Examples, thin
from smsift.training.default.pipeline import FOLDS, template_counts
from smsift.training.default.weights import Weights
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
    return Examples.of(
        both,
        np.concatenate([weights, anchor_weights[kept]]),
        np.concatenate([keys, anchor_keys[kept]]),
        np.arange(len(both)) < len(feedback),
    )


class _Learner:
    def __init__(self, root: Model, examples: Examples, seed: int) -> None:
        self.examples, self.seed = examples, seed
        self.root = Weights.from_arrays(root.arrays)
        self.threshold_odds = math.log(root.threshold / max(1 - root.threshold, 1e-12))
        sign = np.where(examples.spam, 1, -1)
        # An anchor only has to stay where it was, however near the threshold that is.
        lead = sign * (self.log_odds(self.root) - self.threshold_odds)
        self.slack = np.where(examples.vouches, 0, sign * np.maximum(MARGIN - lead, 0))
        self.costs = (
            examples.weights
            * np.where(examples.vouches, CORRECTION_COST, ANCHOR_COST)
            * np.where(examples.spam, 1, HELD_HAM_COST)
        )

    def log_odds(self, weights: Weights) -> calibration.Values:
        examples = self.examples
        bodies, gains = examples.rows.bodies(weights.emissions, weights.switch_cost)
        odds = bodies.group_margins(examples.everything, weights.centroid, slot_groups()).sum(1)
        odds += weights.gain_scale * np.minimum(gains, weights.gain_cap)
        return np.asarray(odds + weights.bias + weights.disguise * examples.disguised)

    def fit(self, chosen: fitting.Indices) -> Weights:
        examples, seed = self.examples, self.seed
        rates = fitting.feature_rates(examples, chosen)
        # The anchors are nearly all body, and would teach the HMM to forget chat.
        new = chosen[examples.vouches[chosen]]
        emissions = fitting.fit_emissions(
            examples, new, rates, seed, examples.chat, self.root.emissions
        )
        weights = replace(self.root, emissions=emissions)
        offsets = (self.log_odds(weights) - self.threshold_odds + self.slack) / MARGIN
        bodies, _ = examples.rows.bodies(emissions, weights.switch_cost)
        change = fitting.fit_centroid(bodies, examples, chosen, rates, seed, self.costs, offsets)
        return replace(weights, centroid=weights.centroid + np.float32(MARGIN) * change)


def _budget_threshold(learner: _Learner, recipe: Recipe, progress: Progress) -> float:
    examples = learner.examples
    folds = np.where(examples.vouches, template_folds(examples.families, FOLDS, recipe.seed), -1)
    odds = np.zeros(len(examples))
    for fold in range(FOLDS):
        progress("cross-validating", 0.8 * fold / FOLDS)
        unseen = np.flatnonzero(folds == fold)
        odds[unseen] = learner.log_odds(learner.fit(np.flatnonzero(folds != fold)))[unseen]
    ham = examples.vouches & ~examples.spam
    scores = calibration.probability(odds[ham])
    return calibration.budget_threshold(scores, examples.weights[ham], recipe.max_fpr)
