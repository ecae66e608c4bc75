"""Hameed's classifier: a message takes the class of the nearer of two centroids."""

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t

from collections import namedtuple

import numpy as np

from smsift.kernels import model_arrays
from smsift.kernels.paper_words import positions, read_words, spell_words

# Sparse rows, one a message. There is a column for each key, then the length, then the number.
Features = namedtuple("Features", "starts columns values")

LARGEST = 1e30  # Far above any real value, and far below an overflow of its square.


cdef Py_ssize_t _weigh_words(
    const int32_t[::1] words,
    const double[::1] rarity,
    int32_t[::1] counts,
    int32_t* columns,
    float* values,
) noexcept nogil:
    """Write one message's TF-ISF weights at unit length. `counts` is zero before and after."""
    cdef Py_ssize_t i, size = 0
    cdef double squares = 0
    for i in range(words.shape[0]):
        if words[i] >= 0:
            columns[size] = words[i]
            size += counts[words[i]] == 0
            counts[words[i]] += 1
    for i in range(size):
        squares += (counts[columns[i]] * rarity[columns[i]]) ** 2
    for i in range(size):
        values[i] = counts[columns[i]] * rarity[columns[i]] / sqrt(squares) if squares else 0
        counts[columns[i]] = 0
    return size


cdef _check_starts(starts, Py_ssize_t total):
    if not len(starts) or starts[0] or starts[len(starts) - 1] != total:
        raise ValueError(f"starts must run from 0 to {total}")
    if (np.diff(starts) < 0).any():
        raise ValueError("starts must not fall")


def check_features(rows, Py_ssize_t width):
    """Prove that a kernel may follow the rows' indices into `width` columns."""
    _check_starts(rows.starts, len(rows.columns))
    if len(rows.values) != len(rows.columns):
        raise ValueError("every column needs a value")
    if rows.columns.min(initial=0) < 0 or rows.columns.max(initial=0) >= width:
        raise ValueError("a feature has no place in the centroids")


def features(words, keys, const double[::1] rarity not None, double longest):
    """Describe each message by its known stems, its share of the longest length, and a number."""
    cdef const int32_t[::1] found = positions(keys, words.hashes)
    cdef const int64_t[::1] first = words.starts, lengths = words.lengths
    cdef const uint8_t[::1] numbers = words.numbers.view(np.uint8)
    cdef Py_ssize_t message, size = 0, count = lengths.shape[0], known = len(keys)
    _check_starts(words.starts, found.shape[0])
    if rarity.shape[0] != known or not first.shape[0] - 1 == numbers.shape[0] == count:
        raise ValueError("every key needs a rarity, and every message a length and a number")
    cdef int32_t[::1] counts = np.zeros(known, np.int32)
    cdef int64_t[::1] starts = np.zeros(count + 1, np.int64)
    cdef int32_t[::1] columns = np.empty(found.shape[0] + 2 * count, np.int32)
    cdef float[::1] values = np.empty(columns.shape[0], np.float32)
    with nogil:
        for message in range(count):
            size += _weigh_words(
                found[first[message]:first[message + 1]],
                rarity,
                counts,
                &columns[size],
                &values[size],
            )
            columns[size], values[size] = known, min(lengths[message] / longest, 1.0)
            columns[size + 1], values[size + 1] = known + 1, numbers[message]
            size += 2
            starts[message + 1] = size
    return Features(np.asarray(starts), np.asarray(columns)[:size], np.asarray(values)[:size])


cdef tuple _plane(centroids):
    """Return w and b such that |x - ham|² - |x - spam|² = w·x + b."""
    ham, spam = centroids
    return 2 * (spam - ham), (ham * ham).sum() - (spam * spam).sum()


cdef _margins(rows, const double[::1] weights, double bias):
    cdef const int64_t[::1] starts = rows.starts
    cdef const int32_t[::1] columns = rows.columns
    cdef const float[::1] values = rows.values
    cdef double[::1] out = np.full(starts.shape[0] - 1, bias)
    cdef Py_ssize_t message, i
    with nogil:
        for message in range(out.shape[0]):
            for i in range(starts[message], starts[message + 1]):
                out[message] += values[i] * weights[columns[i]]
    return np.asarray(out)


def margins(rows, centroids):
    """Return each row's squared distance from centroids[0], less that from centroids[1]."""
    weights, bias = _plane(centroids)
    check_features(rows, len(weights))
    return _margins(rows, weights, bias)


cdef class PaperCentroidScorer:
    """Scores by the logistic function of the margin, so 0.5 lies midway between the centroids."""

    cdef object keys, rarity, weights
    cdef double longest, bias

    def __cinit__(self, header, arrays):
        self.keys = model_arrays.vocabulary(arrays)
        known = len(self.keys)
        self.rarity = model_arrays.numbers(arrays, "rarity", (known,), 0, LARGEST)
        self.longest = model_arrays.numbers(arrays, "longest", (1,), 1, LARGEST)[0]
        self.weights, self.bias = _plane(
            model_arrays.numbers(arrays, "centroids", (2, known + 2), -LARGEST, LARGEST)
        )

    def assess(self, texts):
        words = read_words(texts, True)
        rows = features(words, self.keys, self.rarity, self.longest)
        scores = (1 + np.tanh(_margins(rows, self.weights, self.bias) / 2)) / 2
        scores[words.lengths == 0] = 0
        return scores, np.zeros(len(scores), np.uint32)

    def assess_one(self, text):
        return float(self.assess([text])[0][0]), 0

    def words(self, text):
        """Give each distinct known stem, the length and the number with its share of the margin."""
        words = read_words([text], True)
        names = dict(zip(positions(self.keys, words.hashes).tolist(), spell_words(text, True)))
        names |= {len(self.keys): "(length)", len(self.keys) + 1: "(number)"}
        rows = features(words, self.keys, self.rarity, self.longest)
        pulls = (rows.values * self.weights[rows.columns]).tolist()
        return [
            (names[column], "spam" if pull > 0 else "ham", pull)
            for column, pull in zip(rows.columns.tolist(), pulls)
            if pull
        ]
