"""The two published methods, as `--preset paper` trains them."""

from smsift.errors import InputError
from smsift.kernels.model import Model
from smsift.training.corpus import Corpus
from smsift.training.papers.centroids import train_evolved
from smsift.training.papers.hmm import train_hmm
from smsift.training.progress import Progress

__all__ = ["train_paper"]


def train_paper(corpus: Corpus, method: str, seed: int, progress: Progress | None = None) -> Model:
    """Train "hmm" or "de" as published. "de" is jDE/rand/1, since jDE/best/1 sometimes stalls."""
    if method not in ("hmm", "de"):
        raise InputError("--preset paper needs --method hmm or --method de")
    if corpus.spam.all() or not corpus.spam.any():
        raise InputError("training needs both ham and spam")
    if method == "hmm":
        return train_hmm(corpus, progress)
    return train_evolved(corpus, "jde/rand/1", seed, progress)
