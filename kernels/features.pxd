# The features of a message: one row of table slots per token, plus a few for links.
# Training and scoring share these rows.

from libc.math cimport sqrt
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from smsift.kernels cimport tokens as t
from smsift.kernels.tokens cimport Link, Token, Tokens

cdef enum:
    ROW = 6
    TABLE_BITS = 19  # slot 0 stands for no feature, and its weights are always zero
    EIGHTH_BITS = TABLE_BITS - 3
    LINK_ROWS = 3

cdef enum Group:
    # Where the stretch starts, in eighths of the table. Pairs and characters take two eighths.
    PAIRS = 0
    CHARACTERS = 2
    WORDS = 4
    CONTEXT = 5
    SHAPES = 6
    LINKS = 7

# How a message asks to be answered. A lure is harmless without a way to bite.
cdef enum Contact:
    RISKY_LINK = 1
    NUMBER_OR_ADDRESS = 2
    NO_CONTACT = 3

# What the tokens so far leave for the next one.
cdef struct Walk:
    const Link* link
    uint64_t context_salt
    uint64_t previous
    uint64_t previous_look
    uint64_t earlier
    uint64_t triple
    uint64_t quadruple


cdef void describe_link(const Tokens* tokens, const Link* link, uint32_t* row) noexcept nogil


cdef inline double length_scale(int rows) noexcept nogil:
    """Scale a sum of rows to about unit length; a few stray words to less, as they prove little."""
    return 1 / sqrt(rows + 4)


cdef inline Py_ssize_t row_count(const Tokens* tokens) noexcept nogil:
    return tokens.count + (LINK_ROWS - 1) * tokens.link_count


cdef inline int token_at(const Tokens* tokens, int row) noexcept nogil:
    cdef int token = -1
    while row >= 0:
        token += 1
        row -= LINK_ROWS if tokens.items[token].kind == t.LINK else 1
    return token


cdef inline Contact contact(uint32_t findings) noexcept nogil:
    if findings & (t.UNKNOWN_DOMAIN | t.IP_ADDRESS | t.SHORTENER | t.MESSENGER):
        return RISKY_LINK
    return NUMBER_OR_ADDRESS if findings & (t.HAS_PHONE | t.HAS_EMAIL) else NO_CONTACT


cdef inline uint64_t salted(uint64_t salt, uint64_t value) noexcept nogil:
    return (value + salt * 0xD6E8FEB86659FD93ULL) * 0x9E3779B97F4A7C15ULL


cdef inline uint32_t slot(Group group, uint64_t salt, uint64_t value) noexcept nogil:
    cdef uint64_t hash = salted(salt, value)
    return (<uint32_t>group << EIGHTH_BITS) + (hash >> (64 - EIGHTH_BITS - (group < WORDS)))


cdef inline Walk begin_walk(const Tokens* tokens) noexcept nogil:
    return Walk(tokens.links, 10 + contact(tokens.findings), 0, 0, 0, 0, 0)


cdef inline int describe(
    Walk* walk, const Tokens* tokens, const Token* token, uint32_t* row
) noexcept nogil:
    """Write the next token's rows, and count them: one, or LINK_ROWS for a link."""
    cdef uint8_t kind = token.kind
    cdef uint64_t own = token.hash if kind != t.LINK else t.mix(t.LINK, walk.link.findings)
    cdef uint64_t pair = own + 3 * walk.previous, look = kind | <uint64_t>token.shape << 4
    cdef uint64_t looks = look | walk.previous_look << 10
    cdef uint64_t triple = own + 5 * walk.earlier, prefix, suffix
    walk.previous, walk.earlier, walk.previous_look = own, pair, look
    row[0] = slot(WORDS, 1, own)
    row[1] = slot(PAIRS, 2, pair)
    if kind == t.LINK:
        describe_link(tokens, walk.link, row + 2)
        walk.link += 1
        return LINK_ROWS
    if kind == t.GLYPH:
        row[2] = slot(CHARACTERS, 3, own + 5 * walk.triple)
        row[3] = slot(CHARACTERS, 4, triple)
        row[4] = slot(CONTEXT, walk.context_salt, triple)
        row[5] = slot(PAIRS, 8, own + 5 * walk.quadruple)
        walk.triple, walk.quadruple = triple, own + 5 * walk.triple
        return 1
    # The first four and last three letters, or one Chinese character at either end.
    prefix, suffix = <uint32_t>token.head, token.tail >> 40
    if token.head & 0x80:
        if kind == t.WORD:
            prefix, suffix = token.head, token.tail >> 16
        elif kind == t.CHINESE:
            prefix = t.first_bytes(token.head, 3)
    row[2] = slot(CHARACTERS, 5, prefix)
    row[3] = slot(CHARACTERS, 6, suffix)
    row[4] = slot(CONTEXT, walk.context_salt, own)
    row[5] = slot(SHAPES, 7, looks | _mark_after(tokens, token) << 20)
    return 1


cdef inline uint64_t _mark_after(const Tokens* tokens, const Token* token) noexcept nogil:
    """Give the punctuation that follows a token, or 0."""
    cdef uint64_t mark = tokens.folded[token.end]
    return mark & -<uint64_t>((tokens.classes[token.end] == 0) & (mark > 32))
