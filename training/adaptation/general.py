"""Learn the traffic through every feature, with as much caution as its unseen ham calls for."""

import itertools
from dataclasses import replace

import numpy as np

from smsift.training.adaptation.learner import Learner
from smsift.training.default import fitting
from smsift.training.default.calibration import RULE_OF_THREE, Values
from smsift.training.default.fitting import Indices
from smsift.training.default.pipeline import FAMILIAR_WEIGHT
from smsift.training.default.weights import Table

MARGIN = 3.0  # how far past the threshold, in log-odds, a label pushes its message
# Corrections alone say nothing of ordinary ham. With fewer labels of it, no change is vouched for.
FEWEST_PASSING_HAM = 20
SHARES = (1.0, 0.75, 0.5, 0.25)
CAUTIONS = np.linspace(0, 12, 49)  # log-odds taken from all that reads like the labelled traffic
CAUTION_EXAMPLES = 10_000
WRITTEN_HELD = 0.004  # share of the written ham that may be newly held
UNSEEN_GAP = 1.5  # log-odds: the root may have trained on that ham, and others like it score higher
FAMILIAR_SHARE = 0.003  # of the labels; rare words would fill the table, and excuse every language
# The highest ten scores of ham, or fewer, show how far the highest of all will reach.
TAIL_COUNT, TAIL_SHARE = 10, 0.15
# Ham newly held may pass the budget where labels are too few to tell, or twice as much is freed.
LOOSEST_RATE = 0.003


def learn(learner: Learner, max_fpr: float) -> tuple[Learner, float]:
    """Give the learner after the change that does best out of fold, and the change's share."""
    examples, was_held = learner.examples, learner.leads >= 0
    passing_ham = examples.real & ~examples.spam & ~was_held
    ham_weights = examples.weights[passing_ham]
    if ham_weights.sum() < FEWEST_PASSING_HAM:
        return learner, 0.0
    reader = _reading_the_labels(learner)
    lesson_rises, caution_rises = reader.out_of_fold(_lesson), reader.out_of_fold(_caution)

    # Gateways disagree about marketing.
    written_ham = ~examples.real & np.isin(learner.categories, ["code", "notice"])
    written_ham &= learner.leads < -UNSEEN_GAP
    held_ham = examples.real & ~examples.spam & was_held
    costs = learner.costs * examples.real
    best, fewest = (0.0, 0.0), costs[learner.wrong].sum()
    for share, amount in itertools.product(SHARES, CAUTIONS.tolist()):
        leads = reader.leads + share * lesson_rises + amount * caution_rises
        mistakes = costs[(leads >= 0) != examples.spam].sum()
        freed = examples.weights[held_ham & (leads < 0)].sum()
        rate = max(max_fpr, min(LOOSEST_RATE, (RULE_OF_THREE + freed / 2) / ham_weights.sum()))
        if (
            mistakes < fewest
            and np.mean(leads[written_ham] >= -UNSEEN_GAP) <= WRITTEN_HELD
            and _reach(leads[passing_ham], ham_weights, rate) < 0
        ):
            best, fewest = (share, amount), mistakes
    if not best[0]:
        return learner, 0.0
    change = np.float32(best[0]) * _lesson(reader, examples.everything)
    change += np.float32(best[1]) * _caution(reader, examples.everything)
    return reader.moved(change), best[0]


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


def _lesson(learner: Learner, chosen: Indices) -> Table:
    chosen = chosen[~learner.unlabelled[chosen]]
    rates = fitting.feature_rates(learner.examples, chosen)
    return learner.fit(chosen, rates, learner.leads, MARGIN)


def _caution(learner: Learner, chosen: Indices) -> Table:
    """Lower the labelled traffic by about one. A higher threshold would lower everything."""
    examples, chosen = learner.examples, chosen[~learner.unlabelled[chosen]]
    real = examples.real[chosen]
    sample = np.concatenate([chosen[real][:: 1 + real.sum() // CAUTION_EXAMPLES], chosen[~real]])
    all_ham = replace(learner, examples=replace(examples, spam=examples.spam & ~examples.real))
    rates = (fitting.feature_rates(examples, sample) > 0).astype(np.float32)
    return all_ham.fit(sample, rates, np.zeros(len(examples)), 1, cost=0.1)


def _reach(leads: Values, weights: Values, rate: float) -> float:
    """Estimate the lead that only `rate` of such ham exceeds.

    A few dozen labels cannot show so small a rate, but their near misses can: past the last
    share that they do show, the tail is taken to fall off exponentially.
    """
    shown = max(rate, min(TAIL_SHARE, TAIL_COUNT / weights.sum()))
    edge = float(np.quantile(leads, 1 - shown, weights=weights, method="inverted_cdf"))
    tail = leads >= edge
    spread = np.average(leads[tail] - edge, weights=weights[tail])
    return float(edge + spread * np.log(shown / rate))
