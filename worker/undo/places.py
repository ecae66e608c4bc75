"""The records that `--at` names."""

import re

from smsift.errors import InputError
from smsift.kafka.reading import Spans


class Places:
    def __init__(self, arguments: list[str]) -> None:
        self._ranges: dict[int, list[range]] = {}
        for argument in ",".join(arguments).split(",") if arguments else ():
            match = re.fullmatch(r"(\d{1,9}):(\d{1,18})(?:-(\d{1,18}))?", argument.strip())
            offsets = match and range(int(match[2]), int(match[3] or match[2]) + 1)
            if not match or not offsets:
                raise InputError("--at takes PARTITION:OFFSET or PARTITION:FIRST-LAST, as in 2:417")
            self._ranges.setdefault(int(match[1]), []).append(offsets)

    def include(self, partition: int, offset: int) -> bool:
        return not self._ranges or any(offset in each for each in self._ranges.get(partition, ()))

    def narrow(self, stored: Spans, topic: str) -> Spans:
        """Cut what `topic` holds down to the named stretch of each partition."""
        spans = {}
        for partition, ranges in self._ranges.items():
            held = stored.get(partition, range(0))
            parts = [range(max(r.start, held.start), min(r.stop, held.stop)) for r in ranges]
            for named, part in zip(ranges, parts, strict=True):
                if not part:
                    raise InputError(f"--at: {topic} holds nothing at {partition}:{named.start}")
            spans[partition] = range(min(p.start for p in parts), max(p.stop for p in parts))
        return spans
