"""Score labelled messages: with one model, or each with a model that never saw its template."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from smsift.errors import InputError
from smsift.kernels.model import Model
from smsift.kernels.tokenizer import template_keys
from smsift.training.corpus import Corpus
from smsift.training.progress import Progress
from smsift.training.recipe import Recipe, train
from smsift.training.splits import template_folds


@dataclass(frozen=True, kw_only=True)
class Trial:
    """The arrays have one entry for each message of the corpus."""

    subject: str
    corpus: Corpus
    keys: NDArray[np.uint64]
    scores: NDArray[np.float64]
    held: NDArray[np.bool_]
    thresholds: list[float]
    model: str | None = None
    # The verdicts at the threshold of best accuracy, which each fold's training data chose.
    held_at_best: NDArray[np.bool_] | None = None
    warnings: list[str] = field(default_factory=list)


def try_model(model: Model, corpus: Corpus) -> Trial:
    scores = model.scores(corpus.texts)
    return Trial(
        subject=f"Model {model.id}",
        model=model.id,
        corpus=corpus,
        keys=template_keys(corpus.texts),
        scores=scores,
        held=scores >= model.threshold,
        thresholds=[model.threshold],
    )


def cross_validate(
    corpus: Corpus, recipe: Recipe, folds: int, progress: Progress | None = None
) -> Trial:
    keys = template_keys(corpus.texts)
    fold_of = template_folds(keys, folds, recipe.seed)
    _require_enough(corpus, fold_of, folds)
    scores = np.empty(len(corpus))
    thresholds, best_thresholds = [], []
    warnings: list[str] = []
    for fold in range(folds):
        tested = fold_of == fold
        model = train(corpus.take(~tested), recipe, _share_of(progress, fold, folds))
        scores[tested] = model.scores(corpus.take(tested).texts)
        validation = model.header["validation"]
        thresholds.append(model.threshold)
        best_thresholds.append(validation.get("best_accuracy_threshold"))
        # The folds are of one size, so the first one's warnings speak for all.
        warnings = warnings or [f"fold {fold + 1}: {w}" for w in validation.get("warnings", [])]
    return Trial(
        subject=f"Method {recipe.method}, preset {recipe.preset}, {folds} folds by template",
        corpus=corpus,
        keys=keys,
        scores=scores,
        held=scores >= np.take(thresholds, fold_of),
        thresholds=thresholds,
        held_at_best=None
        if None in best_thresholds
        else scores >= np.take(best_thresholds, fold_of),
        warnings=warnings,
    )


def _require_enough(corpus: Corpus, fold_of: NDArray[np.int64], folds: int) -> None:
    for label, rows in (("ham", ~corpus.spam), ("spam", corpus.spam)):
        if len(np.unique(fold_of[rows])) < 2:
            raise InputError(f"there are too few {label} templates to cross-validate; add more")
    if len(np.unique(fold_of)) < folds:
        raise InputError(f"there are too few templates to fill {folds} folds; use fewer")


def _share_of(progress: Progress | None, fold: int, folds: int) -> Progress | None:
    if progress is None:
        return None
    return lambda _, done: progress(f"fold {fold + 1} of {folds}", (fold + done) / folds)
