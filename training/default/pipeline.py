"""Train the default model: cross-validate, evolve, calibrate, then fit on everything."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

import numpy as np

from smsift.errors import InputError
from smsift.kernels.combined import BODY_KERNEL, PLAIN_KERNEL
from smsift.kernels.features import slot_groups
from smsift.kernels.model import Model
from smsift.training.default import blending, calibration, fitting, second_look
from smsift.training.default.calibration import Values
from smsift.training.default.examples import Examples, written_chat
from smsift.training.default.weights import Table, Weights
from smsift.training.descent import Rows
from smsift.training.progress import Progress
from smsift.training.splits import out_of_fold

if TYPE_CHECKING:
    from smsift.training.recipe import Recipe

FOLDS = 4
FEWEST_TEMPLATES = 2
# A word is familiar from about two templates. In a small corpus one must do, or much of its own
# language would be strange.
FAMILIAR_WEIGHT, SMALL_FAMILIAR_WEIGHT, SMALL_CORPUS = 1.9, 0.9, 1000
GAIN_CAP = 10.0  # past this, a longer body is no more of a body
LONE_GAIN_CAP = 100.0  # without centroids, the gain is the whole score
LONE_SHARPNESS = 3.0
NOISE_PRIOR = -0.7  # for each feature of a token, against its being body
WORDLESS_PRIOR = 0.12  # offsets most of that, so that it takes a long run of numbers to be filler
# Set, not fitted: most corpora hold too few disguises to measure their log-odds.
DISGUISE_ODDS = 1.5
STRANGE_MARGIN = 1.0
LOWEST_THRESHOLD = 0.55  # the discount for a strange language leaves a score just above 0.5


@dataclass(frozen=True)
class Tuning:
    """How closely to fit. The defaults suit a model that will see traffic like its corpus."""

    cost: float = 1.0  # of a training message on the wrong side of its margin
    leaning: bool = True  # whether a feature moves more freely when it leans to one label
    bias: float | None = None  # where wholly unknown words lie between the margins; else fitted
    group_rates: Mapping[str, float] | None = None  # how freely each group moves; else 1
    emission_rate: float = 1.0  # how freely the HMM moves
    noise_is_filler: bool = False  # words never seen, and runs of numbers
    written_familiarity: float = 1.0  # what a model-written template counts towards a familiar word
    strange: float = -4.5  # log-odds added when few of a message's words are familiar
    harmless: float = 0.0  # and when it offers no risky link, half of it if a number to call
    lure_cost: float | None = None  # of judging only the words around a risky link; else never
    more_chat: bool = True  # whether written chat teaches the HMM filler, beside the corpus's own
    evolve: bool = True
    second_look: bool = True


CLOSE_FIT = Tuning()


def train_default(
    examples: Examples, recipe: "Recipe", progress: Progress, tuning: Tuning = CLOSE_FIT
) -> Model:
    counts = template_counts(examples)
    if min(counts.values()) < FEWEST_TEMPLATES:
        raise InputError(
            f"training needs at least {FEWEST_TEMPLATES} distinct messages of each label; "
            f"found {counts['ham_templates']} ham and {counts['spam_templates']} spam"
        )
    margins, gains = _out_of_fold(examples, recipe, progress, tuning)
    spam, weights = examples.spam, examples.weights

    progress("evolving the centroids", 0.6)
    genes = blending.linear_seed(margins, gains, spam, weights)
    if recipe.method != "hmm" and tuning.evolve:
        genes = blending.evolved(genes, margins, gains, spam, weights, recipe.seed)
    blended = margins @ genes[:-2] + gains * genes[-2]
    slope, bias = calibration.logistic_fit(blended[:, None], spam, weights)
    slope = max(slope, 1e-6)

    progress("fitting on all messages", 0.7)
    centroid, emissions, bodies, _ = _fit(examples, examples.everything, recipe, tuning)
    second, odds = None, slope * blended + bias
    if recipe.method == "combined" and tuning.second_look:
        progress("taking a second look", 0.8)
        second, odds = second_look.fit(examples, bodies, odds, FOLDS, recipe.seed + 1)

    scores = calibration.probability(odds + DISGUISE_ODDS * examples.disguised)
    threshold = max(
        LOWEST_THRESHOLD,
        calibration.budget_threshold(scores[~spam], weights[~spam], recipe.max_fpr),
    )
    if recipe.method != "hmm":
        # Words never seen, as in a strange language, must not be enough to hold a message.
        strange = bias + slope * genes[-2] * GAIN_CAP + STRANGE_MARGIN
        threshold = max(threshold, float(calibration.probability(strange)))

    stretches = (slope * genes[:-2]).astype(np.float32)[slot_groups()]
    gain_scale = slope * genes[-2] * (recipe.method != "de")
    familiarity = weights * np.where(examples.real, 1, tuning.written_familiarity)
    familiar_from = SMALL_FAMILIAR_WEIGHT if weights.sum() < SMALL_CORPUS else FAMILIAR_WEIGHT
    fitted = Weights(
        # Alone, the HMM takes ham for filler, so gaps would join all of a text's spam-like words.
        kernel=PLAIN_KERNEL if recipe.method == "hmm" else BODY_KERNEL,
        centroid=centroid * stretches,
        emissions=emissions,
        familiar=examples.rows.counts(examples.everything, familiarity) >= familiar_from,
        bias=bias,
        gain_scale=gain_scale,
        gain_cap=_gain_cap(recipe),
        switch_cost=fitting.SWITCH_COST,
        disguise=DISGUISE_ODDS,
        strange=tuning.strange,
        harmless=tuning.harmless,
        second=second,
        lure_cost=tuning.lure_cost,
    )
    held = scores >= threshold
    header = {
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
    progress("setting the threshold", 1.0)
    return fitted.to_model(header)


def template_counts(examples: Examples) -> dict[str, int]:
    return {
        "ham_templates": len(np.unique(examples.families[~examples.spam & examples.real])),
        "spam_templates": len(np.unique(examples.families[examples.spam & examples.real])),
    }


def _gain_cap(recipe: "Recipe") -> float:
    return LONE_GAIN_CAP if recipe.method == "hmm" else GAIN_CAP


def _out_of_fold(
    examples: Examples, recipe: "Recipe", progress: Progress, tuning: Tuning
) -> tuple[Values, Values]:
    done = iter(np.linspace(0, 0.6, FOLDS, endpoint=False).tolist())

    def evidence(seen: fitting.Indices, unseen: fitting.Indices) -> Values:
        progress("cross-validating", next(done))
        centroid, _, bodies, gains = _fit(examples, seen, recipe, tuning)
        margins = bodies.group_margins(unseen, centroid, slot_groups())
        return np.column_stack([margins, gains[unseen]])

    found = out_of_fold(examples.families, FOLDS, recipe.seed + 1, evidence)
    return found[:, :-1], np.minimum(found[:, -1], _gain_cap(recipe)) * (recipe.method != "de")


def _fit(
    examples: Examples, chosen: fitting.Indices, recipe: "Recipe", tuning: Tuning
) -> tuple[Table, Table, Rows, Values]:
    rates = fitting.feature_rates(examples, chosen, tuning.group_rates)
    centroid, emissions = np.zeros_like(rates), fitting.untrained_emissions()
    if recipe.method != "de":
        # With no centroids to judge the body, the HMM itself must tell spam from all ham.
        alone = recipe.method == "hmm"
        filler, start = (~examples.spam, emissions * 0) if alone else (examples.chat, emissions)
        paced = rates * np.float32(tuning.emission_rate)
        if tuning.noise_is_filler and not alone:
            start = fitting.untrained_emissions(NOISE_PRIOR)
            # Business is so full of numbers that training would let any run of them pass for it.
            start[fitting.wordless_slots()], paced[fitting.wordless_slots()] = WORDLESS_PRIOR, 0
        more = written_chat() if tuning.more_chat and not alone else None
        emissions = fitting.fit_emissions(examples, chosen, paced, recipe.seed, filler, start, more)
        if alone:
            # Sharper, and with a longer body, so that even weak evidence gives a gain to rank by.
            emissions = LONE_SHARPNESS * emissions + 4 * fitting.untrained_emissions()
    bodies, gains = examples.rows.bodies(emissions, fitting.SWITCH_COST)
    if recipe.method != "hmm":
        if tuning.leaning:
            rates *= fitting.leaning(*fitting.label_counts(examples, chosen))
        costs = examples.weights * tuning.cost
        offsets = None if tuning.bias is None else np.full(len(examples), tuning.bias)
        centroid = fitting.fit_centroid(
            bodies, examples, chosen, rates, recipe.seed, costs, offsets
        )
    return centroid, emissions, bodies, gains
