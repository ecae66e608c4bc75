"""Undo the choice of what was labelled: a review sheet has far more hard cases than the traffic."""

import numpy as np

from smsift.training.adaptation.learner import Learner
from smsift.training.default.calibration import Values, logistic_fit

FEWEST_UNLABELLED = 100
BANDS = 5
RAREST, COMMONEST = 0.05, 4.0


def commonness(learner: Learner, later_leads: Values) -> Values:
    """Say how much commoner the like of each passing label is in the traffic than among them.

    A first sheet is chosen by the root's leads, and later ones by leads more like `later_leads`.
    """
    examples, traffic = learner.examples, learner.unlabelled
    result = np.ones(len(examples))
    if traffic.sum() < FEWEST_UNLABELLED:
        return result
    labelled = examples.real & (learner.leads < 0)
    both = labelled | traffic
    bands = np.hstack([_bands(each[both], each[labelled]) for each in (learner.leads, later_leads)])
    effects = logistic_fit(bands, traffic[both], examples.weights[both])[:-1]
    odds = np.exp(bands[labelled[both]] @ effects)
    result[labelled] = np.clip(odds / odds.mean(), RAREST, COMMONEST)
    return result


def _bands(leads: Values, labelled: Values) -> Values:
    """Mark each lead's band, of which all have as many labels. The lowest goes unmarked."""
    edges = np.quantile(labelled, np.arange(1, BANDS) / BANDS)
    return np.eye(BANDS)[np.searchsorted(edges, leads), 1:]
