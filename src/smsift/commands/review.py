import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from smsift.durations import seconds
from smsift.errors import InputError, SmsiftError
from smsift.kafka.settings import KafkaSettings
from smsift.outputs import require_writable
from smsift.settings import flag
from smsift.worker.record_settings import RecordSettings

if TYPE_CHECKING:
    from smsift.review.job import Review

MAX_ROWS = 100_000
MAX_MESSAGES = 20_000_000
SEPARATORS = {"comma": ",", "semicolon": ";"}


@dataclass(frozen=True, kw_only=True)
class Options(RecordSettings, KafkaSettings):
    """Write the recent templates that most need a label to a sheet. Workers are not disturbed."""

    output: Path = flag(Path("review.csv"), "sheet to write", short="-o")
    since: str = flag("24h", "how far back to read, such as 30m, 24h or 7d")
    limit: int = flag(1_000_000, "read at most this many messages, the newest")
    rows: int = flag(200, "templates to list")
    include_labelled: bool = flag(False, "also list templates that have feedback already")
    separator: Literal["comma", "semicolon"] = flag("comma", "what your spreadsheet expects")
    force: bool = flag(False, "replace the sheet if it exists")


def run(options: Options) -> int:
    import numpy as np

    from smsift.review.job import labelled_templates, review
    from smsift.review.sheet import render_sheet
    from smsift.review.window import Window
    from smsift.training.progress import terminal_progress
    from smsift.worker.envelope import RecordReader

    _check(options)
    since = time.time() - seconds(options.since, "--since")
    window = Window(options, RecordReader(options), since, options.limit)
    labelled = np.empty(0, np.uint64) if options.include_labelled else labelled_templates(options)
    with terminal_progress() as progress:
        result = review(window, options.rows, labelled, progress)
    if not result.messages:
        raise SmsiftError(
            f"{options.topics.ham} and {options.topics.spam} hold no scored message of the last "
            f"{options.since}; run a worker first, or widen --since"
        )
    if window.is_cut:
        _warn(f"only the newest {options.limit:,} or so were read; raise --limit for more")
    if result.unreadable:
        _warn(f"{result.unreadable:,} records cannot be read with these record settings")
    options.output.write_bytes(render_sheet(result.rows, SEPARATORS[options.separator]))
    # With -o /dev/stdout, the sheet is all that the pipe should carry.
    print(_outcome(result, options.output), file=sys.stderr)
    return 0


def _check(options: Options) -> None:
    if not 1 <= options.rows <= MAX_ROWS:
        raise InputError(f"--rows must be from 1 to {MAX_ROWS:,}")
    if not 1 <= options.limit <= MAX_MESSAGES:
        raise InputError(f"--limit must be from 1 to {MAX_MESSAGES:,}")
    require_writable(options.output)
    if options.output.is_file() and options.output.stat().st_size and not options.force:
        raise InputError(f"{options.output} exists and may hold labels; use another -o, or --force")


def _outcome(result: "Review", output: Path) -> str:
    covered = sum(row.template.messages for row in result.rows)
    _, templates, labelled = result.ranking
    return (
        f"Wrote {output}: {len(result.rows):,} of {templates:,} templates "
        f"({labelled:,} labelled before), covering {covered:,} of {result.messages:,} messages.\n"
        f"Put ham or spam in its label column, then run: smsift feedback {output}"
    )


def _warn(message: str) -> None:
    print(f"smsift: warning: {message}", file=sys.stderr)
