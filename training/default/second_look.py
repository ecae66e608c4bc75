"""Fit the second look: what spelling and layout add, where the first look is in doubt."""

import numpy as np

from smsift.kernels.details import DETAIL_SLOTS, detail_rows
from smsift.training.default import fitting
from smsift.training.default.calibration import Values, logistic_fit
from smsift.training.default.examples import Examples
from smsift.training.default.fitting import Indices
from smsift.training.default.weights import SecondLook, Table, quantised
from smsift.training.descent import Rows
from smsift.training.splits import out_of_fold

# Log-odds on a message's own side: surer ham gets no second look, and surer examples teach none.
DOUBT, STUDIED = 2.0, 9.0
FEWEST_EXAMPLES, MOST_EXAMPLES = 500, 30_000  # past the most, both bounds narrow
HEAD_START = 0.04  # the margin that one log-odds of the first look is worth
COST = 1.5
SMOOTHING = 0.03  # templates added to each count
COUNT_SCALE = 0.1  # brings the counts' margins near the SVM's, so that one ridge suits them all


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

    def opinions(seen: Indices, unseen: Indices) -> Values:
        tables, _, scaled = _fit(doubted, seen, offsets, seed)
        return np.column_stack([scaled.margins(unseen, table) for table in tables])

    margins = out_of_fold(doubted.families, folds, seed, opinions)
    margins[:, 0] += offsets
    *trust, bias = logistic_fit(margins, doubted.spam, doubted.weights)
    if trust[0] <= 0:
        return None, odds
    better = odds.copy()
    better[chosen] = np.where(odds[chosen] > floor, margins @ trust + bias, odds[chosen])

    tables, rates, _ = _fit(doubted, doubted.everything, offsets, seed)
    blend = np.asarray(trust @ tables, np.float32)
    (weights, step), (squares, square_step) = quantised(blend), quantised(rates)
    details = np.column_stack([weights, squares])[:DETAIL_SLOTS].astype(np.int16)
    scale = step / np.sqrt(square_step)
    return SecondLook(details, floor, trust[0] * HEAD_START, bias, scale), better


def _fit(
    examples: Examples, chosen: Indices, offsets: Values, seed: int
) -> tuple[Table, Table, Rows]:
    """Give several tables of weights, the SVM's first, with the rates and the rows they suit.

    An SVM learns nothing from a message that it already has right, so it cannot tell a detail
    that one label never has from a common one. Counts can, and as each is a linear rule too, the
    kernel reads their blend as one table.
    """
    spam, ham = fitting.label_counts(examples, chosen)
    rates, seen = fitting.leaning(spam, ham), spam + ham > 0
    rates[0] = seen[0] = 0
    rows, costs = examples.rows.of_unit_length(rates), COST * examples.weights
    svm = fitting.fit_centroid(rows, examples, chosen, rates, seed, costs, offsets)
    counted = [fitting.naive_odds(spam, ham, SMOOTHING), ham == 0, spam == 0, np.ones_like(svm)]
    # A detail never seen weighs nothing: a new sender's wording must not be held for being new.
    tables = np.array([svm, *(COUNT_SCALE * each * seen for each in counted)], np.float32)
    return tables, rates, rows
