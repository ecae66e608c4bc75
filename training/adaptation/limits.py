"""How much harm a change may do, judged by each example's lead out of fold."""

import numpy as np

from smsift.training.adaptation.learner import Learner
from smsift.training.default.calibration import Values

# Corrections alone say nothing of ordinary ham. With fewer labels of it, no change is vouched for.
FEWEST_PASSING_HAM = 20
# Ham newly held may pass the budget where twice as much is freed, given labels enough to tell.
LOOSEST_RATE, FEWEST_TO_LOOSEN = 0.003, 100
# The highest ten scores of ham, or fewer, show how far the highest of all will reach.
TAIL_COUNT, TAIL_SHARE = 10, 0.15
ERRORS = 1.6  # standard errors, or the best of many changes would be one that its labels flatter
WRITTEN_HELD, WRITTEN_MISSED = 0.002, 0.015  # shares of the written ham and spam
# The root may have trained on that ham. Others like it score higher, and about so many are held.
UNSEEN_HELD = 0.02


class WrittenHam:
    """Stands for the senders and languages that no label speaks of."""

    def __init__(self, learner: Learner) -> None:
        # Gateways disagree about marketing.
        self._rows = ~learner.examples.real & np.isin(learner.categories, ["code", "notice"])
        leads = learner.leads[self._rows]
        self._line = np.quantile(leads, 1 - UNSEEN_HELD) if len(leads) else 0
        self._allowed = np.sum(leads > self._line) + WRITTEN_HELD * len(leads)

    def spared(self, leads: Values) -> bool:
        return bool(np.sum(leads[self._rows] > self._line) <= self._allowed)


class Limits:
    """Those of a general change."""

    def __init__(self, learner: Learner, max_fpr: float) -> None:
        examples = learner.examples
        self._max_fpr, self._weights = max_fpr, examples.weights
        self._passing_ham = learner.passing_ham
        self._held_ham = examples.real & ~examples.spam & learner.wrong
        self._passing_weights = examples.weights[self._passing_ham]
        self._written_ham = WrittenHam(learner)
        self._written_spam = ~examples.real & examples.spam

    @property
    def have_enough_ham(self) -> bool:
        return bool(self._passing_weights.sum() >= FEWEST_PASSING_HAM)

    def allow(self, leads: Values, commonness: Values) -> bool:
        ham, weights = self._passing_ham, self._passing_weights
        freed = self._weights[self._held_ham & (leads < 0)].sum()
        loose = min(LOOSEST_RATE, freed / 2 / weights.sum()) * (weights.sum() >= FEWEST_TO_LOOSEN)
        return bool(
            self._written_ham.spared(leads)
            and np.sum(leads[self._written_spam] < 0) <= WRITTEN_MISSED * self._written_spam.sum()
            and reach(leads[ham], weights, commonness[ham], max(self._max_fpr, loose)) < 0
        )


def reach(leads: Values, weights: Values, commonness: Values, rate: float) -> float:
    """Estimate the lead that only `rate` of such ham exceeds, erring on the high side.

    A few dozen labels cannot show so small a rate, but their near misses can: past the last
    share that they do show, the tail is taken to fall off exponentially.
    """
    order = np.argsort(-leads)
    counts, shares = np.cumsum(weights[order]), np.cumsum((weights * commonness)[order])
    shares /= shares[-1]
    enough = (counts >= min(TAIL_COUNT, TAIL_SHARE * counts[-1])) & (shares >= rate)
    last = int(enough.argmax())
    tail, edge = order[: last + 1], leads[order[last]]
    spread = np.average(leads[tail] - edge, weights=weights[tail] * commonness[tail])
    spreads = np.log(shares[last] / rate)
    error = np.sqrt((1 + spreads**2) / counts[last])
    return float(edge + spread * (spreads + ERRORS * error))
