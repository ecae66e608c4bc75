"""Put workers through a long, seeded run of faults on three real brokers, and check the outputs."""

import argparse
import statistics
import time
from collections import Counter
from functools import partial

from faults.campaign import PROTOCOLS, running_campaign, together
from faults.measures import ENDINGS, backlog_memory, recovery_seconds
from faults.testbed import Testbed

RECOVERY_LIMITS = {("classic", "sigkill"): 20, ("classic", "clean_stop"): 5}
MEMORY_LIMIT = 300e6
BACKLOG_SECONDS = 1800


def main():
    parser = argparse.ArgumentParser(
        prog="scripts/faults",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("--seed", type=int, default=1, help="fixes the faults and their order")
    parser.add_argument("--faults", type=int, default=200, help="least number of faults")
    parser.add_argument("--messages", type=int, default=10**7, help="least number of messages")
    parser.add_argument("--rate", type=int, default=12_000, help="most messages a second")
    parser.add_argument("--timings", type=int, default=3, help="repeats of each timed recovery")
    options = parser.parse_args()
    problems = list(run(options))
    print("FAILED: " + "; ".join(problems) if problems else "PASSED")
    return 1 if problems else 0


def run(options):
    """Print the figures, and yield each broken promise."""
    with (
        Testbed(stock_timeouts=True) as testbed,
        running_campaign(testbed, options.seed, options.rate / len(PROTOCOLS)) as campaign,
    ):
        pipelines = campaign.pipelines
        share = -(-options.messages // len(pipelines))
        timed_faults = options.timings * len(ENDINGS) * len(pipelines)
        while len(campaign.struck) + timed_faults < options.faults:
            campaign.storm(long=True)
        timed = partial(recovery_seconds, campaign, repeats=options.timings, seed=options.seed)
        timings = together([partial(timed, pipeline) for pipeline in pipelines])
        yield from _report_recovery(dict(zip(PROTOCOLS, timings, strict=True)))
        _report_faults(campaign, options.seed)
        print(f"  {sum(each.feeder.sent for each in pipelines):,} messages were sent meanwhile")
        audits = campaign.audit(at_least=share)
        for pipeline in pipelines:
            yield from _report_outputs(pipeline, audits[pipeline.protocol])
        samples = backlog_memory(pipelines[0].settings, BACKLOG_SECONDS)
        yield from _report_memory(samples, pipelines[0].feeder.sent)


def _report_recovery(timings):
    for protocol, endings in timings.items():
        for name, seconds in filter(lambda pair: pair[1], endings.items()):
            middle, worst = statistics.median(seconds), max(seconds)
            print(f"recovery, {protocol}, {name}: median {middle:.1f} s, worst {worst:.1f} s")
            if worst > RECOVERY_LIMITS.get((protocol, name), worst):
                yield f"recovery from {name} took {worst:.1f} s"


def _report_faults(campaign, seed):
    minutes = (time.monotonic() - campaign.started) / 60
    flowing = sum(was_flowing for _, was_flowing in campaign.struck)
    print(f"seed {seed}: {len(campaign.struck)} faults in {minutes:.0f} minutes")
    print(f"  {flowing} struck while traffic flowed, the rest during another's outage")
    _print_counts(Counter(name for name, _ in campaign.struck))


def _report_outputs(pipeline, audit):
    print(f"{pipeline.protocol}: {audit.inputs:,} messages: {audit.summary()}")
    _print_counts(audit.kinds)
    print(f"  largest worker: {pipeline.peak_bytes / 1e6:.0f} MB")
    print(f"  workers that exited and were started again: {pipeline.exits.total()}")
    _print_counts(pipeline.exits)
    if audit.violations:
        yield f"{pipeline.protocol}: {audit.summary()}"
    if pipeline.peak_bytes > MEMORY_LIMIT:
        yield f"a worker took {pipeline.peak_bytes / 1e6:.0f} MB"
    for crash in pipeline.crashes:
        yield f"a worker crashed: {crash}"


def _report_memory(samples, backlog):
    ends = [len(samples) * n // 4 for n in range(5)]
    peaks = [max(samples[a:b], default=0) / 1e6 for a, b in zip(ends, ends[1:], strict=False)]
    print(f"behind a backlog of {backlog:,}, peak MB in each quarter:", *map(round, peaks))
    if max(samples) > MEMORY_LIMIT:
        yield f"a backlog took {max(peaks):.0f} MB"


def _print_counts(counts):
    for name, count in counts.most_common():
        print(f"  {count:>11,}  {name}", flush=True)
