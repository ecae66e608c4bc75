"""A message's folded tokens, as training, scoring and the policy all read them."""

from libc.stdint cimport int32_t, uint64_t
from libc.stdlib cimport free, malloc

from smsift.kernels cimport tokens as t
from smsift.kernels.splitter cimport PADDING, split
from smsift.kernels.texts cimport TEXT_LIMIT, Texts
from smsift.kernels.tokens cimport Link, Token, origin

from collections import namedtuple

import numpy as np

from smsift.errors import InputError

MAX_TEXT_BYTES = TEXT_LIMIT
FoundLink = namedtuple("FoundLink", "start end host folded_host domain findings")

cdef enum:
    SCRATCH_PER_BYTE = 24  # a Han character takes 4 bytes of plain, and 69 to be cut


cdef class Listener:
    """Is shown each text's tokens as it is scored, which spares a second pass over the text."""

    cdef int hear(self, Py_ssize_t index, const Tokens* tokens, const uint8_t* text) except -1:
        return 0


cdef class Tokenizer:
    def __dealloc__(self):
        free(self.tokens.items)

    cdef int _reserve(self, Py_ssize_t size) except -1 nogil:
        cdef Tokens* tokens = &self.tokens
        cdef Py_ssize_t capacity = max(size, 2 * tokens.capacity, 256)
        cdef Py_ssize_t room = (2 * capacity + 2 * PADDING) // 8 * 8
        if size > TEXT_LIMIT:
            with gil:
                raise InputError(f"a text of {size} bytes is over the limit of {TEXT_LIMIT}")
        free(tokens.items)
        tokens.capacity = 0
        tokens.items = <Token*>malloc(
            room * (sizeof(Token) + sizeof(Link) + SCRATCH_PER_BYTE + sizeof(int32_t) + 5)
        )
        if tokens.items == NULL:
            with gil:
                raise MemoryError
        tokens.links = <Link*>(tokens.items + room)
        tokens.scratch = tokens.links + room
        tokens.origins = <int32_t*>(<uint8_t*>tokens.scratch + room * SCRATCH_PER_BYTE)
        tokens.plain = <uint8_t*>(tokens.origins + room)
        tokens.folded = tokens.plain + room
        tokens.classes = tokens.folded + room
        tokens.start_bits = tokens.classes + room
        tokens.letter_bits = tokens.start_bits + room
        tokens.capacity = min(capacity, TEXT_LIMIT)
        return 0

    cdef int read(self, const uint8_t* text, Py_ssize_t size) except -1 nogil:
        """Fill `self.tokens` from any bytes, in time linear in their number."""
        cdef Tokens* tokens = &self.tokens
        if size > tokens.capacity or not tokens.capacity:
            self._reserve(size)
        return split(tokens, text, size)


cdef Tokenizer _tokenized(Texts one):
    cdef Tokenizer tokenizer = Tokenizer()
    tokenizer.read(one.spans[0].data, one.spans[0].size)
    return tokenizer


cdef str _folded(const Tokens* tokens, int32_t start, int32_t end):
    return tokens.folded[start:end].decode("utf-8", "replace").replace("\x01", "☺")


def words(text):
    """List a text's folded tokens. Every currency sign reads as $, and every emoji as ☺."""
    cdef Tokenizer tokenizer = _tokenized(Texts((text,)))
    cdef Tokens* tokens = &tokenizer.tokens
    return [
        _folded(tokens, token.start, token.start + token.size)
        for token in tokens.items[:tokens.count]
    ]


def fold(text):
    """Join a text's folded tokens with spaces."""
    return " ".join(words(text))


def links(text):
    """List a text's links. Offsets count UTF-8 bytes of the text as written."""
    cdef Texts one = Texts((text,))
    cdef Tokenizer tokenizer = _tokenized(one)
    cdef Tokens* tokens = &tokenizer.tokens
    cdef Link link
    return [
        FoundLink(
            origin(tokens, tokens.items[link.token].start),
            origin(tokens, tokens.items[link.token].end),
            one.spans[0].data[origin(tokens, link.host):origin(tokens, link.host_end)]
            .decode("utf-8", "replace").lower(),
            _folded(tokens, link.host, link.host_end),
            _folded(tokens, link.domain, link.host_end),
            link.findings,
        )
        for link in tokens.links[:tokens.link_count]
    ]


def template_keys(texts):
    """Hash each text's wording and link domains, leaving out digits, references and paths."""
    cdef Texts batch = Texts(texts)
    cdef Tokenizer tokenizer = Tokenizer()
    result = np.empty(batch.count, np.uint64)
    cdef uint64_t[::1] keys = result
    cdef Py_ssize_t index
    with nogil:
        for index in range(batch.count):
            tokenizer.read(batch.spans[index].data, batch.spans[index].size)
            keys[index] = _template_key(&tokenizer.tokens)
    return result


cdef uint64_t _template_key(const Tokens* tokens) noexcept nogil:
    cdef uint64_t key = 1
    cdef const Token* token
    cdef const Link* link
    cdef int32_t index
    cdef bint variable, after_variable = False
    for index in range(tokens.count):
        token = tokens.items + index
        # Letters that touch digits may be part of a random reference, such as AB1234.
        variable = t.NUMBER <= token.kind <= t.REFERENCE or token.kind == t.WORD and (
            tokens.classes[token.end] & t.DIGIT
            or token.start > 0 and tokens.classes[token.start - 1] & t.DIGIT
        )
        if not variable:
            key = t.mix(token.hash, key)
        elif not after_variable:
            key = t.mix(t.NUMBER, key)
        after_variable = variable
    for index in range(tokens.link_count):
        link = tokens.links + index
        if not link.findings & t.IP_ADDRESS:
            key = t.mix(t.hash_bytes(tokens.folded + link.domain, link.host_end - link.domain), key)
    return key
