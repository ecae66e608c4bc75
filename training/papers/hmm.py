"""Xia and Chen's training: word frequencies by class, refined by Baum-Welch."""

import numpy as np
from numpy.typing import NDArray

from smsift.errors import InputError
from smsift.kernels.model import Model
from smsift.kernels.paper_words import positions, read_words
from smsift.training.baum_welch import Hmm, baum_welch
from smsift.training.corpus import Corpus
from smsift.training.papers.packing import paper_model
from smsift.training.progress import Progress

TOLERANCE_PER_WORD = 1e-4  # Of the log-likelihood, in nats.
MAX_STEPS = 100


def starting_point(corpus: Corpus) -> tuple[NDArray[np.uint64], NDArray[np.int32], Hmm]:
    """Return the vocabulary, all messages as one sequence of its words, and the first model."""
    words = read_words(corpus.texts, stems=False)
    keys = np.unique(words.hashes)
    sequence = positions(keys, words.hashes)
    states = np.repeat(corpus.spam, np.diff(words.starts))
    counts = np.bincount(2 * sequence + states, minlength=2 * len(keys)).reshape(-1, 2)
    if not counts.any(axis=0).all():
        raise InputError("both ham and spam must hold a word that is not a stop word")
    return keys, sequence, Hmm(np.full(2, 0.5), np.full((2, 2), 0.5), counts / counts.sum(axis=0))


def train_hmm(corpus: Corpus, progress: Progress | None = None) -> Model:
    keys, sequence, first = starting_point(corpus)
    fitted, history = baum_welch(
        first,
        sequence,
        TOLERANCE_PER_WORD * len(sequence),
        MAX_STEPS,
        (lambda step: progress("Baum-Welch", step / MAX_STEPS)) if progress else None,
    )
    # One sequence has one beginning, so the fitted start only repeats the first message's label.
    arrays = {"keys": keys, **fitted._replace(start=first.start)._asdict()}
    return paper_model("hmm", corpus, arrays, steps=len(history))
