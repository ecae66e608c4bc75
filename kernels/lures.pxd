# Business wording is never filler, so a lure pasted into a login code or a notice is part of one
# long body. It shows as a stretch around a risky link that is far more like spam than the whole.

from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from smsift.kernels cimport features as f
from smsift.kernels.body cimport Body
from smsift.kernels.tokens cimport CHINESE, GLYPH, Tokens

cdef enum:
    # In rows. With less on either side, the help link that ends a true code would stand alone.
    SHORTEST = 16
    LEAST_LEFT_OUT = 16
    LONGEST = 32
    STEP = 4
    TRIED_LINKS = 4

cdef struct Stretch:
    double margin
    int start
    int end


cdef inline Stretch most_like_spam(
    const Tokens* tokens, Body body, const int64_t* totals
) noexcept nogil:
    """`totals` has the sum of the centroid weights before each row."""
    cdef Stretch best = Stretch(-INFINITY, 0, 0)
    cdef int longest = min(<int>LONGEST, body.rows - LEAST_LEFT_OUT), link, row, length, start
    cdef double scale, margin
    for link in range(min(tokens.link_count, TRIED_LINKS)):
        if f.contact(tokens.links[link].findings) != f.RISKY_LINK:
            continue
        row = tokens.links[link].token + (f.LINK_ROWS - 1) * link
        length = SHORTEST
        while length <= longest:
            scale = f.length_scale(length)
            start = max(body.start, row + f.LINK_ROWS - length)
            while start <= min(row, body.end - length):
                margin = scale * (totals[start + length] - totals[start])
                if margin > best.margin:
                    best = Stretch(margin, start, start + length)
                start += 1
            length += STEP
    return best


cdef inline bint is_spaced(const Tokens* tokens, Stretch stretch) noexcept nogil:
    """In a script without spaces a row is a character or two, and a stretch too short to judge."""
    cdef int token, unspaced = 0
    for token in range(f.token_at(tokens, stretch.start), f.token_at(tokens, stretch.end - 1)):
        unspaced += tokens.items[token].kind in (GLYPH, CHINESE)
    return 4 * unspaced < stretch.end - stretch.start
