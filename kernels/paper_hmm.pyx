"""Xia and Chen's classifier: Viterbi gives each word a state, and the majority decides."""

from libc.stdint cimport int32_t, int64_t, uint8_t

from smsift.kernels.viterbi cimport Paths, Transitions, advance

import numpy as np

from smsift.kernels import model_arrays
from smsift.kernels.paper_words import positions, read_words, spell_words

# A word seen in one class only has probability 0 in the other. The floor keeps its weight finite.
SMALLEST_PROBABILITY = 1e-300


cdef _logarithms(arrays, name, shape):
    probabilities = model_arrays.numbers(arrays, name, shape, 0, 1)
    return np.log(np.maximum(probabilities, SMALLEST_PROBABILITY))


cdef class PaperHmmScorer:
    """Scores by the share of known words in the spam state. Without known words, that is 0."""

    cdef object keys
    cdef Paths start
    cdef Transitions moves
    cdef const double[:, ::1] emission

    def __cinit__(self, header, arrays):
        self.keys = model_arrays.vocabulary(arrays)
        self.emission = _logarithms(arrays, "emission", (len(self.keys), 2))
        self.start.ham, self.start.spam = _logarithms(arrays, "start", (2,))
        from_ham, from_spam = _logarithms(arrays, "transition", (2, 2))
        self.moves = Transitions(from_ham[0], from_ham[1], from_spam[0], from_spam[1])

    cdef double _decode(
        self, const int32_t* words, Py_ssize_t count, uint8_t* states
    ) noexcept nogil:
        """Write each known word's state, 1 for spam, and return the share of spam."""
        cdef Paths paths = self.start
        cdef Py_ssize_t i, known = 0, spam = 0
        cdef int state, origins
        for i in range(count):
            if words[i] < 0:
                continue
            if known:
                states[i] = advance(
                    &paths, &self.moves, self.emission[words[i], 0], self.emission[words[i], 1]
                )
            else:
                paths.ham += self.emission[words[i], 0]
                paths.spam += self.emission[words[i], 1]
            known += 1
        state = paths.spam > paths.ham
        for i in range(count - 1, -1, -1):
            if words[i] >= 0:
                origins = states[i]
                states[i] = state
                spam += state
                state = origins >> state & 1
        return <double>spam / known if known else 0

    cdef tuple _run(self, texts):
        words = read_words(texts, False)
        cdef const int32_t[::1] found = positions(self.keys, words.hashes)
        cdef const int64_t[::1] starts = words.starts
        cdef uint8_t[::1] states = np.zeros(found.shape[0], np.uint8)
        cdef double[::1] scores = np.empty(starts.shape[0] - 1)
        cdef Py_ssize_t i
        with nogil:
            for i in range(scores.shape[0]):
                scores[i] = self._decode(
                    &found[starts[i]], starts[i + 1] - starts[i], &states[starts[i]]
                )
        return np.asarray(scores), found, states

    def assess(self, texts):
        scores = self._run(texts)[0]
        return scores, np.zeros(len(scores), np.uint32)

    def assess_one(self, text):
        return float(self.assess([text])[0][0]), 0

    def words(self, text):
        """Give each known word with its state and the log ratio of its two emissions."""
        cdef Py_ssize_t row
        _, found, states = self._run([text])
        return [
            (word, "spam" if state else "ham", self.emission[row, 1] - self.emission[row, 0])
            for word, row, state in zip(spell_words(text, False), found, states)
            if row >= 0
        ]
