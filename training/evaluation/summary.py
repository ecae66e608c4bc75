"""The figures of a trial."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from smsift.errors import InputError
from smsift.training.evaluation.rates import Rate, rate, roc_auc
from smsift.training.evaluation.trials import Trial

MAX_CATEGORIES = 200


class Category(NamedTuple):
    name: str
    label: str
    held: Rate


class Mistake(NamedTuple):
    label: str
    score: float
    copies: int
    category: str
    text: str


@dataclass(frozen=True)
class Summary:
    trial: Trial
    rates: dict[str, Rate]
    roc_auc: float | None
    categories: list[Category]
    mistakes: list[Mistake] | None

    def as_json(self) -> dict[str, Any]:
        held, caught = self.rates["false_positive_rate"], self.rates["recall"]
        figures: dict[str, Any] = {
            "model": self.trial.model,
            "thresholds": self.trial.thresholds,
            "messages": len(self.trial.corpus),
            "templates": self.rates["accuracy"].templates,
            "ham": held.total,
            "spam": caught.total,
            "ham_held": held.hits,
            "spam_missed": caught.total - caught.hits,
            **{name: each.value for name, each in self.rates.items()},
            "roc_auc": self.roc_auc,
            "intervals": {name: [each.low, each.high] for name, each in self.rates.items()},
            "categories": [_category_as_json(category) for category in self.categories],
            "warnings": self.trial.warnings,
        }
        if self.mistakes is not None:
            figures["mistakes"] = [mistake._asdict() for mistake in self.mistakes]
        return figures


def summarise(trial: Trial, mistakes: int = 0) -> Summary:
    spam, held, keys = trial.corpus.spam, trial.held, trial.keys
    rates = {
        "false_positive_rate": rate(held[~spam], keys[~spam]),
        "recall": rate(held[spam], keys[spam]),
        "precision": rate(spam[held], keys[held]),
        "accuracy": rate(held == spam, keys),
    }
    if trial.held_at_best is not None:
        rates["accuracy_at_best_threshold"] = rate(trial.held_at_best == spam, keys)
    worst = _worst(trial, "ham", mistakes) + _worst(trial, "spam", mistakes) if mistakes else None
    return Summary(trial, rates, roc_auc(trial.scores, spam), _categories(trial), worst)


def _categories(trial: Trial) -> list[Category]:
    names = sorted(set(trial.corpus.categories))
    if names == [""]:
        return []
    if len(names) > MAX_CATEGORIES:
        raise InputError(f"the category column has over {MAX_CATEGORIES} values; rename or drop it")
    number_of = {name: number for number, name in enumerate(names)}
    numbers = np.fromiter(map(number_of.__getitem__, trial.corpus.categories), np.int16)
    return [
        Category(name, label, rate(trial.held[rows], trial.keys[rows]))
        for label, labelled in (("ham", ~trial.corpus.spam), ("spam", trial.corpus.spam))
        for name, number in number_of.items()
        if (rows := labelled & (numbers == number)).any()
    ]


def _worst(trial: Trial, label: str, limit: int) -> list[Mistake]:
    """List the most confident mistakes on one label, a line for each template."""
    corpus, is_spam = trial.corpus, label == "spam"
    wrong = np.flatnonzero((corpus.spam == is_spam) & (trial.held != is_spam))
    wrong = wrong[np.argsort(trial.scores[wrong] * (1 if is_spam else -1), kind="stable")]
    _, firsts, copies = np.unique(trial.keys[wrong], return_index=True, return_counts=True)
    chosen = np.argsort(firsts)[:limit]
    return [
        Mistake(label, float(trial.scores[row]), count, corpus.categories[row], corpus.texts[row])
        for row, count in zip(wrong[firsts[chosen]].tolist(), copies[chosen].tolist(), strict=True)
    ]


def _category_as_json(category: Category) -> dict[str, Any]:
    held = category.held
    return {
        "category": category.name,
        "label": category.label,
        "messages": held.total,
        "templates": held.templates,
        "held": held.hits,
        "rate": held.value,
        "interval": [held.low, held.high],
    }
