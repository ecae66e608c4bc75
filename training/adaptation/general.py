"""Learn the traffic through every feature, with as much caution as its unseen ham calls for."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from smsift.training.adaptation.learner import Learner
from smsift.training.adaptation.limits import Limits
from smsift.training.adaptation.selection import commonness
from smsift.training.default import fitting
from smsift.training.default.fitting import Indices
from smsift.training.default.pipeline import FAMILIAR_WEIGHT
from smsift.training.default.weights import Table

# How far past the threshold, in log-odds, a label pushes its message. The less the root knows of
# the traffic, the wider it takes to outweigh the root's own opinions. Wider still, few labels could
# not vouch for the result.
MARGINS = (3.0, 9.0)
SHARES = (1.0, 0.75, 0.5, 0.25)
CAUTIONS = np.linspace(0, 6, 61) ** 2  # log-odds taken from all that reads like the traffic
CAUTION_EXAMPLES = 10_000
GAIN_KEPT = 0.9  # the rest is spent on more caution
FAMILIAR_SHARE = 0.003  # of the labels; rare words would fill the table, and excuse every language


class Dose(NamedTuple):
    gain: float  # in the price of the labels' mistakes
    margin: float
    share: float
    caution: float


def learn(learner: Learner, max_fpr: float) -> tuple[Learner, float]:
    """Give the learner after a change that does well out of fold, and the change's margin."""
    limits = Limits(learner, max_fpr)
    if not limits.have_enough_ham:
        return learner, 0.0
    reader = _reading_the_labels(learner)
    doses = list(_allowed_doses(learner, reader, limits))
    if not doses:
        return learner, 0.0
    best = max(doses, key=lambda dose: dose.gain)
    # Where the classes lie well apart, the last few spam are not worth the risk to unseen ham.
    alike = [dose for dose in doses if (dose.margin, dose.share) == (best.margin, best.share)]
    caution = max(dose.caution for dose in alike if dose.gain >= GAIN_KEPT * best.gain)
    everything = learner.examples.everything
    change = np.float32(best.share) * _lesson(reader, everything, best.margin)
    change += np.float32(caution) * _caution(reader, everything)
    return reader.moved(change), best.share * best.margin


def _allowed_doses(learner: Learner, reader: Learner, limits: Limits) -> Iterator[Dose]:
    """Leave out those that gain far less than an earlier one, as to check the limits is slow."""
    caution_rises = reader.out_of_fold(_caution)
    costs, spam = learner.costs * learner.examples.real, learner.examples.spam
    before, most = costs @ learner.wrong, 0.0
    for margin in MARGINS:
        lesson_rises = reader.out_of_fold(partial(_lesson, margin=margin))
        common = commonness(learner, reader.leads + lesson_rises)
        for share, caution in itertools.product(SHARES, CAUTIONS.tolist()):
            leads = reader.leads + share * lesson_rises + caution * caution_rises
            gain = before - costs @ ((leads >= 0) != spam)
            if gain > GAIN_KEPT * most and limits.allow(leads, common):
                most = max(most, gain)
                yield Dose(gain, margin, share, caution)


def _reading_the_labels(learner: Learner) -> Learner:
    """Teach the HMM the labelled texts, and make their common words familiar."""
    examples, weights = learner.examples, learner.weights
    # Without the anchors, which are nearly all body and would make the HMM forget chat.
    labelled = np.flatnonzero(examples.real)
    # Numbers and shapes stay as they are, or a run of numbers would pass for body and hide a lure.
    rates = fitting.feature_rates(examples, examples.everything, {"shapes": 0})
    rates[fitting.wordless_slots()] = 0
    emissions = fitting.fit_emissions(
        examples, labelled, rates, learner.seed, examples.chat, weights.emissions
    )
    counts = examples.rows.counts(labelled, examples.weights)
    familiar = weights.familiar | (counts >= max(FAMILIAR_WEIGHT, FAMILIAR_SHARE * len(labelled)))
    return replace(learner, weights=replace(weights, emissions=emissions, familiar=familiar))


def _lesson(learner: Learner, chosen: Indices, margin: float) -> Table:
    chosen = chosen[~learner.unlabelled[chosen]]
    rates = fitting.feature_rates(learner.examples, chosen)
    return learner.fit(chosen, rates, learner.leads, margin)


def _caution(learner: Learner, chosen: Indices) -> Table:
    """Lower the labelled traffic by about one. A higher threshold would lower everything."""
    examples, chosen = learner.examples, chosen[~learner.unlabelled[chosen]]
    real = examples.real[chosen]
    sample = np.concatenate([chosen[real][:: 1 + real.sum() // CAUTION_EXAMPLES], chosen[~real]])
    all_ham = replace(learner, examples=replace(examples, spam=examples.spam & ~examples.real))
    # Links look alike in every language, so lowering them would excuse lures everywhere.
    rates = (fitting.feature_rates(examples, sample, {"links": 0}) > 0).astype(np.float32)
    return all_ham.fit(sample, rates, np.zeros(len(examples)), 1, cost=0.1)
