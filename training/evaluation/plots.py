"""The report's two plots, as inline SVG that the page's style sheet colours."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from smsift.training.default.calibration import log_odds
from smsift.training.evaluation.rates import rate, share_held
from smsift.training.evaluation.trials import Trial

WIDTH, HEIGHT = 480, 360
LEFT, RIGHT, TOP, BOTTOM = 68, 460, 34, 312
CALIBRATION_BINS = 10
EXTREME = 1e-4  # The trade-off shows thresholds and error rates down to this.


class Axis(NamedTuple):
    """The first and last ticks are the ends; a value beyond them is drawn at the edge."""

    title: str
    ticks: dict[float, str]
    stretch: Callable[[float], float] = float

    def fraction(self, value: float) -> float:
        low, high = min(self.ticks), max(self.ticks)
        start, end, at = map(self.stretch, (low, high, min(max(value, low), high)))
        return (at - start) / (end - start)


class Plot:
    def __init__(self, across: Axis, up: Axis) -> None:
        self._across, self._up = across, up
        self._marks: list[str] = []
        for value, name in across.ticks.items():
            self.line([value, value], [0, 1], "grid")
            self._text(self._x(value), BOTTOM + 18, name, "middle")
        for value, name in up.ticks.items():
            self.line([0, 1], [value, value], "grid")
            self._text(LEFT - 8, self._y(value) + 4, name, "end")
        self._text((LEFT + RIGHT) / 2, HEIGHT - 8, across.title, "middle")
        self._marks.append('<g transform="rotate(-90)">')
        self._text(-(TOP + BOTTOM) / 2, 12, up.title, "middle")
        self._marks.append("</g>")

    def line(self, xs: Sequence[float], ys: Sequence[float], style: str) -> None:
        points = " ".join(f"{self._x(x):.1f},{self._y(y):.1f}" for x, y in zip(xs, ys, strict=True))
        self._marks.append(f'<polyline class="{style}" points="{points}"/>')

    def dot(self, x: float, y: float, tip: str) -> None:
        centre = f'cx="{self._x(x):.1f}" cy="{self._y(y):.1f}"'
        self._marks.append(f'<circle {centre} r="4"><title>{tip}</title></circle>')

    def legend(self, names: dict[str, str]) -> None:
        for place, (style, name) in enumerate(names.items()):
            x = LEFT + 130 * place
            self._marks.append(f'<polyline class="{style}" points="{x},14 {x + 22},14"/>')
            self._text(x + 28, 18, name, "start")

    def svg(self, description: str) -> str:
        frame = f'viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{description}"'
        return f"<svg {frame}>{''.join(self._marks)}</svg>"

    def _x(self, value: float) -> float:
        return LEFT + (RIGHT - LEFT) * self._across.fraction(value)

    def _y(self, value: float) -> float:
        return BOTTOM + (TOP - BOTTOM) * self._up.fraction(value)

    def _text(self, x: float, y: float, words: str, anchor: str) -> None:
        self._marks.append(f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{words}</text>')


def trade_off(trial: Trial) -> str:
    scores, spam = trial.scores, trial.corpus.spam
    stops = (EXTREME, 0.01, 0.1, 0.5, 0.9, 0.99, 1 - EXTREME)
    shares = {EXTREME: "≤0.01%", 0.001: "0.1%", 0.01: "1%", 0.1: "10%", 1.0: "100%"}
    plot = Plot(
        Axis("threshold", {stop: f"{stop:g}" for stop in stops}, lambda at: float(log_odds(at))),
        Axis("error rate", shares, math.log),
    )
    thresholds = 1 / (1 + np.exp(np.linspace(-log_odds(EXTREME), log_odds(EXTREME), 400)))
    if (~spam).any():
        plot.line(thresholds.tolist(), share_held(scores[~spam], thresholds).tolist(), "ham")
    if spam.any():
        plot.line(thresholds.tolist(), (1 - share_held(scores[spam], thresholds)).tolist(), "spam")
    for threshold in trial.thresholds:
        plot.line([threshold, threshold], [0, 1], "guide")
    plot.legend({"ham": "ham held", "spam": "spam missed", "guide": "threshold in use"})
    return plot.svg("Ham held and spam missed at each threshold")


def calibration(trial: Trial) -> str:
    stops = np.linspace(0, 1, 6).tolist()
    plot = Plot(
        Axis("mean score", {stop: f"{stop:.1f}" for stop in stops}),
        Axis("share that is spam", {stop: f"{stop:.0%}" for stop in stops}),
    )
    plot.line([0, 1], [0, 1], "guide")
    bins = np.minimum((trial.scores * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    for number in np.unique(bins):
        rows = bins == number
        score = float(trial.scores[rows].mean())
        spam = rate(trial.corpus.spam[rows], trial.keys[rows])
        plot.line([score, score], [spam.low, spam.high], "interval")
        plot.dot(score, spam.hits / spam.total, f"{spam.hits:,} spam of {spam.total:,} messages")
    plot.legend({"interval": "95% interval", "guide": "perfect calibration"})
    return plot.svg("The share of spam among messages of each score")
