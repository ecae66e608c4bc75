"""Time contenders in turns, and turn their samples into ratios.

A group is a module of this package with `run(quick: bool) -> list[Row]`:

    times = race({"smsift": score_all, "fastText": predict_all}, repeats=7)
    return [speedup("text to score", "fastText", times["smsift"], times["fastText"], goal=10)]
"""

import gc
import resource
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

Sample = TypeVar("Sample")


@dataclass(frozen=True, kw_only=True)
class Row:
    """One line of the report. `samples` holds one ratio, or one figure in `unit`, a round."""

    work: str
    samples: Sequence[float]
    beside: str = ""
    unit: str = "x"
    goal: float | None = None
    at_most: bool = False  # The goal is a ceiling, as for a latency, rather than a floor.
    ours: str = ""  # The absolute figures behind a ratio, with their units.
    theirs: str = ""
    note: str = ""

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def reached(self) -> bool | None:
        if self.goal is None:
            return None
        return self.median <= self.goal if self.at_most else self.median >= self.goal


def interleave(
    contenders: Mapping[str, Callable[[], Sample]], repeats: int
) -> dict[str, list[Sample]]:
    """Collect what each contender returns, in rounds, so that a noisy spell hits them all."""
    names = list(contenders)
    samples: dict[str, list[Sample]] = {name: [] for name in names}
    for round_number in range(repeats):
        first = round_number % len(names)
        for name in names[first:] + names[:first]:
            gc.collect()
            samples[name].append(contenders[name]())
    return samples


def cpu_seconds() -> float:
    """Read the CPU time of this process and of the children that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(work: Callable[[], object], clock: Callable[[], float] = cpu_seconds) -> float:
    start = clock()
    work()
    return clock() - start


def race(
    contenders: Mapping[str, Callable[[], object]],
    repeats: int,
    clock: Callable[[], float] = cpu_seconds,
    warm_up: bool = True,
) -> dict[str, list[float]]:
    """Return each contender's seconds in every round."""
    if warm_up:
        for work in contenders.values():
            work()
    return interleave(
        {name: partial(timed, work, clock) for name, work in contenders.items()}, repeats
    )


def speedup(
    work: str,
    beside: str,
    ours: Sequence[float],
    theirs: Sequence[float],
    *,
    goal: float | None = None,
    count: int = 1,
    note: str = "",
) -> Row:
    """Say how many times as fast we are, from seconds for `count` messages, round by round."""
    return Row(
        work=work,
        beside=beside,
        samples=[their / our for our, their in zip(ours, theirs, strict=True)],
        goal=goal,
        ours=_typical(ours, count),
        theirs=_typical(theirs, count),
        note=note,
    )


def cost(work: str, beside: str, ours: Sequence[float], theirs: Sequence[float], **how: Any) -> Row:
    """Say how many times as long we take, with the options of `speedup`. The goal is a ceiling."""
    row = speedup(work, beside, ours, theirs, **how)
    return replace(row, samples=[1 / ratio for ratio in row.samples], at_most=True)


def figure(number: float) -> str:
    """Write three significant digits, without an exponent."""
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds * 1e9)} ns"


def _typical(seconds: Sequence[float], count: int) -> str:
    each = duration(statistics.median(seconds) / count)
    return each if count == 1 else f"{each} a message"
