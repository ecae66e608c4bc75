"""The classifiers that smsift is timed beside."""

import random
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from smsift.training.corpus import Corpus

SPAM_LABEL = "__label__spam"


def one_line(text: str) -> str:
    """fastText reads one message a line."""
    return text.replace("\n", " ").replace("\r", " ")


def train_fasttext(corpus: Corpus, character_ngrams: bool = False, dimensions: int = 10) -> Any:
    """Train on words, or on words and their 2- to 5-grams.

    `model.predict(texts)` is the batch call, and `model.save_model(path)` hands the model to
    another process. On SMS, 10 dimensions are as accurate as the default 100, and faster.
    """
    import fasttext

    ngrams = {"minn": 2, "maxn": 5, "bucket": 200_000} if character_ngrams else {}
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "train.txt")
        path.write_text("".join(_labelled_lines(corpus)), encoding="utf-8")
        # Each thread fills a tenth of the first matrix; with fewer, the rest is stale memory.
        return fasttext.train_supervised(
            str(path), dim=dimensions, epoch=25, lr=0.5, thread=11, verbose=0, **ngrams
        )


def train_character_svm(corpus: Corpus) -> Any:
    """Fit a linear SVM to TF-IDF of character 2- to 5-grams. Score with `decision_function`."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    ngrams = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, dtype=np.float32
    )
    return make_pipeline(ngrams, LinearSVC(random_state=0)).fit(corpus.texts, corpus.spam)


def _labelled_lines(corpus: Corpus) -> Iterable[str]:
    # fastText learns in file order, so a corpus sorted by class would spoil it.
    rows = list(zip(corpus.texts, corpus.spam, strict=True))
    random.Random(0).shuffle(rows)
    for text, spam in rows:
        yield f"{SPAM_LABEL if spam else '__label__ham'} {one_line(text)}\n"
