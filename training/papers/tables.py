"""The papers' published tables, with our figures beside them, as Markdown."""

from collections.abc import Iterable, Sequence

from smsift.training.corpus import Corpus
from smsift.training.papers.reproduction import FOLD_COUNTS, Experiments, Method, Outcome

# Accuracy, and the precision, recall and F1 of spam.
PUBLISHED_HMM = (0.959, 0.892, 0.816, 0.852)
PUBLISHED_CNN = (0.979, 0.988, 0.858, 0.922)
# Accuracy, false-positive rate and false-negative rate, by the number of folds.
PUBLISHED_CENTROIDS: dict[Method, dict[int, tuple[float, ...]]] = {
    "de/rand/1": {3: (0.9641, 0.0116, 0.1925), 2: (0.9648, 0.0128, 0.1801)},
    "jde/rand/1": {3: (0.9660, 0.0122, 0.1742), 2: (0.9652, 0.0120, 0.1814)},
    "jde/best/1": {3: (0.9667, 0.0116, 0.1738), 2: (0.9671, 0.0107, 0.1756)},
    "k-means": {3: (0.8600, 0.0682, 0.6024), 2: (0.8290, 0.0991, 0.6350)},
}
EVOLUTION_MARGIN = 0.01
# The collection has 5,574 messages; a widespread copy has merged two pairs of its ham.
UCI_HAM, UCI_SPAM = (4825, 4827), 747


def is_uci(corpus: Corpus) -> bool:
    spam = int(corpus.spam.sum())
    return spam == UCI_SPAM and len(corpus) - spam in UCI_HAM


def hmm_table(experiments: Experiments) -> str:
    ours = experiments.hmm()
    measured = [each.mean() for each in (ours.accuracy, ours.precision, ours.recall, ours.f1)]
    return _table(
        "Xia and Chen (2020): hidden Markov model, 66/34 split",
        ["method", "accuracy", "spam precision", "spam recall", "spam F1", "target"],
        [
            ["HMM, ours", *_figures(measured, 3), _judged(ours, PUBLISHED_HMM[0])],
            ["HMM, published", *_figures(PUBLISHED_HMM, 3), ""],
            ["CNN, the best that it cites", *_figures(PUBLISHED_CNN, 3), ""],
        ],
    )


def centroid_table(experiments: Experiments) -> str:
    rows = []
    for folds in FOLD_COUNTS:
        for method, by_folds in PUBLISHED_CENTROIDS.items():
            ours = experiments.centroids(method, folds)
            target = by_folds[folds][0] - EVOLUTION_MARGIN
            rows.append(
                [
                    method.replace("de/", "DE/"),
                    str(folds),
                    " / ".join(_figures(by_folds[folds], 4)),
                    _rates(ours),
                    "none: the baseline" if method == "k-means" else _judged(ours, target),
                ]
            )
    rows.append(["holds a number", "", "", _rates(experiments.number_rule()), "none: one feature"])
    return _table(
        "Hameed (2021): centroids; accuracy / false-positive rate / false-negative rate",
        ["method", "folds", "published", "ours", "target"],
        rows,
    )


def _rates(ours: Outcome) -> str:
    rates = (ours.accuracy, ours.false_positive_rate, 1 - ours.recall)
    return " / ".join(_figures([rate.mean() for rate in rates], 4))


def _judged(ours: Outcome, target: float) -> str:
    if ours.accuracy.mean() >= target:
        return f"{target:.4f} reached; worst run {ours.accuracy.min():.4f}"
    held, missed = ours.held.sum(), ours.missed.sum()
    return f"{target:.4f} missed, mostly by {'holding ham' if held > missed else 'passing spam'}"


def _figures(values: Iterable[float], digits: int) -> list[str]:
    return [f"{value:.{digits}f}" for value in values]


def _table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    padded = (" | ".join(map(str.ljust, line, widths)) for line in lines)
    return f"{title}\n\n" + "".join(f"| {line} |\n" for line in padded)
