"""The two published methods as one would write them with the usual Python libraries."""

import re
from collections.abc import Sequence
from typing import Any

import jieba
import numpy as np
from hmmlearn.hmm import CategoricalHMM
from nltk.tokenize import RegexpTokenizer
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from smsift.training.baum_welch import Hmm
from smsift.training.corpus import Corpus

HAN = re.compile("[\u4e00-\u9fd5]")
TOKENIZER = RegexpTokenizer(r"[^\W_]+")


def in_hmmlearn(model: Hmm, **options: Any) -> CategoricalHMM:
    hmm = CategoricalHMM(2, n_features=len(model.emission), init_params="", **options)
    hmm.startprob_, hmm.transmat_ = model.start, model.transition
    hmm.emissionprob_ = model.emission.T.copy()
    return hmm


class HmmFilter:
    """nltk and jieba make the words, and hmmlearn decodes a whole batch in one call."""

    def __init__(self, corpus: Corpus) -> None:
        self.vocabulary: dict[str, int] = {}
        pairs = [
            2 * self.vocabulary.setdefault(word, len(self.vocabulary)) + int(spam)
            for text, spam in zip(corpus.texts, corpus.spam, strict=True)
            for word in _words(text)
        ]
        counts = np.bincount(pairs, minlength=2 * len(self.vocabulary)).reshape(-1, 2)
        self.hmm = in_hmmlearn(Hmm(np.full(2, 0.5), np.full((2, 2), 0.5), counts / counts.sum(0)))

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        known = self.vocabulary
        messages = [[known[word] for word in _words(text) if word in known] for text in texts]
        lengths = np.array([len(message) for message in messages])
        words = np.array([word for message in messages for word in message])
        states = self.hmm.predict(words[:, None], lengths[lengths > 0])
        owners = np.repeat(np.arange(len(texts)), lengths)
        return np.bincount(owners, states, len(texts)) / np.maximum(lengths, 1)


def _words(text: str) -> list[str]:
    words = TOKENIZER.tokenize(" ".join(jieba.cut(text)) if HAN.search(text) else text)
    return [word for word in words if word.lower() not in ENGLISH_STOP_WORDS]


def vectorised_jde(
    rows: csr_array, spam: np.ndarray, population: np.ndarray, generations: int
) -> float:
    """Run jDE/best/1 on whole-population float32 arrays, and return the best accuracy."""
    chance = np.random.default_rng(0)
    population = population.copy()
    size, genes = population.shape
    scales, rates = np.full(size, 0.5, np.float32), np.full(size, 0.9, np.float32)
    ratings = _accuracy(rows, spam, population)
    for _ in range(generations):
        draws = chance.random((4, size), np.float32)
        new_scales = np.where(draws[0] < 0.1, 0.1 + 0.9 * draws[1], scales)
        new_rates = np.where(draws[2] < 0.1, draws[3], rates)
        others = chance.random((size, size - 1)).argpartition(2)[:, :2]
        plus, minus = (others.T + np.arange(size) + 1) % size
        trials = population[plus]
        trials -= population[minus]
        trials *= new_scales[:, None]
        trials += population[ratings.argmax()]
        kept = chance.random((size, genes), np.float32) >= new_rates[:, None]
        kept[np.arange(size), chance.integers(genes, size=size)] = False
        np.putmask(trials, kept, population)
        new_ratings = _accuracy(rows, spam, trials)
        won = new_ratings > ratings
        population[won], ratings[won] = trials[won], new_ratings[won]
        scales[won], rates[won] = new_scales[won], new_rates[won]
    return float(ratings.max())


def _accuracy(rows: csr_array, spam: np.ndarray, population: np.ndarray) -> np.ndarray:
    hams, spams = np.hsplit(population, 2)
    halfway = (np.vecdot(spams, spams) - np.vecdot(hams, hams)) / 2
    return np.mean((rows @ (spams - hams).T >= halfway) == spam[:, None], axis=0)
