"""The inner loops of training: passes over feature rows that move or read the weights."""

from libc.math cimport exp, sqrt
from libc.stdint cimport int64_t, uint8_t, uint32_t

from smsift.kernels cimport lure as hmm
from smsift.kernels.features cimport ROW, TABLE_BITS

import numpy as np


cdef class Rows:
    """The feature rows of a corpus, as `feature_rows` gives them."""

    cdef const uint32_t[:, ::1] rows
    cdef const int64_t[::1] starts

    def __cinit__(self, rows, starts):
        self.rows, self.starts = rows, starts

    def counts(self, const int64_t[::1] chosen, const double[::1] amounts):
        """Add up, for each feature, the amounts of the chosen messages that have it."""
        result = np.zeros(1 << TABLE_BITS, np.float32)
        cdef float[::1] totals = result
        cdef uint32_t[::1] last = np.zeros(1 << TABLE_BITS, np.uint32)
        cdef const uint32_t* slots = &self.rows[0, 0]
        cdef Py_ssize_t index, at, message
        with nogil:
            for index in range(chosen.shape[0]):
                message = chosen[index]
                for at in range(ROW * self.starts[message], ROW * self.starts[message + 1]):
                    totals[slots[at]] += amounts[message] * (last[slots[at]] != index + 1)
                    last[slots[at]] = index + 1
        return result

    def squared_norms(self, const int64_t[::1] chosen, const float[::1] rates):
        result = np.zeros(self.starts.shape[0] - 1)
        cdef double[::1] norms = result
        cdef float[::1] seen = np.zeros(1 << TABLE_BITS, np.float32)
        cdef const uint32_t* slots = &self.rows[0, 0]
        cdef Py_ssize_t index, at, message, first, last
        cdef double total
        with nogil:
            for index in range(chosen.shape[0]):
                message = chosen[index]
                first, last = self.starts[message], self.starts[message + 1]
                total = 0
                for at in range(ROW * first, ROW * last):
                    total += rates[slots[at]] * (2 * seen[slots[at]] + 1)
                    seen[slots[at]] += 1
                for at in range(ROW * first, ROW * last):
                    seen[slots[at]] = 0
                norms[message] = total / (last - first)
        return result

    def fit_margin(
        self,
        const int64_t[::1] order,
        const uint8_t[::1] spam,
        const double[::1] costs,
        const double[::1] norms,
        const double[::1] offsets,
        const float[::1] rates,
        double[::1] duals,
        float[::1] weights,
    ):
        """One pass of dual coordinate descent on a linear SVM with the squared hinge."""
        cdef const uint32_t* slots = &self.rows[0, 0]
        cdef Py_ssize_t index, at, message, first, last
        cdef double sign, scale, total, ridge, step
        with nogil:
            for index in range(order.shape[0]):
                message = order[index]
                first, last = self.starts[message], self.starts[message + 1]
                sign, scale = 2.0 * spam[message] - 1, 1 / sqrt(last - first)
                total = 0
                for at in range(first, last):
                    total += _row_sum(slots + ROW * at, &weights[0])
                ridge = 0.5 / costs[message]
                total = sign * (total * scale + offsets[message])
                step = (1 - total - ridge * duals[message]) / (norms[message] + ridge)
                step = max(step, -duals[message])
                if step != 0:
                    duals[message] += step
                    for at in range(ROW * first, ROW * last):
                        weights[slots[at]] += <float>(step * sign * scale) * rates[slots[at]]

    def fit_lures(
        self,
        const int64_t[::1] order,
        const uint8_t[::1] spam,
        const double[::1] costs,
        const float[::1] rates,
        float[::1] weights,
        double bias,
        double pace,
    ):
        """One pass of Viterbi training: only the words on the decoded lure take the label."""
        cdef const uint32_t* slots = &self.rows[0, 0]
        cdef Py_ssize_t index, at, message
        cdef hmm.Lure lure
        cdef float step
        with nogil:
            for index in range(order.shape[0]):
                message = order[index]
                self._decode(message, &weights[0], &lure)
                step = spam[message] - 1 / (1 + exp(-lure.gain - bias))
                if -0.01 < step < 0.01:
                    continue
                step *= pace * costs[message]
                for at in range(
                    ROW * (self.starts[message] + lure.start),
                    ROW * (self.starts[message] + lure.end),
                ):
                    weights[slots[at]] += step * rates[slots[at]]

    cdef inline void _decode(
        self, Py_ssize_t message, const float* weights, hmm.Lure* lure
    ) noexcept nogil:
        cdef const uint32_t* slots = &self.rows[self.starts[message], 0]
        cdef int row
        hmm.begin(lure)
        for row in range(self.starts[message + 1] - self.starts[message]):
            hmm.trace(lure, row, _row_sum(slots + ROW * row, weights))

    def lure_gains(self, const int64_t[::1] chosen, const float[::1] weights):
        result = np.empty(chosen.shape[0])
        cdef double[::1] gains = result
        cdef hmm.Lure lure
        cdef Py_ssize_t index
        with nogil:
            for index in range(chosen.shape[0]):
                self._decode(chosen[index], &weights[0], &lure)
                gains[index] = lure.gain
        return result

    def group_margins(
        self, const int64_t[::1] chosen, const float[::1] weights, const uint8_t[::1] groups
    ):
        """Give each message's centroid margin, split by group of features."""
        result = np.zeros((chosen.shape[0], np.max(groups) + 1))
        cdef double[:, ::1] margins = result
        cdef const uint32_t* slots = &self.rows[0, 0]
        cdef Py_ssize_t index, at, first, last
        cdef double scale
        with nogil:
            for index in range(chosen.shape[0]):
                first, last = self.starts[chosen[index]], self.starts[chosen[index] + 1]
                scale = 1 / sqrt(last - first)
                for at in range(ROW * first, ROW * last):
                    margins[index, groups[slots[at]]] += weights[slots[at]] * scale
        return result


cdef inline float _row_sum(const uint32_t* row, const float* weights) noexcept nogil:
    cdef float total = 0
    cdef int column
    for column in range(ROW):
        total += weights[row[column]]
    return total
