"""A summary in words and cells, for the terminal and the page alike."""

from typing import NamedTuple

from smsift.training.evaluation.rates import Rate
from smsift.training.evaluation.summary import Summary

RATE_NAMES = {
    "false_positive_rate": "ham held",
    "recall": "spam caught",
    "precision": "precision",
    "accuracy": "accuracy",
    "accuracy_at_best_threshold": "accuracy, best threshold",
}
RATE_HEADINGS = ["share", "95% interval", "messages", "templates"]


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str]]
    figures: range  # The columns that align to the right.


def headline(summary: Summary) -> str:
    trial, everything = summary.trial, summary.rates["accuracy"]
    thresholds = ", ".join(f"{threshold:.4g}" for threshold in trial.thresholds)
    return (
        f"{trial.subject}: {everything.total:,} messages in {everything.templates:,} templates, "
        f"threshold{'s' * (len(trial.thresholds) > 1)} {thresholds}"
    )


def figure_tables(summary: Summary) -> list[Table]:
    rows = [[RATE_NAMES[name], *_cells(rate)] for name, rate in summary.rates.items() if rate.total]
    if summary.roc_auc is not None:
        rows.append(["ROC AUC", f"{summary.roc_auc:.4f}", "", "", ""])
    tables = [Table("Overall", ["", *RATE_HEADINGS], rows, range(1, 5))]
    if summary.categories:
        rows = [
            [name or "(none)", "ham held" if label == "ham" else "spam caught", *_cells(held)]
            for name, label, held in summary.categories
        ]
        tables.append(Table("By category", ["category", "", *RATE_HEADINGS], rows, range(2, 6)))
    return tables


def mistake_tables(summary: Summary) -> list[Table]:
    tables = []
    for label, title in (("ham", "Worst ham held"), ("spam", "Worst spam missed")):
        rows = [
            [f"{each.score:.4f}", f"{each.copies:,}", each.category, each.text]
            for each in summary.mistakes or ()
            if each.label == label
        ]
        if rows:
            tables.append(Table(title, ["score", "copies", "category", "text"], rows, range(2)))
    return tables


def _cells(rate: Rate) -> list[str]:
    return [
        f"{rate.value:.2%}",
        f"{rate.low:.2%} to {rate.high:.2%}",
        f"{rate.hits:,} of {rate.total:,}",
        f"{rate.templates:,}",
    ]
