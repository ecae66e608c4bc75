"""Hold that every input came out once, where it belongs, unchanged and in order."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from support.kafka import stream_committed, verdict_of

from faults import traffic

ROUTES = ("ham", "spam", "dead")


@dataclass
class Audit:
    inputs: int
    kinds: Counter = field(default_factory=Counter)
    # What went wrong -> the numbers of the records that it happened to.
    violations: defaultdict = field(default_factory=lambda: defaultdict(list))

    def summary(self):
        found = [f"{len(each)} {name} (first: {each[0]})" for name, each in self.violations.items()]
        return "; ".join(found) or "none lost, doubled, changed, misrouted or out of order"


def audit(settings, inputs, epoch_ms):
    """Read the three outputs from their start, as `read_committed`."""
    result = Audit(inputs)
    seen = bytearray(inputs)
    for route in ROUTES:
        newest = {}
        for message in stream_committed(settings, getattr(settings.topics, route)):
            n = traffic.number_of(message)
            if n is None or n >= inputs:
                result.violations["never sent"].append((route, message.offset()))
                continue
            if seen[n]:
                result.violations["doubled"].append(n)
                continue
            seen[n] = 1
            # A key keeps to one partition, so order in a partition is order for each key too.
            if n < newest.get(message.partition(), 0):
                result.violations["out of order"].append(n)
            newest[message.partition()] = n
            sent = traffic.record(n)
            result.kinds[sent.kind] += 1
            if route != sent.route or message.partition() != n % traffic.PARTITIONS:
                result.violations["misrouted"].append(n)
            if not _unchanged(message, n, sent, route, epoch_ms):
                result.violations["changed"].append(n)
    if 0 in seen:
        result.violations["lost"] = [n for n, found in enumerate(seen) if not found]
    return result


def _unchanged(message, n, sent, route, epoch_ms):
    kept = [header for header in message.headers() if header[0] != "smsift"]
    if sent.kind == "unreadable header":
        expected = []
    else:
        expected = traffic.headers(n, [each for each in sent.extra_headers if each[0] != "smsift"])
    return (
        (message.key(), message.value(), kept) == (traffic.key(n), sent.value, expected)
        and message.timestamp()[1] == traffic.timestamp(n, epoch_ms)
        and len(message.headers()) == len(kept) + 1
        and verdict_of(message)["verdict"] == route
    )
