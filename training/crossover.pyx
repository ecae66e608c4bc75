"""Mutation and binomial crossover for a whole generation, in one pass over the genes."""

from libc.stdint cimport int64_t, uint16_t, uint64_t
from libc.string cimport memcpy

import numpy as np

cdef enum:
    BLOCK = 512  # Genes whose dice are thrown together, so that the loop over them vectorises.


cdef inline uint64_t _splitmix(uint64_t* state) noexcept nogil:
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t bits = state[0]
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL
    return bits ^ bits >> 31


cdef void _cross(
    const float* parent,
    const float** donors,
    const double* control,
    uint64_t state,
    float* trial,
    Py_ssize_t genes,
) noexcept nogil:
    cdef const float* base = donors[0]
    cdef const float* plus = donors[1]
    cdef const float* minus = donors[2]
    cdef float scale = control[0]
    cdef int limit = <int>(control[1] * 65536)
    cdef uint16_t dice[BLOCK]
    cdef float mutant[BLOCK]
    cdef uint64_t bits
    cdef float own, other
    cdef Py_ssize_t i, size, first = 0
    while first < genes:
        size = min(<Py_ssize_t>BLOCK, genes - first)
        for i in range((size + 3) // 4):
            bits = _splitmix(&state)
            memcpy(dice + 4 * i, &bits, 8)
        # Two loops, or the compiler would branch on the die to spare itself the arithmetic.
        for i in range(size):
            mutant[i] = base[first + i] + scale * (plus[first + i] - minus[first + i])
        for i in range(size):
            own, other = parent[first + i], mutant[i]
            trial[first + i] = other if dice[i] < limit else own
        first += size
    i = _splitmix(&state) % genes
    trial[i] = base[i] + scale * (plus[i] - minus[i])


def breed(
    const float[:, ::1] population not None,
    const int64_t[:, ::1] donors not None,
    const double[:, ::1] controls not None,
    const uint64_t[::1] seeds not None,
    float[:, ::1] trials not None,
):
    """Write each individual's trial. With its donors a, b, c and its controls F, CR, a gene is
    a + F (b - c) with probability CR, and one random gene always is.
    """
    cdef Py_ssize_t i, j, size = population.shape[0], genes = population.shape[1]
    shapes = [np.shape(donors), np.shape(controls), np.shape(seeds), np.shape(trials)]
    if not size * genes or shapes != [(size, 3), (size, 2), (size,), (size, genes)]:
        raise ValueError("every individual needs three donors, two controls, a seed and a trial")
    if np.min(donors) < 0 or np.max(donors) >= size:
        raise ValueError("a donor is not in the population")
    cdef const float* rows[3]
    with nogil:
        for i in range(size):
            for j in range(3):
                rows[j] = &population[donors[i, j], 0]
            _cross(&population[i, 0], rows, &controls[i, 0], seeds[i], &trials[i, 0], genes)
