"""Turn tokens into rows of hashed features. Training and scoring share these rows."""

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcmp, memcpy, memset

from smsift.kernels cimport tokens as t
from smsift.kernels.texts cimport Texts
from smsift.kernels.tokens cimport Link, Token, Tokens, first_bytes, hash_bytes, load, mix

import numpy as np

TABLE_SIZE = 1 << TABLE_BITS

# Each group of features has its own stretch of the table, so that it can be weighed as one.
GROUPS = ("words", "pairs", "characters", "context", "shapes", "links")

cdef enum Group:
    # Where the stretch starts, in eighths of the table. Pairs and characters take two eighths.
    PAIRS = 0
    CHARACTERS = 2
    WORDS = 4
    CONTEXT = 5
    SHAPES = 6
    LINKS = 7

cdef enum:
    EIGHTH_BITS = TABLE_BITS - 3
    NAMED_LINKS = 4  # later links are not compared with the words, which keeps the time linear


def slot_groups():
    """Give each slot of the table its index in GROUPS."""
    return np.repeat(np.array([1, 1, 2, 2, 0, 3, 4, 5], np.uint8), 1 << EIGHTH_BITS)


cdef inline uint32_t _slot(Group group, uint64_t salt, uint64_t value) noexcept nogil:
    cdef uint64_t hash = (value + salt * 0xD6E8FEB86659FD93ULL) * 0x9E3779B97F4A7C15ULL
    return (<uint32_t>group << EIGHTH_BITS) + (hash >> (64 - EIGHTH_BITS - (group < WORDS)))


cdef class Extractor(Tokenizer):
    def __dealloc__(self):
        free(self.rows)

    cdef int extract(self, const unsigned char* text, Py_ssize_t size) except -1 nogil:
        """Fill `rows`: one for each token, and more after each link."""
        self.read(text, size)
        cdef const Tokens* tokens = &self.tokens
        cdef uint32_t* grown
        self.row_count = tokens.count + ROWS_PER_LINK * tokens.link_count
        if self.row_count > self.row_capacity:
            grown = <uint32_t*>realloc(self.rows, 2 * self.row_count * ROW * sizeof(uint32_t))
            if grown == NULL:
                with gil:
                    raise MemoryError
            self.rows, self.row_capacity = grown, 2 * self.row_count
        _fill(tokens, self.rows)
        return 0


cdef inline uint64_t _contact(uint32_t findings) noexcept nogil:
    """Say how the message asks to be answered. A lure is harmless without a way to bite."""
    if findings & (t.UNKNOWN_DOMAIN | t.IP_ADDRESS | t.SHORTENER | t.MESSENGER):
        return 1
    return 2 if findings & (t.HAS_PHONE | t.HAS_EMAIL) else 3


cdef inline void _fill(const Tokens* tokens, uint32_t* row) noexcept nogil:
    cdef const Token* token = tokens.items
    cdef const Token* stop = token + tokens.count
    cdef const Link* link = tokens.links
    cdef uint64_t contact = _contact(tokens.findings)
    cdef uint64_t own, pair, previous = 0, earlier = 0, look, previous_look = 0
    cdef uint64_t triple = 0, previous_triple, quadruple = 0
    cdef int wide
    while token < stop:
        own = token.hash if token.kind != t.LINK else mix(t.LINK, link.findings)
        pair = own + 3 * previous
        look = token.kind | token.shape << 4
        row[0] = _slot(WORDS, 1, own)
        row[1] = _slot(PAIRS, 2, pair)
        if token.kind == t.GLYPH:
            row[2] = _slot(CHARACTERS, 3, own + 5 * triple)
            previous_triple, triple = triple, own + 5 * earlier
            row[3] = _slot(CHARACTERS, 4, triple)
            row[4] = _slot(CONTEXT, 10 + contact, triple)
            row[5] = _slot(PAIRS, 8, own + 5 * quadruple)
            quadruple = own + 5 * previous_triple
        elif token.kind == t.LINK:
            _describe_link(tokens, link, row + 2)
            row += ROWS_PER_LINK * ROW
            link += 1
        else:
            # The first four and last three letters, or one Chinese character at either end.
            wide = (token.head >> 7 & 1) & (token.kind == t.WORD)
            row[2] = _slot(
                CHARACTERS, 5, first_bytes(token.head, (4 << wide) - (token.kind == t.CHINESE))
            )
            row[3] = _slot(CHARACTERS, 6, token.tail >> (40 - 24 * wide))
            row[4] = _slot(CONTEXT, 10 + contact, own)
            row[5] = _slot(SHAPES, 7, look | previous_look << 10 | _mark_after(tokens, token) << 20)
        previous, earlier, previous_look = own, pair, look
        token += 1
        row += ROW


cdef inline uint64_t _mark_after(const Tokens* tokens, const Token* token) noexcept nogil:
    """Give the punctuation that follows a token, or 0."""
    cdef uint8_t mark = tokens.folded[token.end]
    return mark * ((tokens.classes[token.end] == 0) & (mark > 32))


cdef void _describe_link(const Tokens* tokens, const Link* link, uint32_t* row) noexcept nogil:
    cdef const uint8_t* text = tokens.folded
    cdef const Token* token = tokens.items + link.token
    cdef int32_t name = max(link.suffix - 1 - link.domain, 1), path = token.end - link.host_end, at
    cdef uint64_t hyphens = 0, digits = 0, vowels = 0, labels = 0, path_looks = 0
    memset(row, 0, ((ROWS_PER_LINK + 1) * ROW - 2) * sizeof(uint32_t))
    if link.findings & t.IP_ADDRESS:
        row[0] = row[1] = row[2] = row[3] = _slot(LINKS, 30, t.IP_ADDRESS)
        return
    row[0] = _slot(LINKS, 30, link.findings)
    row[1] = _slot(LINKS, 31, hash_bytes(text + link.domain, link.host_end - link.domain))
    if not link.findings & t.UNKNOWN_DOMAIN:
        row[2] = row[3] = row[0]
        return
    for at in range(link.host, link.suffix):
        hyphens += text[at] == c"-"
        labels += text[at] == c"."
        digits += tokens.classes[at] >> 1 & 1
        vowels += (at >= link.domain) & (0x208222 >> (text[at] & 31) & text[at] >> 6 & 1)
    for at in range(link.host_end, token.end):
        path_looks |= tokens.classes[at] & (t.DIGIT | t.CAPITAL) | (text[at] == c"?")
    cdef uint64_t suffix = hash_bytes(text + link.suffix, link.host_end - link.suffix)
    cdef uint64_t www = memcmp(text + link.host, b"www.", 4) == 0
    cdef uint64_t com = memcmp(text + link.suffix, b"com", 3) == 0
    cdef int piece = min(name, 4)
    cdef uint64_t named = _names_sender(tokens, link, name)
    row[2] = _slot(LINKS, 32, suffix)
    row[3] = _slot(LINKS, 33, min(link.host_end - link.suffix, 4) + 8 * com)
    row[4] = _slot(LINKS, 34, min(hyphens, 2))
    row[5] = _slot(LINKS, 35, min(digits, 2))
    row[6] = _slot(LINKS, 36, min(5 * vowels // name, 2) + 4 * min(name // 4, 4))
    row[7] = _slot(LINKS, 37, min(labels - www, 3))
    row[8] = _slot(LINKS, 38, min(link.host - token.start, 9) + 16 * www)
    row[9] = _slot(LINKS, 39, path_looks + 8 * min((path + 4) // 6, 4))
    row[10] = _slot(LINKS, 40, named)
    row[11] = _slot(LINKS, 41, named + 2 * (hyphens > 0) + 4 * link.findings)
    row[12] = _slot(LINKS, 42, first_bytes(load(text + link.domain), piece))
    row[13] = _slot(LINKS, 43, first_bytes(load(text + link.domain + name - piece), piece))


cdef bint _names_sender(const Tokens* tokens, const Link* link, int32_t name) noexcept nogil:
    """Tell whether the domain starts like a capitalised word of the text, as a sender's does."""
    if link - tokens.links >= NAMED_LINKS or name < 3:
        return False
    cdef uint64_t start = first_bytes(load(tokens.folded + link.domain), 3)
    cdef const Token* token
    cdef int32_t index
    cdef bint found = False
    for index in range(tokens.count):
        token = tokens.items + index
        found |= (first_bytes(token.head, 3) == start) & token.shape
    return found & 1


def feature_rows(texts):
    """Give every row of every text, the offset of each text's first row, and its findings."""
    cdef Texts batch = Texts(texts)
    cdef Extractor extractor = Extractor()
    starts = np.zeros(batch.count + 1, np.int64)
    rows = np.empty((32 * batch.count + 1, ROW), np.uint32)
    findings = np.empty(batch.count, np.uint32)
    cdef uint32_t[::1] finding_view = findings
    cdef int64_t[::1] start_view = starts
    cdef uint32_t[:, ::1] row_view = rows
    cdef Py_ssize_t index, used = 0
    for index in range(batch.count):
        extractor.extract(batch.spans[index].data, batch.spans[index].size)
        if used + extractor.row_count > row_view.shape[0]:
            row_view = None
            rows.resize((3 * (used + extractor.row_count) // 2, ROW), refcheck=False)
            row_view = rows
        if extractor.row_count:
            memcpy(&row_view[used, 0], extractor.rows, extractor.row_count * ROW * sizeof(uint32_t))
        used += extractor.row_count
        start_view[index + 1] = used
        finding_view[index] = extractor.tokens.findings
    row_view = None
    rows.resize((used, ROW), refcheck=False)
    return rows, starts, findings
