import sys
from dataclasses import MISSING, dataclass
from pathlib import Path

from smsift.errors import InputError
from smsift.outputs import require_writable
from smsift.recipe_settings import RecipeSettings
from smsift.settings import argument, flag


@dataclass(frozen=True, kw_only=True)
class Options(RecipeSettings):
    """Build a model from labelled files."""

    file: list[Path] = argument("TSV, CSV or JSON Lines with a label and a text")
    output: Path = flag(MISSING, "model file to write", short="-o")


def run(options: Options) -> int:
    from smsift.training.corpus import read_corpus
    from smsift.training.progress import terminal_progress
    from smsift.training.recipe import train

    recipe = options.recipe()
    require_writable(options.output, options.file)
    # Saving renames a new file into place, which must never happen to a device or a link to one.
    if options.output.exists() and not options.output.is_file():
        raise InputError(f"cannot write {options.output}: a model needs an ordinary file")
    with terminal_progress() as progress:
        progress("reading", 0.0)
        corpus = read_corpus(options.file, options.encoding)
        model = train(corpus, recipe, progress)
    model.save(options.output.resolve())
    spam = int(corpus.spam.sum())
    print(
        f"Wrote {options.output}: model {model.id}, from {len(corpus) - spam:,} ham "
        f"and {spam:,} spam, threshold {model.threshold:.4g}"
    )
    for warning in model.header["validation"].get("warnings", []):
        print(f"smsift: warning: {warning}", file=sys.stderr)
    return 0
