# The default HMM has three states, passed in order: before the lure, the lure, and after it.
# Emissions are log-odds against ham, so only the lure's words add to a path.

from libc.math cimport INFINITY

from smsift.kernels.viterbi cimport SPAM_CAME_FROM_SPAM, Paths, Transitions, advance

cdef struct Lure:
    Paths paths
    int entered  # the row at which the best path now in the lure entered it
    double gain  # of the best path that has left the lure
    int start
    int end


cdef inline void begin(Lure* lure) noexcept nogil:
    lure.paths.ham = 0
    lure.paths.spam = lure.gain = -INFINITY
    lure.entered = lure.start = lure.end = 0


cdef inline int extend(Lure* lure, double emission) noexcept nogil:
    """Take one Viterbi step, keeping the best path's gain alone."""
    cdef Transitions moves = Transitions(0, 0, -INFINITY, 0)
    lure.paths.ham = 0
    cdef int origins = advance(&lure.paths, &moves, 0, emission)
    lure.gain = lure.paths.spam if lure.paths.spam > lure.gain else lure.gain
    return origins


cdef inline void trace(Lure* lure, int row, double emission) noexcept nogil:
    """Take the same step, and keep where the best path's lure starts and ends."""
    cdef double before = lure.gain
    if not extend(lure, emission) & SPAM_CAME_FROM_SPAM:
        lure.entered = row
    if lure.gain > before:
        lure.start, lure.end = lure.entered, row + 1
