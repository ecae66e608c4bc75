"""The worker with a large policy, beside one that has none and reads no sender."""

import tempfile
from functools import partial
from pathlib import Path

import msgspec

from benchmarks import rig
from benchmarks.harness import Row, interleave, speedup
from benchmarks.records import POLICY_ENTRIES
from benchmarks.worker import PARTITIONS, backlog_of, backlog_records, drain

ROUNDS = 21  # One round's noise is larger than the cost that it measures.


def run(quick: bool) -> list[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        rig.broker() as brokers,
        backlog_of(brokers, PARTITIONS, backlog_records(quick)) as backlog,
    ):
        policy = ["--policy", str(_write_policy(Path(folder))), "--sender-field", "from"]
        contenders = {
            "policy": partial(drain, backlog, lambda each: rig.worker_command(each, *policy)),
            "none": partial(drain, backlog, rig.worker_command),
        }
        samples = interleave(contenders, 1 if quick else ROUNDS)
    ours, theirs = ([each.cpu for each in found] for found in samples.values())
    work = f"worker, policy of {POLICY_ENTRIES:,} entries"
    return [speedup(work, "no policy", ours, theirs, goal=0.9)]


def _write_policy(folder: Path) -> Path:
    each = range(POLICY_ENTRIES // 4)
    lists = {
        "senders": [f"sender{number}" for number in each],
        "domains": [f"blocked{number}.example" for number in each],
        "phones": [f"+4470{number:08}" for number in each],
        "phrases": [f"your offer w{number}x" for number in each],
    }
    lines = [f"{name} = {msgspec.json.encode(values).decode()}" for name, values in lists.items()]
    path = folder / "policy.toml"
    path.write_text("\n".join(["[[block]]", 'id = "listed"', *lines]), encoding="utf-8")
    return path
