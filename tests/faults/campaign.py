"""Run both group protocols side by side on one cluster, through storms of overlapping faults.

The seed fixes the faults, their order and their lengths. Scheduling decides the rest.
"""

import random
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing.pool import ThreadPool

from support.kafka import wait_until
from support.offsets import wait_until_consumed, wait_until_decided

from faults import injections
from faults.checker import audit
from faults.pipeline import RECOVERY_SECONDS, Pipeline

PROTOCOLS = ("classic", "consumer")
LULL_SECONDS = 15


class Campaign:
    def __init__(self, pipelines, seed):
        self.pipelines = pipelines
        self.chance = random.Random(seed)
        self.started = time.monotonic()
        # Each fault's name, and whether traffic was flowing when it struck.
        self.struck = []

    def storm(self, long=False):
        """Inject every fault, then wait until all traffic flows again."""
        lanes = [(injections.BROKER_FAULTS, self.pipelines)]
        lanes += [(injections.NETWORK_FAULTS, self.pipelines)]
        for pipeline in self.pipelines:
            lanes += [(injections.WORKER_FAULTS, [pipeline]), (injections.TOPIC_FAULTS, [pipeline])]
        together([partial(self._run_lane, *lane, long, self.chance.random()) for lane in lanes])
        together([pipeline.settle for pipeline in self.pipelines])

    def audit(self, at_least=0):
        """Stop the input, let the workers finish and stop, and check each pipeline's outputs."""
        together([partial(_drain, each, at_least) for each in self.pipelines])
        return {
            each.protocol: audit(each.settings, each.feeder.sent, each.feeder.epoch_ms)
            for each in self.pipelines
        }

    def note(self, name, pipeline):
        self.struck.append((name, pipeline.flowing()))
        print(f"{time.monotonic() - self.started:6.0f} s  {pipeline.protocol}: {name}", flush=True)

    def _run_lane(self, faults, pipelines, long, seed):
        chance = random.Random(seed)
        counts = [injections.REPEATS.get(fault, 1) if long else 1 for fault in faults]
        for fault in chance.sample(faults, sum(counts), counts=counts):
            pipeline = chance.choice(pipelines)
            # Spread a short list over the storm, and strike when there is something to hit.
            time.sleep(chance.uniform(0, (200 if long else 20) / sum(counts) ** 1.4))
            with suppress(TimeoutError):
                wait_until(pipeline.flowing, LULL_SECONDS)
            self.note(fault.__name__, pipeline)
            fault(pipeline, random.Random(chance.random()))


@contextmanager
def running_campaign(testbed, seed, rate):
    """Start two workers for each protocol, with `rate` records a second for each pair."""
    with ExitStack() as stack:
        pipelines = [stack.enter_context(Pipeline(testbed, each, rate)) for each in PROTOCOLS]
        for pipeline in pipelines * 2:
            pipeline.start_worker()
        try:
            together([pipeline.settle for pipeline in pipelines])
            yield Campaign(pipelines, seed)
        except Exception:
            for pipeline in pipelines:
                print(pipeline.protocol, pipeline.downstream.newest, dict(pipeline.exits))
                print(*(each.output[-3000:] for each in pipeline.workers.values()), sep="\n")
            raise


def together(jobs):
    # Unlike an executor, this pool does not wait for its jobs after Ctrl-C.
    with ThreadPool(len(jobs)) as pool:
        return pool.map(lambda job: job(), jobs, chunksize=1)


def _drain(pipeline, at_least):
    pipeline.feeder.finish(at_least)
    wait_until_consumed(pipeline.settings, RECOVERY_SECONDS)
    for name in list(pipeline.workers):
        pipeline.retire(name).stop()
    wait_until_decided(pipeline.settings)
