"""Correct single wordings, through the word pairs and links that only they have."""

import numpy as np

from smsift.kernels.features import GROUPS, slot_groups
from smsift.training.adaptation.learner import Learner
from smsift.training.adaptation.limits import WrittenHam
from smsift.training.default import fitting
from smsift.training.default.fitting import Indices
from smsift.training.default.weights import Table

MARGIN = 2.0  # how far past the threshold, in log-odds, a label pushes its message
COST = 10.0
OVERSHOOT = 1.2  # so that a variant which shares most of a reported wording is corrected too
OTHER_FEATURE_RATE = 0.003  # so that twins can still be told apart
REFITS = 4
HAM_HELD = 0.002  # share of the labelled ham that may be newly held, out of fold


def change(learner: Learner) -> Table:
    """Give the correction, weakened if it spills over onto labelled or written ham."""
    examples, leads = learner.examples, learner.leads
    ham, written = learner.passing_ham, WrittenHam(learner)
    rises = learner.out_of_fold(_correction) if ham.any() else np.zeros(len(ham))
    # One message is forgiven, so that a single wrong label cannot undo every correction.
    allowed = HAM_HELD * examples.weights[ham].sum() + 1
    for share in np.linspace(1, 0, 21):
        risen = leads + share * rises
        if examples.weights[ham & (risen >= 0)].sum() <= allowed and written.spared(risen):
            break
    table = np.float32(share) * _correction(learner, examples.everything)
    # A short report has few features to move, and one fit may leave it short of the threshold.
    for _ in range(REFITS if share == 1 else 0):
        moved = learner.moved(table)
        if not (examples.real & moved.wrong).any():
            break
        table += _correction(moved, examples.everything)
    return table


def _correction(learner: Learner, chosen: Indices) -> Table:
    examples, wrong = learner.examples, learner.wrong
    # Traffic that the general change has come to hold is no longer taken for ham.
    chosen = chosen[~(learner.unlabelled & wrong)[chosen]]
    # The more ham has a feature, the less a report may move it. Slots collide, so none is barred.
    ham = examples.rows.counts(chosen, examples.weights * ~examples.spam)
    own = np.isin(slot_groups(), [GROUPS.index("pairs"), GROUPS.index("links")])
    rates = fitting.feature_rates(examples, chosen) * np.where(own, 1, OTHER_FEATURE_RATE)
    rates = (rates / np.maximum(ham, 1)).astype(np.float32)
    leads = learner.leads * np.where(wrong & examples.real, OVERSHOOT, 1)
    table = learner.fit(chosen, rates, leads, MARGIN, COST)
    # Thousands of corrections fill the pairs' slots, and by collision would raise every text.
    pairs = slot_groups() == GROUPS.index("pairs")
    table[pairs] -= rates[pairs] * (table[pairs].sum() / rates[pairs].sum())
    return table
