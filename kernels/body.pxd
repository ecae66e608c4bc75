# The default HMM passes through three states in order: filler, the body, and filler again.
# Filler is chat; the body is what a sender means, a notice or a lure. Emissions are log-odds
# against filler, so a path's gain is the sum over its body, less a cost for each change of state.

from libc.math cimport INFINITY

from smsift.kernels.viterbi cimport SPAM_CAME_FROM_SPAM, Paths, Transitions, advance

cdef struct Body:
    Paths paths  # the best paths still before the body, and now in it
    double switch_cost
    int entered  # the row at which the second of them entered the body
    double gain  # of the best path overall, whose body is the rows from start up to end
    int start
    int end


cdef inline void begin(Body* body, double switch_cost) noexcept nogil:
    body.switch_cost = switch_cost
    # A message that starts in the body pays nothing to enter it.
    body.paths.spam = 0
    body.gain = -INFINITY
    body.entered = body.start = body.end = 0


cdef inline void extend(Body* body, int row, double emission) noexcept nogil:
    """Take one Viterbi step. Masks stand in for branches, which no processor could predict."""
    cdef Transitions moves = Transitions(0, -0.0, -INFINITY, -0.0)
    body.paths.ham = -body.switch_cost
    cdef int stayed = -(advance(&body.paths, &moves, 0, emission) & SPAM_CAME_FROM_SPAM != 0)
    cdef int better = -(body.paths.spam > body.gain)
    body.entered = body.entered & stayed | row & ~stayed
    body.start = body.entered & better | body.start & ~better
    body.end = (row + 1) & better | body.end & ~better
    body.gain = body.paths.spam if body.paths.spam > body.gain else body.gain


cdef inline void finish(Body* body, int rows) noexcept nogil:
    """Choose between ending in the body, ending in filler, and having no body at all."""
    body.gain -= body.switch_cost
    if body.paths.spam >= body.gain:
        body.gain, body.start, body.end = body.paths.spam, body.entered, rows
    if body.gain <= 0:
        # Chat throughout, which is judged whole.
        body.gain, body.start, body.end = 0, 0, rows
