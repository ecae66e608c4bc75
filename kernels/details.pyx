"""A second look at a message that may be spam: the spelling and the layout of its body.

Each detail counts once, and their vector has unit length. That is several times the work of
the first look, so plain ham does without.
"""

cimport cython
from libc.math cimport log2, sqrt
from libc.stdint cimport int16_t, int32_t, int64_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memset

from smsift.kernels.body cimport next_edge, unbroken
from smsift.kernels.characters cimport decode, plain_character
from smsift.kernels.features cimport ROW, TABLE_BITS, row_count, salted, token_at
from smsift.kernels.texts cimport Texts, fetch_early
from smsift.kernels.tokenizer cimport Tokenizer
from smsift.kernels.tokens cimport origin

import numpy as np

from smsift.kernels.model_arrays import checked, numbers

cdef enum:
    DETAIL_BITS = TABLE_BITS - 1
    LONGEST = 5  # characters in a detail
    MOST_CHARACTERS = 400  # the rest of a longer body is not read
    MOST_DETAILS = 4096  # a character gives nine at most, and the edges under twenty
    FIRST_IDEOGRAPHIC = 0x3000  # from here on, two characters say as much as five letters
    # These stand among the characters, which are all lower.
    WORD = 0x200000
    CAPITALS = 0x200001
    EDGE = 0x200002

cdef enum Salt:
    SPELLING = 0
    LAYOUT = 8  # the text with each word as one WORD, and each number as one digit
    AT_EDGE = 16
    LENGTH = 32
    CASING = 40  # the text with each stretch of letters as WORD or CAPITALS

DETAIL_SLOTS = 1 << DETAIL_BITS

cdef bint is_letter
cdef uint32_t[128] plain_ascii = [plain_character(byte, &is_letter) for byte in range(128)]

cdef struct Details:
    int32_t count
    uint32_t slots[MOST_DETAILS]
    uint8_t seen[MOST_DETAILS]

# Apart from the arrays, so that it can stay in registers.
cdef struct Cursor:
    uint32_t* slot
    uint8_t* seen
    uintptr_t table

cdef struct Totals:
    int32_t weight
    double unit

# The hashes of the last one, two and more characters.
cdef struct Runs:
    uint64_t hashes[LONGEST]
    int count


@cython.final
cdef class SecondLook:
    """A row of the table has a detail's weight, and what it adds to the squared length."""

    def __cinit__(self, arrays):
        self.table = checked(arrays, "details", np.int16, (DETAIL_SLOTS, 2))
        scales = numbers(arrays, "detail_scales", (4,), -1e12, 1e12)
        self.floor, self.share, self.bias, self.scale = scales

    cdef double odds(self, const Tokens* tokens, const uint8_t* text, Body body) noexcept nogil:
        """Give the log-odds to add to `share` of the first look's."""
        cdef Details details
        _gather(&details, tokens, text, body, &self.table[0, 0], NULL)
        cdef Totals totals = _totals(self, &details)
        return self.bias + totals.weight * totals.unit

    cdef list by_token(self, const Tokens* tokens, const uint8_t* text, Body body):
        """Share those log-odds, but for the bias, among the tokens at which the details end."""
        cdef Details details
        cdef int32_t[MOST_DETAILS] places
        memset(places, 0, sizeof(places))
        _gather(&details, tokens, text, body, NULL, places)
        cdef double unit = _totals(self, &details).unit
        cdef list shares = [0.0] * tokens.count
        cdef int32_t index, token = 0
        for index in range(details.count):
            while token + 1 < tokens.count and _start(tokens, token + 1) <= places[index]:
                token += 1
            shares[token] += unit * self.table[details.slots[index], 0]
        return shares


cdef inline Totals _totals(SecondLook look, const Details* details) noexcept nogil:
    cdef const int16_t* table = &look.table[0, 0]
    cdef int32_t index, weight = 0, squared_length = 0
    for index in range(details.count):
        weight += table[2 * details.slots[index]]
        squared_length += table[2 * details.slots[index] + 1]
    return Totals(weight, look.scale / sqrt(max(squared_length, 1)))


cdef void _gather(
    Details* details,
    const Tokens* tokens,
    const uint8_t* text,
    Body body,
    const int16_t* table,
    int32_t* places,
) noexcept nogil:
    """If there is a `table`, start fetching each detail's row of it.

    If there are `places`, note each character's offset at the index of its first detail.
    """
    cdef int32_t at = 0, stop = 0, row = body.start, first
    cdef uint32_t point, look
    cdef bint letter, capital
    cdef Runs spelling, layout, casing
    memset(&spelling, 0, sizeof(Runs))
    layout = casing = spelling
    memset(details.seen, 0, MOST_DETAILS)
    cdef Cursor cursor = Cursor(&details.slots[0], &details.seen[0], <uintptr_t>table)
    while (at < stop or row < body.end) and spelling.count < MOST_CHARACTERS:
        if at >= stop:
            first = token_at(tokens, row)
            at = max(at, _start(tokens, first)) if first else at
            row = next_edge(body, row)
            stop = _start(tokens, token_at(tokens, row - 1) + 1)
            row = next_edge(body, row)
            continue
        if places != NULL:
            places[cursor.slot - details.slots] = at
        capital = c"A" <= text[at] <= c"Z"
        if text[at] < 128:
            point = plain_ascii[text[at]]
            letter = c"a" <= point <= c"z"
            at += 1
        else:
            at += decode(text + at, stop - at, &point)
            point = plain_character(point, &letter)
        if not point:
            continue
        _extend(&spelling, point)
        _add_runs(&cursor, &spelling, SPELLING, 1, LONGEST if point < FIRST_IDEOGRAPHIC else 2)
        _add_beginning(&cursor, &spelling, SPELLING)
        look = WORD if letter else point
        if look != layout.hashes[0] or not (letter or point == c"0"):
            _extend(&layout, look)
            _add_runs(&cursor, &layout, LAYOUT, 3, LONGEST)
            _add_beginning(&cursor, &layout, LAYOUT)
        look = CAPITALS if capital else look
        if look != casing.hashes[0] or not letter:
            _extend(&casing, look)
            _add_runs(&cursor, &casing, CASING, 4, 4)
    _extend(&spelling, EDGE)
    _extend(&layout, EDGE)
    _add_runs(&cursor, &spelling, SPELLING, 2, LONGEST)
    _add_runs(&cursor, &layout, LAYOUT, 2, LONGEST)
    _add(&cursor, LENGTH, <int>(3 * log2(spelling.count)))
    _add(&cursor, LENGTH + 1, <int>(1.5 * log2(spelling.count)))
    details.count = cursor.slot - details.slots


cdef inline int32_t _start(const Tokens* tokens, int32_t token) noexcept nogil:
    """Give a token's offset in the text as written, or that of the end."""
    return origin(tokens, tokens.items[token].start if token < tokens.count else tokens.size)


cdef inline void _extend(Runs* runs, uint32_t point) noexcept nogil:
    cdef int length
    for length in range(LONGEST - 1, 0, -1):
        runs.hashes[length] = runs.hashes[length - 1] * 0x9E3779B20CD843C7ULL + point
    runs.hashes[0] = point
    runs.count += 1


cdef inline void _add_runs(
    Cursor* cursor, const Runs* runs, int salt, int shortest, int longest
) noexcept nogil:
    cdef int length
    for length in range(shortest, longest + 1):
        _add(cursor, salt + length, runs.hashes[length - 1])


cdef inline void _add_beginning(Cursor* cursor, const Runs* runs, int salt) noexcept nogil:
    if runs.count < LONGEST:
        _add(cursor, salt + AT_EDGE, runs.hashes[LONGEST - 1])


cdef inline void _add(Cursor* cursor, uint64_t salt, uint64_t value) noexcept nogil:
    """Add a detail unless it is remembered. `seen` forgets a few, and never errs otherwise."""
    cdef uint32_t slot = salted(salt, value) >> (64 - DETAIL_BITS)
    cdef uint8_t tag = slot // MOST_DETAILS + 1
    fetch_early(<void*>(cursor.table + 2 * sizeof(int16_t) * slot))
    cursor.slot[0] = slot
    cursor.slot += cursor.seen[slot % MOST_DETAILS] != tag
    cursor.seen[slot % MOST_DETAILS] = tag


def detail_rows(texts, const int64_t[::1] starts, const int64_t[::1] ends):
    """Give the details of each text's body, as rows padded with slot 0, and each first row.

    A body is the feature rows from its start up to its end, and has one at least.
    """
    cdef Texts batch = Texts(texts)
    cdef Tokenizer tokenizer = Tokenizer()
    cdef const Tokens* tokens = &tokenizer.tokens
    cdef Details details
    cdef Body body
    cdef Py_ssize_t index
    cdef bytearray slots = bytearray()
    firsts = [0]
    for index in range(batch.count):
        tokenizer.read(batch.spans[index].data, batch.spans[index].size)
        if not 0 <= starts[index] < ends[index] <= row_count(tokens):
            raise ValueError("a body must lie within its text")
        body = unbroken(0, starts[index], ends[index])
        _gather(&details, tokens, batch.spans[index].data, body, NULL, NULL)
        slots += (<char*>details.slots)[:sizeof(uint32_t) * details.count]
        slots += bytes(sizeof(uint32_t) * (ROW - 1 - (details.count - 1) % ROW))
        firsts.append(len(slots) // (sizeof(uint32_t) * ROW))
    return np.frombuffer(slots, np.uint32).reshape(-1, ROW), np.array(firsts, np.int64)
