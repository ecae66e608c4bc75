"""The inner loops of training: passes over feature rows that move or read the weights."""

from libc.math cimport INFINITY, expf, sqrt
from libc.stdint cimport int64_t, uint8_t, uint32_t

from smsift.kernels cimport body as hmm
from smsift.kernels.features cimport ROW, TABLE_BITS, length_scale

import numpy as np

cdef float SETTLED = 0.02  # a word whose state is this sure teaches nothing more


cdef class Rows:
    """The feature rows of a corpus. Message `m` has the rows from `starts[m]` up to `ends[m]`."""

    cdef object rows
    cdef const uint32_t[::1] slots
    cdef const int64_t[::1] starts
    cdef const int64_t[::1] ends
    cdef double[::1] scales  # of each message's sum

    def __cinit__(self, rows, starts, ends):
        self.rows, self.slots, self.starts, self.ends = rows, rows.reshape(-1), starts, ends
        self.scales = np.empty(self.starts.shape[0])
        cdef Py_ssize_t message
        for message in range(self.starts.shape[0]):
            self.scales[message] = length_scale(self.ends[message] - self.starts[message])

    def __len__(self):
        return self.starts.shape[0]

    def of_unit_length(self, const float[::1] rates):
        """Scale each message by its features' rates, not by their number."""
        cdef Rows scaled = Rows(self.rows, self.starts, self.ends)
        cdef Py_ssize_t message, row
        cdef double total
        for message in range(self.starts.shape[0]):
            total = 0
            for row in range(self.starts[message], self.ends[message]):
                total += self._row_sum(row, &rates[0])
            scaled.scales[message] = 1 / sqrt(total) if total else 0
        return scaled

    def bodies(self, const float[::1] emissions, double switch_cost, const uint8_t[::1] whole=None):
        """Give each message's body and its gain. Those marked in `whole` keep all their rows.

        No body has a gap here: one takes deliberate padding, which a corpus seldom has.
        """
        starts, ends = np.array(self.starts), np.array(self.starts)
        gains = np.zeros(len(starts))
        cdef int64_t[::1] start_view = starts, end_view = ends
        cdef double[::1] gain_view = gains
        cdef Py_ssize_t message, first
        cdef double[::1] path_gains = np.empty(np.subtract(self.ends, starts).max(initial=1))
        cdef hmm.Trellis trellis
        cdef hmm.Body body
        cdef int row
        with nogil:
            for message in range(start_view.shape[0]):
                first = self.starts[message]
                if whole is not None and whole[message]:
                    end_view[message] = self.ends[message]
                    continue
                hmm.begin(&trellis, switch_cost, INFINITY, &path_gains[0])
                for row in range(self.ends[message] - first):
                    hmm.extend(&trellis, row, self._row_sum(first + row, &emissions[0]))
                body = hmm.trace_back(&trellis, self.ends[message] - first)
                start_view[message] += body.start
                end_view[message] += body.end
                gain_view[message] = body.gain
        return Rows(self.rows, starts, ends), gains

    def within(self, Rows whole):
        """Give where each message's rows start and end among its rows in `whole`."""
        return np.subtract(self.starts, whole.starts), np.subtract(self.ends, whole.starts)

    def counts(self, const int64_t[::1] chosen, const double[::1] amounts):
        """Add up, for each feature, the amounts of the chosen messages that have it."""
        result = np.zeros(1 << TABLE_BITS, np.float32)
        cdef float[::1] totals = result
        cdef uint32_t[::1] last = np.zeros(1 << TABLE_BITS, np.uint32)
        cdef Py_ssize_t index, at, message
        cdef uint32_t slot
        with nogil:
            for index in range(chosen.shape[0]):
                message = chosen[index]
                for at in range(ROW * self.starts[message], ROW * self.ends[message]):
                    slot = self.slots[at]
                    totals[slot] += <float>amounts[message] * (last[slot] != index + 1)
                    last[slot] = index + 1
        return result

    def squared_norms(self, const int64_t[::1] chosen, const float[::1] rates):
        result = np.zeros(self.starts.shape[0])
        cdef double[::1] norms = result
        cdef float[::1] seen = np.zeros(1 << TABLE_BITS, np.float32)
        cdef Py_ssize_t index, at, first, last
        cdef double total
        with nogil:
            for index in range(chosen.shape[0]):
                first, last = self.starts[chosen[index]], self.ends[chosen[index]]
                total = 0
                for at in range(ROW * first, ROW * last):
                    total += rates[self.slots[at]] * (2 * seen[self.slots[at]] + 1)
                    seen[self.slots[at]] += 1
                for at in range(ROW * first, ROW * last):
                    seen[self.slots[at]] = 0
                norms[chosen[index]] = total * self.scales[chosen[index]] ** 2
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
        double bias,
        double bias_rate,
    ):
        """One pass of dual coordinate descent on a squared-hinge SVM. Return the new bias."""
        cdef Py_ssize_t index, row, message, first, last
        cdef double sign, scale, total, ridge, step
        with nogil:
            for index in range(order.shape[0]):
                message = order[index]
                first, last = self.starts[message], self.ends[message]
                sign, scale = 2.0 * spam[message] - 1, self.scales[message]
                total = 0
                for row in range(first, last):
                    total += self._row_sum(row, &weights[0])
                total = sign * (total * scale + offsets[message] + bias)
                ridge = 0.5 / costs[message]
                step = (1 - total - ridge * duals[message]) / (norms[message] + bias_rate + ridge)
                step = max(step, -duals[message])
                if step != 0:
                    duals[message] += step
                    bias += step * sign * bias_rate
                    for row in range(first, last):
                        self._move(row, step * sign * scale, &rates[0], &weights[0])
        return bias

    def fit_states(
        self,
        const int64_t[::1] order,
        const uint8_t[::1] in_body,
        const double[::1] paces,
        const float[::1] rates,
        float[::1] emissions,
    ):
        """One pass of logistic regression from each row to its state."""
        cdef Py_ssize_t index, row, message
        cdef float error
        with nogil:
            for index in range(order.shape[0]):
                message = order[index]
                for row in range(self.starts[message], self.ends[message]):
                    error = in_body[message] - 1 / (1 + expf(-self._row_sum(row, &emissions[0])))
                    if not -SETTLED < error < SETTLED:
                        self._move(row, error * paces[message], &rates[0], &emissions[0])

    def margins(self, const int64_t[::1] chosen, const float[::1] weights):
        result = np.zeros(chosen.shape[0])
        cdef double[::1] margins = result
        cdef Py_ssize_t index, row
        with nogil:
            for index in range(chosen.shape[0]):
                for row in range(self.starts[chosen[index]], self.ends[chosen[index]]):
                    margins[index] += self._row_sum(row, &weights[0])
                margins[index] *= self.scales[chosen[index]]
        return result

    def group_margins(
        self, const int64_t[::1] chosen, const float[::1] weights, const uint8_t[::1] groups
    ):
        """Give each message's centroid margin, split by group of features."""
        result = np.zeros((chosen.shape[0], np.max(groups) + 1))
        cdef double[:, ::1] margins = result
        cdef Py_ssize_t index, at, first, last
        cdef double scale
        with nogil:
            for index in range(chosen.shape[0]):
                first, last = self.starts[chosen[index]], self.ends[chosen[index]]
                scale = self.scales[chosen[index]]
                for at in range(ROW * first, ROW * last):
                    margins[index, groups[self.slots[at]]] += weights[self.slots[at]] * scale
        return result

    cdef inline float _row_sum(self, Py_ssize_t row, const float* weights) noexcept nogil:
        cdef const uint32_t* slots = &self.slots[ROW * row]
        cdef float total = 0
        cdef int column
        for column in range(ROW):
            total += weights[slots[column]]
        return total

    cdef inline void _move(
        self, Py_ssize_t row, float step, const float* rates, float* weights
    ) noexcept nogil:
        cdef const uint32_t* slots = &self.slots[ROW * row]
        cdef int column
        for column in range(ROW):
            weights[slots[column]] += step * rates[slots[column]]
