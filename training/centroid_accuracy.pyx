"""The paper's fitness: the training accuracy of a pair of centroids, for a whole population."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

from smsift.kernels.paper_centroids import check_features

cdef enum:
    LANES = 16  # Individuals rated at once: a feature's weights for them fill one cache line.
    TILE = 256  # Features transposed at once, so that their lines stay in the first cache.

ctypedef float Lanes[LANES]


cdef float _half_bias(const float* ham, const float* spam, Py_ssize_t width) noexcept nogil:
    """Return (|ham|² - |spam|²) / 2, summed in lanes because one running sum cannot vectorise."""
    cdef Lanes sums
    cdef double total = 0
    cdef Py_ssize_t block, i, lane
    for lane in range(LANES):
        sums[lane] = 0
    for block in range(width // LANES):
        for lane in range(LANES):
            i = block * LANES + lane
            sums[lane] += (ham[i] - spam[i]) * (ham[i] + spam[i])
    for i in range(width - width % LANES, width):
        total += (ham[i] - spam[i]) * (ham[i] + spam[i])
    for lane in range(LANES):
        total += sums[lane]
    return total / 2


cdef void _transpose_gaps(const float** individuals, Py_ssize_t width, Lanes* gaps) noexcept nogil:
    cdef Py_ssize_t tile, lane, i
    cdef const float* ham
    for tile in range((width + TILE - 1) // TILE):
        for lane in range(LANES):
            ham = individuals[lane]
            for i in range(tile * TILE, min(width, (tile + 1) * TILE)):
                gaps[i][lane] = ham[width + i] - ham[i]


cdef class CentroidAccuracy:
    """An individual is the ham centroid followed by the spam centroid, `width` genes each."""

    cdef const int64_t[::1] starts
    cdef const int32_t[::1] columns
    cdef const float[::1] values
    cdef const uint8_t[::1] spam
    cdef Py_ssize_t width

    def __cinit__(self, rows, spam, Py_ssize_t width):
        check_features(rows, width)
        if not 0 < len(spam) == len(rows.starts) - 1:
            raise ValueError("there must be messages, and a label for each")
        self.starts, self.columns, self.values = rows.starts, rows.columns, rows.values
        self.spam = spam.astype(np.uint8)
        self.width = width

    def __call__(self, const float[:, ::1] population not None):
        cdef Py_ssize_t block, lane, size = population.shape[0]
        if population.shape[1] != 2 * self.width:
            raise ValueError(f"an individual must have {2 * self.width} genes")
        cdef float[:, ::1] gaps = np.empty((self.width, LANES), np.float32)
        cdef int32_t[:, ::1] right = np.zeros(((size + LANES - 1) // LANES, LANES), np.int32)
        cdef const float* rated[LANES]
        cdef Lanes biases
        with nogil:
            for block in range(right.shape[0]):
                for lane in range(LANES):
                    rated[lane] = &population[min(block * LANES + lane, size - 1), 0]
                    biases[lane] = _half_bias(rated[lane], rated[lane] + self.width, self.width)
                _transpose_gaps(rated, self.width, <Lanes*>&gaps[0, 0])
                self._count_right(<Lanes*>&gaps[0, 0], biases, &right[block, 0])
        return np.ravel(right)[:size] / self.spam.shape[0]

    cdef void _count_right(self, Lanes* gaps, const float* biases, int32_t* right) noexcept nogil:
        cdef Lanes margins
        cdef const float* gap
        cdef float value
        cdef int32_t label
        cdef Py_ssize_t message, i, lane
        for message in range(self.spam.shape[0]):
            for lane in range(LANES):
                margins[lane] = biases[lane]
            for i in range(self.starts[message], self.starts[message + 1]):
                value = self.values[i]
                gap = &gaps[self.columns[i]][0]
                for lane in range(LANES):
                    margins[lane] += value * gap[lane]
            label = self.spam[message]
            for lane in range(LANES):
                right[lane] += (margins[lane] >= 0) == label
