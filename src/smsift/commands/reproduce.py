"""`smsift reproduce FILE`"""

from dataclasses import dataclass
from pathlib import Path

from smsift.errors import InputError
from smsift.settings import argument, flag, setting

MAX_RUNS = 100


@dataclass(frozen=True, kw_only=True)
class Options:
    """Repeat both papers' experiments, and print their tables beside ours."""

    file: Path = argument("the UCI SMS Spam Collection, or another labelled file")
    runs: int = flag(10, "runs to average, each with its own splits")
    seed: int = setting(0, "seed of the first run")
    encoding: str = flag("utf-8", "encoding of the file")


def run(options: Options) -> int:
    from smsift.training.corpus import read_corpus
    from smsift.training.papers.reproduction import Experiments
    from smsift.training.papers.tables import centroid_table, hmm_table, is_uci
    from smsift.training.progress import terminal_progress

    if not 1 <= options.runs <= MAX_RUNS:
        raise InputError(f"--runs must be from 1 to {MAX_RUNS}")
    if options.seed < 0:
        raise InputError("--seed cannot be negative")
    corpus = read_corpus([options.file], options.encoding)
    with terminal_progress() as progress:
        experiments = Experiments(corpus, options.runs, options.seed, progress)
        tables = [hmm_table(experiments), centroid_table(experiments)]
    print(f"{len(corpus):,} messages, {corpus.spam.sum():,} of them spam. Runs: {options.runs}.")
    if not is_uci(corpus):
        print("This is not the UCI collection, on which the published figures were measured.")
    print("", *tables, sep="\n", end="")
    return 0
