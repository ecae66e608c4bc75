"""Write measured rows as Markdown and JSON, with the machine and the peers' versions."""

import dataclasses
import json
import os
import platform
import re
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path

from benchmarks.harness import Row, figure

Results = Mapping[str, Sequence[Row]]

PACKAGES = (
    "confluent-kafka",
    "fasttext",
    "hmmlearn",
    "jieba",
    "msgspec",
    "nltk",
    "numpy",
    "quixstreams",
    "rjieba",
    "scikit-learn",
    "scipy",
)
COLUMNS = ("work", "beside", "smsift", "peer", "median", "range", "goal", "reached", "note")


def environment() -> dict[str, str]:
    found = {"machine": f"{_processor()}, {os.cpu_count()} cores, {platform.system()}"}
    found["Python"] = platform.python_version()
    for package in PACKAGES:
        try:
            found[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            continue
    return found


def footer() -> str:
    return "; ".join(f"{name} {version}" for name, version in environment().items()) + "\n"


def table(group: str, rows: Sequence[Row]) -> str:
    lines = [COLUMNS, ["---"] * len(COLUMNS), *map(_cells, rows)]
    return f"## {group}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def as_markdown(results: Results) -> str:
    return "\n".join([*(table(group, rows) for group, rows in results.items()), footer()])


def as_json(results: Results) -> str:
    groups = {group: [dataclasses.asdict(row) for row in rows] for group, rows in results.items()}
    return json.dumps({"environment": environment(), "groups": groups}, indent=1) + "\n"


def from_json(text: str) -> dict[str, list[Row]]:
    groups = json.loads(text)["groups"]
    return {group: [Row(**row) for row in rows] for group, rows in groups.items()}


def with_unit(number: float, unit: str) -> str:
    return figure(number) + (unit if unit in ("x", "%") else f" {unit}")


def goal_of(row: Row) -> str:
    if row.goal is None:
        return ""
    return f"{'≤' if row.at_most else '≥'} {with_unit(row.goal, row.unit)}"


def _cells(row: Row) -> list[str]:
    spread = f"{figure(min(row.samples))} to {figure(max(row.samples))}"
    return [
        row.work,
        row.beside,
        row.ours,
        row.theirs,
        with_unit(row.median, row.unit),
        spread if len(row.samples) > 1 else "",
        goal_of(row),
        {True: "yes", False: "**no**", None: ""}[row.reached],
        row.note,
    ]


def _processor() -> str:
    details = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    return name[1] if name else platform.machine()
