"""Progress of long work, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import rich.console
import rich.progress

Progress = Callable[[str, float], None]
"""Called with the name of the current step and the fraction done, from 0 to 1."""


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """Draw a bar on a terminal. In a log or a pipe, write one line for each new step."""
    if not sys.stderr.isatty():
        yield _step_lines()
        return
    with rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeElapsedColumn(),
        console=rich.console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("starting", total=1.0)
        yield lambda step, fraction: bar.update(task, description=step, completed=fraction)


def _step_lines() -> Progress:
    seen: set[str] = set()

    def report(step: str, fraction: float) -> None:
        if step not in seen:
            seen.add(step)
            print(f"{step} ...", file=sys.stderr, flush=True)

    return report
