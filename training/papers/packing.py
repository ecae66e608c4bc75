"""Wrap what a published method learned as a model."""

from typing import Any

from numpy.typing import NDArray

from smsift.kernels.model import Model
from smsift.training.corpus import Corpus

WARNING = (
    "the paper preset is for comparison: its threshold is not calibrated, "
    "and it may hold one-time codes"
)


def paper_model(
    method: str, corpus: Corpus, arrays: dict[str, NDArray[Any]], **recipe: object
) -> Model:
    spam = int(corpus.spam.sum())
    header = {
        "kernel": f"paper-{method}",
        "threshold": 0.5,
        "recipe": {"method": method, "preset": "paper", **recipe},
        "counts": {"ham": len(corpus) - spam, "spam": spam, "words": len(arrays["keys"])},
        "validation": {"warnings": [WARNING]},
    }
    return Model.build(header, arrays)
