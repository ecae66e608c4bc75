"""Prometheus metrics. Records are counted a transaction at a time, once it has committed."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec
import numpy as np
import prometheus_client
from numpy.typing import NDArray
from prometheus_client import CollectorRegistry, Histogram, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from smsift.worker.health import Health
from smsift.worker.hotswap import ModelSource
from smsift.worker.judge import DEAD, Judge, Rulings

SCORE_BOUNDS = np.array([0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0])
SECONDS_BOUNDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


@dataclass
class Counts:
    """What became of the records of one transaction."""

    verdicts: Counter[tuple[str, bool]] = field(default_factory=Counter)
    causes: Counter[str] = field(default_factory=Counter)
    scores: list[NDArray[np.float64]] = field(default_factory=list)

    def add(self, rulings: Rulings, diverted: dict[int, str]) -> None:
        """`diverted` names the records that turned out dead after they were judged."""
        self.verdicts.update(rulings.tally)
        self.scores.append(rulings.scores)
        for index, cause in rulings.causes.items():
            if rulings.routes[index] == DEAD:
                self.causes[cause] += 1
        for index, cause in diverted.items():
            ruled = msgspec.json.decode(rulings.headers[index])
            self.verdicts[ruled["verdict"], bool(ruled.get("shadow"))] -= 1
            self.verdicts["dead", False] += 1
            self.causes[cause] += 1


class Metrics(Collector):
    def __init__(self, health: Health) -> None:
        prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]
        self.models: ModelSource | None = None
        self.judge: Judge | None = None
        self.lag: dict[int, int] = {}
        self.commits = self.aborts = 0
        self.verdicts = Counter(
            {(name, shadow): 0 for name in ("ham", "spam", "dead") for shadow in (False, True)}
        )
        self.causes: Counter[str] = Counter()
        self._health = health
        self._scores_within = np.zeros(len(SCORE_BOUNDS), np.int64)
        self._score_sum = 0.0
        self.registry = CollectorRegistry()
        self.batch_seconds = self._timer("batch", "Time to judge and queue one batch.")
        self.commit_seconds = self._timer("commit", "Time to commit outputs and offsets.")
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def committed(self, counts: Counts) -> None:
        self.commits += 1
        self.verdicts.update(counts.verdicts)
        self.causes.update(counts.causes)
        # Sorting puts the unscored, which are NaN, past the last bound.
        scores = np.concatenate(counts.scores)
        scores.sort()
        within = scores.searchsorted(SCORE_BOUNDS, side="right")
        self._scores_within = self._scores_within + within
        self._score_sum += float(scores[: within[-1]].sum())

    def collect(self) -> Iterator[Metric]:
        """Runs on a scrape's thread, so it copies each table before reading it."""
        yield from self._record_metrics()
        yield CounterMetricFamily("smsift_commits", "Commits.", self.commits)
        yield CounterMetricFamily("smsift_aborts", "Work undone, to be redone.", self.aborts)
        lag = GaugeMetricFamily("smsift_lag_messages", "Records waiting.", labels=["partition"])
        for partition, count in sorted(self.lag.items()):
            lag.add_metric([str(partition)], count)
        yield lag
        yield GaugeMetricFamily("smsift_assigned_partitions", "Input partitions.", len(self.lag))
        ready = self._health.why_not_ready() is None
        yield GaugeMetricFamily("smsift_ready", "1 while /readyz passes.", int(ready))
        if self.models is not None:
            yield from _model_metrics(self.models)
        if self.judge is not None:
            refused = self.judge.refused_policies
            yield CounterMetricFamily("smsift_policies_refused", "Bad policy files.", refused)

    def _record_metrics(self) -> Iterator[Metric]:
        messages = CounterMetricFamily(
            "smsift_messages", "Records committed.", labels=["verdict", "shadow"]
        )
        for (verdict, shadow), count in dict(self.verdicts).items():
            messages.add_metric([verdict, str(shadow).lower()], count)
        yield messages
        dead = CounterMetricFamily("smsift_dead_letters", "Dead letters.", labels=["cause"])
        for cause, count in dict(self.causes).items():
            dead.add_metric([cause], count)
        yield dead
        within = self._scores_within.tolist()
        buckets = [*zip(map(str, SCORE_BOUNDS), within, strict=True), ("+Inf", within[-1])]
        yield HistogramMetricFamily("smsift_score", "Spam scores.", buckets, self._score_sum)

    def _timer(self, name: str, description: str) -> Histogram:
        name = f"smsift_{name}_seconds"
        return Histogram(name, description, buckets=SECONDS_BOUNDS, registry=self.registry)


def _model_metrics(models: ModelSource) -> Iterator[Metric]:
    info = GaugeMetricFamily("smsift_model_info", "The active model.", labels=["model"])
    info.add_metric([models.current.id], 1)
    yield info
    age = time.time() - models.activated_at
    yield GaugeMetricFamily("smsift_model_age_seconds", "Time since it became active.", age)
    yield CounterMetricFamily("smsift_models_refused", "Models that failed checks.", models.refused)
