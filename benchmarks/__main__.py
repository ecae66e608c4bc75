"""Run the benchmarks and print each ratio with its spread and its goal."""

import argparse
import importlib
import sys
import traceback
from pathlib import Path

from benchmarks import chart, report
from benchmarks.harness import Row


def group_names() -> list[str]:
    # Read rather than imported, so that one group runs without the peers of another.
    modules = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    return [path.stem for path in modules if "\ndef run(quick" in path.read_text(encoding="utf-8")]


def save(directory: Path, results: dict[str, list[Row]]) -> None:
    """Write the reports. Groups that did not run keep the rows of their last run."""
    directory.mkdir(parents=True, exist_ok=True)
    stored = directory / "results.json"
    if stored.exists():
        results = report.from_json(stored.read_text(encoding="utf-8")) | results
    stored.write_text(report.as_json(results), encoding="utf-8")
    (directory / "results.md").write_text(report.as_markdown(results), encoding="utf-8")
    drawing = chart.as_svg(row for rows in results.values() for row in rows)
    (directory / "ratios.svg").write_text(drawing, encoding="utf-8")


def main() -> int:
    known = group_names()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of: {', '.join(known)}")
    parser.add_argument("--quick", action="store_true", help="small inputs and few rounds")
    parser.add_argument(
        "--output", type=Path, metavar="DIR", help="write results.md, results.json and ratios.svg"
    )
    options = parser.parse_args()
    for name in set(options.groups) - set(known):
        parser.error(f"{name} is not a group; choose from {', '.join(known)}")
    failed = False
    for name in options.groups or known:
        try:
            rows = importlib.import_module(f"benchmarks.{name}").run(options.quick)
        except Exception:  # A missing peer or broker must not cost the other groups their run.
            traceback.print_exc()
            print(f"{name} failed\n", file=sys.stderr)
            failed = True
            continue
        print(report.table(name, rows), flush=True)
        if options.output:
            save(options.output, {name: rows})
    print(report.footer(), end="")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
