"""The features of links, and every row of a corpus for training."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcmp, memset

from smsift.kernels.texts cimport Texts
from smsift.kernels.tokenizer cimport Tokenizer
from smsift.kernels.tokens cimport first_bytes, hash_bytes, load

import numpy as np

TABLE_SIZE = 1 << TABLE_BITS

# Each group of features has its own stretch of the table, so that it can be weighed as one.
GROUPS = ("words", "pairs", "characters", "context", "shapes", "links")

cdef enum:
    NAMED_LINKS = 4  # later links are not compared with the words, which keeps the time linear


def slot_groups():
    """Give each slot of the table its index in GROUPS."""
    return np.repeat(np.array([1, 1, 2, 2, 0, 3, 4, 5], np.uint8), 1 << EIGHTH_BITS)


cdef void describe_link(const Tokens* tokens, const Link* link, uint32_t* row) noexcept nogil:
    cdef const uint8_t* text = tokens.folded
    cdef const Token* token = tokens.items + link.token
    cdef int32_t name = max(link.suffix - 1 - link.domain, 1), path = token.end - link.host_end, at
    cdef uint64_t hyphens = 0, digits = 0, vowels = 0, labels = 0, path_looks = 0
    memset(row, 0, (LINK_ROWS * ROW - 2) * sizeof(uint32_t))
    if link.findings & t.IP_ADDRESS:
        row[0] = row[1] = row[2] = row[3] = slot(LINKS, 30, t.IP_ADDRESS)
        return
    row[0] = slot(LINKS, 30, link.findings)
    row[1] = slot(LINKS, 31, hash_bytes(text + link.domain, link.host_end - link.domain))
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
    row[2] = slot(LINKS, 32, suffix)
    row[3] = slot(LINKS, 33, min(link.host_end - link.suffix, 4) + 8 * com)
    row[4] = slot(LINKS, 34, min(hyphens, 2))
    row[5] = slot(LINKS, 35, min(digits, 2))
    row[6] = slot(LINKS, 36, min(5 * vowels // name, 2) + 4 * min(name // 4, 4))
    row[7] = slot(LINKS, 37, min(labels - www, 3))
    row[8] = slot(LINKS, 38, min(link.host - token.start, 9) + 16 * www)
    row[9] = slot(LINKS, 39, path_looks + 8 * min((path + 4) // 6, 4))
    row[10] = slot(LINKS, 40, named)
    row[11] = slot(LINKS, 41, named + 2 * (hyphens > 0) + 4 * link.findings)
    row[12] = slot(LINKS, 42, first_bytes(load(text + link.domain), piece))
    row[13] = slot(LINKS, 43, first_bytes(load(text + link.domain + name - piece), piece))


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
    cdef Tokenizer tokenizer = Tokenizer()
    cdef const Tokens* tokens = &tokenizer.tokens
    starts = np.zeros(batch.count + 1, np.int64)
    rows = np.empty((32 * batch.count + 1, ROW), np.uint32)
    findings = np.empty(batch.count, np.uint32)
    cdef uint32_t[::1] finding_view = findings
    cdef int64_t[::1] start_view = starts
    cdef uint32_t[:, ::1] row_view = rows
    cdef Py_ssize_t index, token, used = 0
    cdef Walk walk
    for index in range(batch.count):
        tokenizer.read(batch.spans[index].data, batch.spans[index].size)
        if used + row_count(tokens) > row_view.shape[0]:
            row_view = None
            rows.resize((3 * (used + row_count(tokens)) // 2, ROW), refcheck=False)
            row_view = rows
        walk = begin_walk(tokens)
        for token in range(tokens.count):
            used += describe(&walk, tokens, tokens.items + token, &row_view[used, 0])
        start_view[index + 1] = used
        finding_view[index] = tokens.findings
    row_view = None
    rows.resize((used, ROW), refcheck=False)
    return rows, starts, findings


def offers_contact(texts):
    """Tell which texts have a risky link, a number to call or an address."""
    return np.array([contact(findings) != NO_CONTACT for findings in feature_rows(texts)[2]], bool)
