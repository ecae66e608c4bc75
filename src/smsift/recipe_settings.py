"""The options that `train` and `evaluate --folds` share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from smsift.settings import flag, setting

if TYPE_CHECKING:
    from smsift.training.recipe import Recipe


@dataclass(frozen=True, kw_only=True)
class RecipeSettings:
    method: Literal["combined", "hmm", "de"] = flag("combined", "what to train")
    preset: Literal["default", "paper"] = flag("default", "paper: the method as it was published")
    seed: int = setting(0, "the same data and seed give the same model")
    max_fpr: float = setting(0.001, "share of ham that may be held; 0.001 is 0.1%")
    encoding: str = flag("utf-8", "encoding of the labelled files")

    def recipe(self) -> "Recipe":
        from smsift.training.recipe import Recipe

        return Recipe(method=self.method, preset=self.preset, seed=self.seed, max_fpr=self.max_fpr)
