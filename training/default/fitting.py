"""Fit the two tables: the linear seed of the centroids, and the HMM's emissions."""

import numpy as np
from numpy.typing import NDArray

from smsift.kernels.features import GROUPS, TABLE_SIZE, slot_groups
from smsift.training.default.examples import Examples
from smsift.training.default.weights import Table

Indices = NDArray[np.int64]

GROUP_RATES = {
    "words": 1.0,
    "pairs": 1.0,
    "characters": 0.5,
    "context": 1.0,
    "shapes": 0.5,
    "links": 1.0,
}
MARGIN_PASSES = 8
MARGIN_COST = 0.2
LURE_PASSES = 6
LURE_PACE = 0.02
LURE_BIAS = -5.0  # the log-odds of entering the lure state
LURE_CAP = 10.0


def feature_rates(examples: Examples, chosen: Indices, without: str | None = None) -> Table:
    """Say how freely each weight may move: a rare feature more than a common one."""
    total = examples.weights[chosen].sum() + 2
    rarity = np.log(total / (examples.rows.counts(chosen, examples.weights) + 1)) / np.log(total)
    by_group = np.array([GROUP_RATES[name] * (name != without) for name in GROUPS])
    rates: Table = (rarity**2 * by_group[slot_groups()]).astype(np.float32)
    rates[0] = 0
    return rates


def fit_centroid(
    examples: Examples,
    chosen: Indices,
    rates: Table,
    seed: int,
    costs: NDArray[np.float64] | None = None,
    offsets: NDArray[np.float64] | None = None,
) -> Table:
    """Fit a linear rule with margins at -1 and 1, on top of what `offsets` already gives."""
    random = np.random.default_rng(seed)
    costs = examples.weights * MARGIN_COST if costs is None else costs
    offsets = np.zeros(len(examples)) if offsets is None else offsets
    norms = examples.rows.squared_norms(chosen, rates)
    spam, duals = examples.spam.view(np.uint8), np.zeros(len(examples))
    table = np.zeros(TABLE_SIZE, np.float32)
    for _ in range(MARGIN_PASSES):
        order = random.permutation(chosen)
        examples.rows.fit_margin(order, spam, costs, norms, offsets, rates, duals, table)
    return table


def fit_emissions(
    examples: Examples, chosen: Indices, rates: Table, seed: int, start: Table | None = None
) -> Table:
    """Fit the emissions' log-odds by decoding each message and correcting its lure."""
    random = np.random.default_rng(seed)
    spam = examples.spam.view(np.uint8)
    table = np.zeros(TABLE_SIZE, np.float32) if start is None else start.copy()
    for done in range(LURE_PASSES):
        pace = LURE_PACE * (1 - done / LURE_PASSES)
        order = random.permutation(chosen)
        examples.rows.fit_lures(order, spam, examples.weights, rates, table, LURE_BIAS, pace)
    return table
