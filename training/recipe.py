"""What to train, and the one call that trains it."""

from dataclasses import dataclass
from typing import Literal

from smsift.errors import InputError
from smsift.kernels.model import Model
from smsift.training.corpus import Corpus
from smsift.training.default.examples import Examples, thin
from smsift.training.default.pipeline import train_default
from smsift.training.papers import train_paper
from smsift.training.progress import Progress


@dataclass(frozen=True)
class Recipe:
    method: Literal["combined", "hmm", "de"] = "combined"
    preset: Literal["default", "paper"] = "default"
    seed: int = 0
    max_fpr: float = 0.001

    def __post_init__(self) -> None:
        if self.preset == "paper" and self.method == "combined":
            raise InputError("--preset paper needs --method hmm or --method de")
        if not 0 < self.max_fpr < 1:
            raise InputError("--max-fpr is a share between 0 and 1, such as 0.001 for 0.1%")
        if not 0 <= self.seed < 2**63:
            raise InputError("--seed is a whole number from 0")


DEFAULT_RECIPE = Recipe()


def train(
    corpus: Corpus, recipe: Recipe = DEFAULT_RECIPE, progress: Progress | None = None
) -> Model:
    """Train a model from nothing. The same corpus and recipe give the same bytes."""
    spam = int(corpus.spam.sum())
    if spam in (0, len(corpus)):
        raise InputError(
            f"training needs both labels; found {len(corpus) - spam} ham and {spam} spam"
        )
    if recipe.preset == "paper" and recipe.method != "combined":
        return train_paper(corpus, recipe.method, recipe.seed, progress)
    examples = Examples.of(*thin(corpus))
    return train_default(examples, recipe, progress or (lambda step, done: None))
