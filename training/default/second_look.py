"""Fit the second look: what spelling and layout add, where the first look is in doubt."""

import numpy as np

from smsift.kernels.details import DETAIL_SLOTS, detail_rows
from smsift.kernels.features import TABLE_SIZE
from smsift.training.default import fitting
from smsift.training.default.calibration import Values, logistic_fit
from smsift.training.default.examples import Examples
from smsift.training.default.fitting import Indices
from smsift.training.default.weights import SecondLook, Table, quantised
from smsift.training.descent import Rows
from smsift.training.splits import template_folds

# Log-odds on a message's own side: surer ham gets no second look, and surer examples teach none.
DOUBT, STUDIED = 2.0, 9.0
FEWEST_EXAMPLES, MOST_EXAMPLES = 500, 30_000  # past the most, both bounds narrow
HEAD_START = 0.08  # the margin that one log-odds of the first look is worth
COST = 1.5


def fit(
    examples: Examples, bodies: Rows, odds: Values, folds: int, seed: int
) -> tuple[SecondLook | None, Values]:
    """Give a second look, unless it has too little to learn from, and out-of-fold log-odds."""
    starts, ends = bodies.within(examples.rows)
    certainty = np.where(ends > starts, np.where(examples.spam, odds, -odds), np.inf)
    studied = float(np.sort(certainty)[MOST_EXAMPLES:].min(initial=STUDIED))
    chosen, floor = np.flatnonzero(certainty < studied), -min(DOUBT, studied)
    if len(chosen) < FEWEST_EXAMPLES or floor >= 0:
        return None, odds
    rows, firsts = detail_rows((examples.texts[i] for i in chosen), starts[chosen], ends[chosen])
    doubted = examples.take(chosen, Rows(rows, firsts[:-1], firsts[1:]))

    offsets = HEAD_START * odds[chosen]
    margins, fold_of = offsets.copy(), template_folds(doubted.families, folds, seed)
    for fold in range(folds):
        unseen = np.flatnonzero(fold_of == fold)
        table, _, scaled = _fit(doubted, np.flatnonzero(fold_of != fold), offsets, seed)
        margins[unseen] += scaled.group_margins(unseen, table, np.zeros(TABLE_SIZE, np.uint8))[:, 0]
    slope, bias = logistic_fit(margins[:, None], doubted.spam, doubted.weights)
    if slope <= 0:
        return None, odds
    better = odds.copy()
    better[chosen] = np.where(odds[chosen] > floor, slope * margins + bias, odds[chosen])

    table, rates, _ = _fit(doubted, doubted.everything, offsets, seed)
    (weights, step), (squares, square_step) = quantised(table), quantised(rates)
    details = np.column_stack([weights, squares])[:DETAIL_SLOTS].astype(np.int16)
    scale = slope * step / np.sqrt(square_step)
    return SecondLook(details, floor, slope * HEAD_START, bias, scale), better


def _fit(
    examples: Examples, chosen: Indices, offsets: Values, seed: int
) -> tuple[Table, Table, Rows]:
    rates = np.sqrt(fitting.feature_rates(examples, chosen)) * fitting.leaning(examples, chosen)
    rows, costs = examples.rows.of_unit_length(rates), COST * examples.weights
    return fitting.fit_centroid(rows, examples, chosen, rates, seed, costs, offsets), rates, rows
