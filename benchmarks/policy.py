"""The worker with a large policy, beside one that has none and reads no sender."""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import msgspec

from benchmarks import messages, rig
from benchmarks.harness import Row, speedup
from benchmarks.records import POLICY_ENTRIES, varied_policy
from benchmarks.worker import PARTITIONS, Backlog, Command, backlog_of, backlog_records, draining

ROUNDS = 10
# A machine's speed drifts by more than a policy costs, so the two workers take short turns.
TURN_SECONDS = 0.3


def run(quick: bool) -> list[Row]:
    policies = {"numbered": _numbered_policy(), "varied": varied_policy(messages.english(2000))}
    rows = []
    with (
        tempfile.TemporaryDirectory() as folder,
        rig.broker() as brokers,
        backlog_of(brokers, PARTITIONS, backlog_records(quick)) as backlog,
    ):
        path = Path(folder, "policy.toml")
        options = ["--policy", str(path), "--sender-field", "from"]
        commands = [lambda each: rig.worker_command(each, *options), rig.worker_command]
        for name, policy in policies.items():
            path.write_text(policy, encoding="utf-8")
            orders = [1] if quick else [1, -1] * (ROUNDS // 2)
            costs = [_cpu_in_turns(backlog, commands[::order])[::order] for order in orders]
            work = f"worker, policy of {POLICY_ENTRIES:,} {name} entries"
            rows.append(speedup(work, "no policy", *zip(*costs, strict=True), goal=0.9))
    return rows


def _cpu_in_turns(backlog: Backlog, commands: list[Command]) -> list[float]:
    """Give each worker's CPU time a message. Only one runs at a time."""
    with ExitStack() as stack:
        workers = []
        for command in commands:
            workers.append(stack.enter_context(draining(backlog, command)))
            workers[-1].process.pause()
        while not any(worker.finished for worker in workers):
            for worker in workers:
                worker.process.resume()
                until = time.monotonic() + TURN_SECONDS
                while time.monotonic() < until:
                    worker.follow()
                worker.process.pause()
    return [worker.sample().cpu for worker in workers]


def _numbered_policy() -> str:
    each = range(POLICY_ENTRIES // 4)
    lists = {
        "senders": [f"sender{number}" for number in each],
        "domains": [f"blocked{number}.example" for number in each],
        "phones": [f"+4470{number:08}" for number in each],
        "phrases": [f"your offer w{number}x" for number in each],
    }
    lines = [f"{name} = {msgspec.json.encode(values).decode()}" for name, values in lists.items()]
    return "\n".join(["[[block]]", 'id = "listed"', *lines])
