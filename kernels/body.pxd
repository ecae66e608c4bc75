# The default HMM passes through three states in order: filler, the body, and filler again.
# Filler is chat; the body is what a sender means, a notice or a lure. Emissions are log-odds
# against filler, so a path's gain is the sum over its body, less a cost for each change of state.

from libc.math cimport INFINITY

from smsift.kernels.viterbi cimport Paths, Transitions, advance

cdef struct Trellis:
    Paths paths  # the best paths still before the body, and now in it
    double* gains  # of the second of them, at each row
    double lowest
    double highest
    double switch_cost

cdef struct Body:
    double gain  # of the best path, whose body is the rows from start up to end
    int start
    int end


cdef inline void begin(Trellis* trellis, double switch_cost, double* gains) noexcept nogil:
    """`gains` is scratch space, with room for every row."""
    trellis.switch_cost, trellis.gains = switch_cost, gains
    # A message that starts in the body pays nothing to enter it.
    trellis.paths.spam = trellis.lowest = 0
    trellis.highest = -INFINITY


cdef inline void extend(Trellis* trellis, Py_ssize_t row, double emission) noexcept nogil:
    """Take one Viterbi step. The gains stand in for back-pointers, which cost more to keep."""
    cdef Transitions moves = Transitions(0, -0.0, -INFINITY, -0.0)
    trellis.paths.ham = -trellis.switch_cost
    advance(&trellis.paths, &moves, 0, emission)
    cdef double gain = trellis.paths.spam
    trellis.gains[row] = gain
    trellis.lowest = trellis.lowest if trellis.lowest < gain else gain
    trellis.highest = trellis.highest if trellis.highest > gain else gain


cdef inline Body trace_back(const Trellis* trellis, int rows) noexcept nogil:
    """Choose between ending in the body, ending in filler, and having no body at all."""
    cdef double leaving = trellis.highest - trellis.switch_cost
    cdef Body body = Body(max(trellis.paths.spam, leaving), 0, rows)
    if body.gain <= 0:
        # Chat throughout, which is judged whole.
        return Body(0, 0, rows)
    if leaving > trellis.paths.spam:
        body.end = 1
        while trellis.gains[body.end - 1] < trellis.highest:
            body.end += 1
    if trellis.lowest <= -trellis.switch_cost:
        body.start = body.end - 1
        while body.start and trellis.gains[body.start - 1] > -trellis.switch_cost:
            body.start -= 1
    return body
