# The default HMM passes through three states in order: filler, the body, and filler again.
# Filler is chat; the body is what a sender means, a notice or a lure. Emissions are log-odds
# against filler, so a path's gain is the sum over its body.

from libc.math cimport INFINITY

from smsift.kernels.viterbi cimport SPAM_CAME_FROM_SPAM, Paths, Transitions, advance

cdef struct Body:
    Paths paths  # the best paths still before the body, and now in it
    int entered  # the row at which the second of them entered the body
    double gain  # of the best path overall, whose body is the rows from start up to end
    int start
    int end


cdef inline void begin(Body* body) noexcept nogil:
    body.paths.spam = body.gain = -INFINITY
    body.entered = body.start = body.end = 0


cdef inline void extend(Body* body, int row, double emission) noexcept nogil:
    """Take one Viterbi step. Masks stand in for branches, which no processor could predict."""
    cdef Transitions moves = Transitions(0, 0, -INFINITY, 0)
    body.paths.ham = 0
    cdef int stayed = -(advance(&body.paths, &moves, 0, emission) & SPAM_CAME_FROM_SPAM != 0)
    cdef int better = -(body.paths.spam > body.gain)
    body.entered = body.entered & stayed | row & ~stayed
    body.start = body.entered & better | body.start & ~better
    body.end = (row + 1) & better | body.end & ~better
    body.gain = body.paths.spam if body.paths.spam > body.gain else body.gain
