"""Turn out-of-fold margins into probabilities and a threshold."""

import math

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
Labels = NDArray[np.bool_]

NEWTON_STEPS = 30
RIDGE = 0.01
# With no false positive among 3 / rate hams, the rate is below `rate` with 95% confidence.
RULE_OF_THREE = 3


def probability(odds: Values) -> Values:
    return 0.5 + 0.5 * np.tanh(odds / 2)


def log_odds(chance: Values | float) -> Values:
    chance = np.clip(chance, 1e-15, 1 - 1e-15)
    return np.asarray(np.log(chance / (1 - chance)))


def logistic_fit(columns: Values, spam: Labels, weights: Values) -> Values:
    """Fit one coefficient a column, and last the intercept."""
    design = np.column_stack([columns, np.ones(len(columns))])
    # Platt's targets keep the fit finite when the classes separate.
    spams, hams = weights[spam].sum(), weights[~spam].sum()
    targets = np.where(spam, (spams + 1) / (spams + 2), 1 / (hams + 2))
    fit = np.zeros(design.shape[1])
    for _ in range(NEWTON_STEPS):
        chance = probability(design @ fit)
        slope = design.T @ (weights * (chance - targets)) + RIDGE * fit
        curve = (design.T * (weights * chance * (1 - chance))) @ design + RIDGE * np.eye(len(fit))
        step = np.linalg.solve(curve, slope)
        fit -= step
        if np.abs(step).max() < 1e-8:
            break
    return fit


def budget_threshold(ham_scores: Values, weights: Values, max_fpr: float) -> float:
    """Give the lowest threshold that holds at most `max_fpr` of this ham."""
    order = np.argsort(-ham_scores)
    over = np.searchsorted(np.cumsum(weights[order]), max_fpr * weights.sum(), side="right")
    first_spared = float(ham_scores[order[min(over, len(order) - 1)]])
    return min(math.nextafter(first_spared, 2), 1.0)


def best_accuracy_threshold(scores: Values, spam: Labels, weights: Values) -> float:
    """Of the thresholds that make the fewest mistakes, or nearly, give the nearest to even odds.

    Scores are calibrated, so only a gain beyond chance is a reason to go further.
    """
    candidates = np.arange(2, 99) / 100
    mistakes = np.array([weights[(scores >= each) != spam].sum() for each in candidates])
    good = candidates[mistakes <= mistakes.min() + math.sqrt(mistakes.min()) / 2]
    return float(good[np.abs(good - 0.5).argmin()])


def budget_warnings(count: int, max_fpr: float, what: str = "distinct ham messages") -> list[str]:
    needed = math.ceil(RULE_OF_THREE / max_fpr)
    if count >= needed:
        return []
    return [
        f"{count:,} {what} are too few to vouch for a false-positive rate "
        f"of {max_fpr:.2%}; that takes {needed:,}"
    ]
