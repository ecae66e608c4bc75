# The default HMM passes through three states in order: filler, the body, and filler again, from
# which it may return to the body. Filler is chat; the body is what a sender means, a notice or a
# lure. Emissions are log-odds against filler, so a path's gain is the sum over its body, less a
# cost for each change of state.

from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint8_t

from smsift.kernels.viterbi cimport Paths, Transitions, advance

cdef struct Trellis:
    Paths paths  # the best paths that would enter the body at the next row, and that are in it
    double* gains  # of the second of them, at each row
    double least_lead  # of the second over the first
    double highest
    double switch_cost
    double gap_cost  # to leave the body and return

cdef struct Body:
    # The best path's body is so many `rows` of those from `start` up to `end`.
    double gain
    int start
    int end
    int rows
    const uint8_t* marks  # of each row, if there are gaps

cdef enum Mark:
    STAYS = 1  # the best path to the next row's body is through this row's
    RETURNS = 2  # or else through the last PEAK, and not from the start
    PEAK = 4
    INSIDE = 8


cdef inline void begin(
    Trellis* trellis, double switch_cost, double gap_cost, double* gains
) noexcept nogil:
    """`gains` is scratch space, with room for every row, and must outlast the body."""
    trellis.switch_cost, trellis.gap_cost, trellis.gains = switch_cost, gap_cost, gains
    # A message that starts in the body pays nothing to enter it.
    trellis.paths = Paths(-switch_cost, 0)
    trellis.least_lead, trellis.highest = switch_cost, -INFINITY


cdef inline void extend(Trellis* trellis, Py_ssize_t row, double emission) noexcept nogil:
    """Take one Viterbi step. The gains stand in for back-pointers, which cost more to keep."""
    cdef Transitions moves = Transitions(0, -0.0, -INFINITY, -0.0)
    advance(&trellis.paths, &moves, 0, emission)
    cdef double gain = trellis.paths.spam
    trellis.gains[row] = gain
    trellis.paths.ham = _entry(trellis, trellis.highest)
    trellis.least_lead = min(gain - trellis.paths.ham, trellis.least_lead)
    trellis.highest = max(gain, trellis.highest)


cdef inline double _entry(const Trellis* trellis, double highest) noexcept nogil:
    return max(highest - trellis.gap_cost, -trellis.switch_cost)


cdef inline Body unbroken(double gain, int start, int end) noexcept nogil:
    return Body(gain, start, end, end - start, NULL)


cdef inline Body trace_back(const Trellis* trellis, int rows) noexcept nogil:
    """Choose between ending in the body, ending in filler, and having no body at all."""
    cdef double leaving = trellis.highest - trellis.switch_cost
    cdef double gain = max(trellis.paths.spam, leaving)
    cdef int end = rows
    if gain <= 0:
        # Chat throughout, which is judged whole.
        return unbroken(0, 0, rows)
    if leaving > trellis.paths.spam:
        end = 1
        while trellis.gains[end - 1] < trellis.highest:
            end += 1
    if trellis.least_lead > 0:
        return unbroken(gain, 0, end)
    return _follow(_back_pointers(trellis, end), gain, end)


cdef inline uint8_t* _back_pointers(const Trellis* trellis, int end) noexcept nogil:
    """Write each row's marks over the gains."""
    cdef uint8_t* marks = <uint8_t*>trellis.gains
    cdef double highest = -INFINITY, gain, entry
    cdef int row
    for row in range(end):
        gain, entry = trellis.gains[row], _entry(trellis, highest)
        marks[row] = (
            STAYS * (gain > entry)
            | RETURNS * (entry > -trellis.switch_cost)
            | PEAK * (gain > highest)
        )
        highest = max(gain, highest)
    return marks


cdef inline Body _follow(uint8_t* marks, double gain, int end) noexcept nogil:
    cdef int row = end - 1, rows = 1
    marks[row] |= INSIDE
    while row and marks[row - 1] & (STAYS | RETURNS):
        row -= 1
        if not marks[row] & STAYS:
            while not marks[row] & PEAK:
                row -= 1
        marks[row] |= INSIDE
        rows += 1
    if rows == end - row:
        return unbroken(gain, row, end)
    return Body(gain, row, end, rows, marks)


cdef inline bint covers(Body body, int row) noexcept nogil:
    return body.start <= row < body.end and (body.marks == NULL or body.marks[row] & INSIDE)


cdef inline int next_edge(Body body, int row) noexcept nogil:
    """Give the end of the part of the body, or of the gap, that has this row."""
    if body.marks == NULL:
        return body.end
    cdef bint inside = covers(body, row)
    while row < body.end and covers(body, row) == inside:
        row += 1
    return row


cdef inline int64_t sum_over(Body body, const int64_t* totals) noexcept nogil:
    """Add up the body's rows, given the total before each row."""
    cdef int64_t total = 0
    cdef int start = body.start, end
    while start < body.end:
        end = next_edge(body, start)
        total += totals[end] - totals[start]
        start = next_edge(body, end)
    return total
