"""Train the default model: cross-validate, evolve, calibrate, then fit on everything."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

import numpy as np

from smsift.errors import InputError
from smsift.kernels.features import GROUPS, slot_groups
from smsift.kernels.model import Model
from smsift.training.default import blending, calibration, fitting
from smsift.training.default.calibration import Values
from smsift.training.default.examples import Examples
from smsift.training.default.weights import Table, Weights
from smsift.training.progress import Progress
from smsift.training.splits import template_folds

if TYPE_CHECKING:
    from smsift.training.recipe import Recipe

FOLDS = 4
FEWEST_TEMPLATES = 2


@dataclass(frozen=True)
class Ablation:
    """Parts to leave out, in order to measure what they add."""

    group: str | None = None
    evolution: bool = False


def train_default(
    examples: Examples, recipe: "Recipe", progress: Progress, without: Ablation | None = None
) -> Model:
    without = without or Ablation()
    counts = template_counts(examples)
    if min(counts.values()) < FEWEST_TEMPLATES:
        raise InputError(
            f"training needs at least {FEWEST_TEMPLATES} distinct messages of each label; "
            f"found {counts['ham_templates']} ham and {counts['spam_templates']} spam"
        )
    margins, lures = _out_of_fold(examples, recipe, progress, without)
    spam, weights = examples.spam[examples.vouches], examples.weights[examples.vouches]

    progress("evolving the centroids", 0.8)
    genes = blending.linear_seed(margins, lures, examples.spam, examples.weights)
    if recipe.method != "hmm" and not without.evolution:
        genes = blending.evolved(
            genes, margins, lures, examples.spam, examples.weights, recipe.seed
        )
    blended = (margins @ genes[:-2] + lures * genes[-2])[examples.vouches]
    slope, bias = calibration.logistic_fit(blended[:, None], spam, weights)
    slope = max(slope, 1e-6)
    scores = calibration.probability(slope * blended + bias)
    threshold = max(
        0.5, calibration.budget_threshold(scores[~spam], weights[~spam], recipe.max_fpr)
    )

    progress("fitting on all messages", 0.85)
    centroid, emissions = _fit(examples, examples.everything, recipe, without)
    stretches = (slope * genes[:-2]).astype(np.float32)[slot_groups()]
    lure_scale = slope * genes[-2]
    fitted = Weights(
        bias, centroid * stretches, emissions, lure_scale, lure_scale * fitting.LURE_CAP
    )
    held = scores >= threshold
    header = {
        "kernel": "combined",
        "threshold": threshold,
        "recipe": asdict(recipe),
        "counts": counts,
        "validation": {
            "folds": FOLDS,
            "false_positive_rate": np.average(held[~spam], weights=weights[~spam]),
            "recall": np.average(held[spam], weights=weights[spam]),
            "best_accuracy_threshold": calibration.best_accuracy_threshold(scores, spam, weights),
            "warnings": calibration.budget_warnings(counts["ham_templates"], recipe.max_fpr),
        },
    }
    progress("fitting on all messages", 1.0)
    return Model.build(header, fitted.to_arrays())


def template_counts(examples: Examples) -> dict[str, int]:
    return {
        "ham_templates": len(np.unique(examples.families[~examples.spam & examples.vouches])),
        "spam_templates": len(np.unique(examples.families[examples.spam & examples.vouches])),
    }


def _out_of_fold(
    examples: Examples, recipe: "Recipe", progress: Progress, without: Ablation
) -> tuple[Values, Values]:
    folds = template_folds(examples.families, FOLDS, recipe.seed + 1)
    margins, lures = np.zeros((len(examples), len(GROUPS))), np.zeros(len(examples))
    for fold in range(FOLDS):
        progress("cross-validating", 0.8 * fold / FOLDS)
        centroid, emissions = _fit(examples, np.flatnonzero(folds != fold), recipe, without)
        unseen = np.flatnonzero(folds == fold)
        margins[unseen] = examples.rows.group_margins(unseen, centroid, slot_groups())
        lures[unseen] = examples.rows.lure_gains(unseen, emissions)
    return margins, np.minimum(lures, fitting.LURE_CAP)


def _fit(
    examples: Examples, chosen: fitting.Indices, recipe: "Recipe", without: Ablation
) -> tuple[Table, Table]:
    rates = fitting.feature_rates(examples, chosen, without.group)
    centroid = emissions = np.zeros_like(rates)
    if recipe.method != "hmm":
        centroid = fitting.fit_centroid(examples, chosen, rates, recipe.seed)
    if recipe.method != "de":
        emissions = fitting.fit_emissions(examples, chosen, rates, recipe.seed)
    return centroid, emissions
