import json
from dataclasses import dataclass
from pathlib import Path

from smsift.errors import InputError
from smsift.outputs import require_writable
from smsift.recipe_settings import RecipeSettings
from smsift.settings import argument, flag, setting

MAX_FOLDS = 20


@dataclass(frozen=True, kw_only=True)
class Options(RecipeSettings):
    """Measure a model on labelled files or, with --folds, cross-validate a recipe on them."""

    file: list[Path] = argument("TSV, CSV or JSON Lines with a label and a text")
    model: Path | None = setting(None, "model file (default: the starter model)")
    folds: int | None = flag(None, "train and test this many times, split by template")
    mistakes: int = flag(0, "list this many of the worst mistakes of each kind, with their text")
    json: bool = flag(False, "print one JSON object")
    html: Path | None = flag(None, "also write a report with plots to this file")


def run(options: Options) -> int:
    from smsift.kernels.model import Model
    from smsift.training.corpus import read_corpus
    from smsift.training.evaluation.page import render_page
    from smsift.training.evaluation.summary import summarise
    from smsift.training.evaluation.text import render_text
    from smsift.training.evaluation.trials import cross_validate, try_model
    from smsift.training.progress import terminal_progress

    _check(options)
    corpus = read_corpus(options.file, options.encoding)
    if options.folds is None:
        trial = try_model(Model.load(options.model) if options.model else Model.starter(), corpus)
    else:
        with terminal_progress() as progress:
            trial = cross_validate(corpus, options.recipe(), options.folds, progress)
    summary = summarise(trial, options.mistakes)
    if options.html:
        page = render_page(summary, [path.name for path in options.file])
        options.html.write_text(page, encoding="utf-8", errors="replace")
    print(json.dumps(summary.as_json()) if options.json else render_text(summary))
    return 0


def _check(options: Options) -> None:
    if options.mistakes < 0:
        raise InputError("--mistakes cannot be negative")
    if options.folds is None:
        if (options.method, options.preset) != (Options.method, Options.preset):
            raise InputError("--method and --preset say what to train, so they need --folds")
    elif not 2 <= options.folds <= MAX_FOLDS:
        raise InputError(f"--folds must be from 2 to {MAX_FOLDS}")
    elif options.model:
        raise InputError("--folds trains its own models; drop the model setting, or give --model=")
    if options.html:
        require_writable(options.html, [*options.file, options.model])
