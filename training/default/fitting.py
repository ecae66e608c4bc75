"""Fit the two tables: the linear seed of the centroids, and the HMM's emissions."""

from collections.abc import Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from smsift.kernels.features import GROUPS, TABLE_SIZE, feature_rows, slot_groups
from smsift.training.default.examples import Examples
from smsift.training.default.weights import Table
from smsift.training.descent import Rows

Indices = NDArray[np.int64]

MARGIN_PASSES = 6
BIAS_RATE = 0.1
SWITCH_COST = 3.0  # log-odds, to enter or to leave the body within a message
STATE_PASSES = 2
STATE_PACE = 0.1
CHAT_WEIGHT, MORE_FILLER_WEIGHT = 2.0, 8.0
BODY_PRIOR = 0.03  # for each feature, so that words never seen belong to the body
# One token of each shape.
WORDLESS = [
    *("1" * digits for digits in (*range(1, 11), 15)),
    *("a2" * pairs for pairs in (2, 4, 7)),
    *("+11111111111", "1.11", "1,111", "1/1/11", "1:11", "1-1", "*1111", "$", "🎁"),
]


def feature_rates(
    examples: Examples, chosen: Indices, group_rates: Mapping[str, float] | None = None
) -> Table:
    """Say how freely each weight may move: a rare feature more than a common one."""
    total = examples.weights[chosen].sum() + 2
    rarity = np.log(total / (examples.rows.counts(chosen, examples.weights) + 1)) / np.log(total)
    by_group = np.array([(group_rates or {}).get(name, 1.0) for name in GROUPS])
    rates: Table = (rarity**2 * by_group[slot_groups()]).astype(np.float32)
    rates[0] = 0
    return rates


def label_counts(examples: Examples, chosen: Indices) -> tuple[Table, Table]:
    """Count the spam templates that have each feature, and the ham templates."""
    spam = examples.rows.counts(chosen, examples.weights * examples.spam)
    ham = examples.rows.counts(chosen, examples.weights * ~examples.spam)
    return spam, ham


def naive_odds(spam: Table, ham: Table, smoothing: float) -> Table:
    """Give each feature's log-odds of spam, as naive Bayes would."""
    ratio = (spam + smoothing) / (ham + smoothing)
    return np.asarray(np.log(ratio * ((ham.sum() + 1) / (spam.sum() + 1))), np.float32)


def leaning(spam: Table, ham: Table) -> Table:
    """Say how far each feature leans to either label."""
    return np.asarray(0.3 + np.abs(naive_odds(spam, ham, 1)), np.float32)


def fit_centroid(
    bodies: Rows,
    examples: Examples,
    chosen: Indices,
    rates: Table,
    seed: int,
    costs: NDArray[np.float64],
    offsets: NDArray[np.float64] | None = None,
) -> Table:
    """Fit a linear rule with margins at -1 and 1, on top of `offsets` or else with a free bias."""
    random = np.random.default_rng(seed)
    bias, bias_rate = 0.0, BIAS_RATE if offsets is None else 0.0
    offsets = np.zeros(len(examples)) if offsets is None else offsets
    norms = bodies.squared_norms(chosen, rates)
    spam, duals = examples.spam.view(np.uint8), np.zeros(len(examples))
    table = np.zeros(TABLE_SIZE, np.float32)
    for _ in range(MARGIN_PASSES):
        order = random.permutation(chosen)
        bias = bodies.fit_margin(
            order, spam, costs, norms, offsets, rates, duals, table, bias, bias_rate
        )
    return table


def untrained_emissions(prior: float = BODY_PRIOR) -> Table:
    """Emissions under which, by default, the body is the whole message."""
    table = np.full(TABLE_SIZE, prior, np.float32)
    table[0] = 0
    return table


@cache
def wordless_slots() -> Indices:
    """Give the features of a number, reference or symbol that owe nothing to the words near it."""
    rows, starts, _ = feature_rows(f"{one} ; {two}" for one in WORDLESS for two in WORDLESS)
    slots = np.unique(rows[starts[:-1] + 1]).astype(np.int64)
    own = [GROUPS.index(name) for name in ("words", "pairs", "characters")]
    return slots[np.isin(slot_groups()[slots], own)]


def fit_emissions(
    examples: Examples,
    chosen: Indices,
    rates: Table,
    seed: int,
    filler: NDArray[np.bool_],
    start: Table,
    more_filler: Rows | None = None,
) -> Table:
    """Fit each word's log-odds of being body, not filler.

    At first a word takes its message's label. After each pass, Viterbi relabels: the words that
    it leaves out of a message's body, such as a greeting, no longer count as body. `more_filler`
    goes first in each pass, so that the examples have the last word.
    """
    random = np.random.default_rng(seed)
    table = start.copy()
    # A link anywhere changes every word's context feature, the filler's too.
    rates = rates * (slot_groups() != GROUPS.index("context"))
    paces = STATE_PACE * examples.weights * np.where(examples.chat, CHAT_WEIGHT, 1)
    rows, in_body = examples.rows, (~filler).view(np.uint8)
    for done in range(STATE_PASSES):
        if done:
            rows = examples.rows.bodies(table, SWITCH_COST, filler.view(np.uint8))[0]
        if more_filler:
            _fit_filler(more_filler, rates, table)
        rows.fit_states(random.permutation(chosen), in_body, paces, rates, table)
    return table


def _fit_filler(rows: Rows, rates: Table, table: Table) -> None:
    paces = np.full(len(rows), STATE_PACE * MORE_FILLER_WEIGHT)
    rows.fit_states(np.arange(len(rows)), np.zeros(len(rows), np.uint8), paces, rates, table)
