"""Walk through a message, and hand each stretch that is no plain word to its reader."""

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from smsift.kernels cimport tokens as t
from smsift.kernels.characters cimport decode, simplify
from smsift.kernels.disguises cimport read_broken, read_mixed, read_spaced
from smsift.kernels.links cimport read_link, scheme_size
from smsift.kernels.numbers cimport read_number
from smsift.kernels.segmenter cimport cut_han, load_dictionary
from smsift.kernels.tokens cimport Token, add_shape, add_text, load, run_end

cdef enum:
    HAN_BYTES = 4
    WINDOW = 56  # the bits that one unaligned load is sure to give

cdef bint dictionary_loaded = False

# A word may go on if the two bytes after it share a bit here: a sign and a letter, ":/" or "--".
cdef uint8_t[256] first_joins = [
    (byte != 32) | 2 * (byte == ord(":")) | 4 * (byte == ord("-")) for byte in range(256)
]
cdef uint8_t[256] second_joins = [
    (byte >= 128 or chr(byte).isalnum()) | 2 * (byte == ord("/")) | 4 * (byte == ord("-"))
    for byte in range(256)
]


cdef int split(Tokens* tokens, const uint8_t* text, Py_ssize_t size) except -1 nogil:
    tokens.count = tokens.link_count = tokens.findings = 0
    tokens.size = size
    memcpy(tokens.plain, text, size)
    tokens.simplified = _classify(tokens)
    if tokens.simplified:
        simplify(tokens, text, size)
        _classify(tokens)
    _gather_bits(tokens)
    return _read_all(tokens)


cdef inline bint _classify(Tokens* tokens) noexcept nogil:
    """Fill `folded` and `classes`, and tell whether any byte needs simplifying."""
    cdef const uint8_t* plain = tokens.plain
    cdef uint8_t* folded = tokens.folded
    cdef uint8_t* classes = tokens.classes
    cdef Py_ssize_t size = tokens.size, at
    cdef uint8_t byte, capital, digit, letter, sign, unusual = 0
    memset(tokens.plain + size, c" ", 16)
    # Free of branches and in whole blocks, so that the compiler vectorises it.
    for at in range((size + 15) // 16 * 16):
        byte = plain[at]
        capital = <uint8_t>(byte - 65) < 26
        digit = <uint8_t>(byte - 48) < 10
        letter = (<uint8_t>((byte | 32) - 97) < 26) | (byte >= 0x80)
        sign = (byte == c"$") | (<uint8_t>(byte - 1) < 3)
        unusual |= (byte >= 0x7F) | ((byte < 32) & (byte != 10))
        folded[at] = byte | (32 if capital else 0)
        classes[at] = (
            (t.ALPHANUMERIC | t.STARTS_TOKEN | t.LETTER if letter else 0)
            | (t.ALPHANUMERIC | t.STARTS_TOKEN | t.DIGIT if digit else 0)
            | (t.CAPITAL if capital else 0)
            | (t.STARTS_TOKEN if sign else 0)
        )
    memset(folded + size, 0, PADDING)
    memset(classes + size, 0, PADDING)
    return unusual


cdef inline void _gather_bits(Tokens* tokens) noexcept nogil:
    cdef const uint8_t* classes = tokens.classes
    cdef uint8_t* starts = tokens.start_bits
    cdef uint8_t* letters = tokens.letter_bits
    cdef Py_ssize_t size = tokens.size, index
    cdef uint64_t eight
    for index in range(size // 8 + 1):
        eight = load(classes + 8 * index)
        starts[index] = gathered(eight, t.STARTS_TOKEN)
        letters[index] = gathered(eight, t.LETTER)
    memset(starts + size // 8 + 1, 0, 16)
    memset(letters + size // 8 + 1, 0, 16)
    # A sentinel, which ends the search for the next token.
    starts[(size + 1) // 8] |= 1 << (size + 1) % 8


cdef inline int _read_all(Tokens* tokens) except -1 nogil:
    cdef int32_t at = 0, searched = 0
    while True:
        at = _read_plain_words(tokens, at)
        if at >= tokens.size:
            return 0
        if tokens.classes[at] & t.ALPHANUMERIC:
            at = _read_compound(tokens, at, &searched)
        else:
            at = _read_marked(tokens, at)


cdef inline int32_t _read_plain_words(Tokens* tokens, Py_ssize_t at) noexcept nogil:
    """Add words until a token that may be more than a word, and return where that one starts.

    This is where most of the time goes. One bit a byte, 64 at a time, finds each word's edges
    without waiting for the word before it.
    """
    cdef const uint8_t* folded = tokens.folded
    cdef const uint8_t* classes = tokens.classes
    cdef Token* token = tokens.items + tokens.count
    cdef uint64_t starts, letters, edges, beyond = ~(<uint64_t>0) << WINDOW
    cdef Py_ssize_t start, end, first_other
    while True:
        starts, letters = _bits(tokens.start_bits, at), _bits(tokens.letter_bits, at)
        first_other = at + t.trailing_zeros(starts & ~letters | beyond)
        edges = letters ^ letters << 1 | beyond
        while True:
            start = at + t.trailing_zeros(edges)
            edges &= edges - 1
            end = at + t.trailing_zeros(edges)
            edges &= edges - 1
            if end >= first_other or _may_continue(folded, classes, start, end):
                break
            t.set_text(token, folded + start, classes + start, end - start)
            token.start, token.end, token.kind = start, end, t.WORD
            token += 1
        start = min(start, first_other)
        if start == at or min(end, first_other) < at + WINDOW:
            tokens.count = token - tokens.items
            return start
        at = start


cdef inline uint64_t _bits(const uint8_t* bits, Py_ssize_t at) noexcept nogil:
    return load(bits + (at >> 3)) >> (at & 7)


cdef inline bint _may_continue(
    const uint8_t* folded, const uint8_t* classes, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    """Tell whether a word may be the start of a link, a broken word or spaced letters."""
    cdef uint8_t spaced = (end - start == 1) & ~classes[end + 2]
    return (first_joins[folded[end]] | spaced) & second_joins[folded[end + 1]]


cdef int32_t _read_compound(Tokens* tokens, int32_t start, int32_t* searched) noexcept nogil:
    """Read whatever begins with a letter or a digit and may be more than a plain word."""
    cdef int32_t end = run_end(tokens, start, t.ALPHANUMERIC), stop = 0, at
    cdef int32_t letters = run_end(tokens, start, t.LETTER)
    cdef uint8_t after = tokens.folded[end]
    if after in b".-_@:" and tokens.folded[end + 1] > 32:
        stop = read_link(tokens, start, searched)
    if not stop and after == c":" and letters == end:
        # A link glued to the word before it.
        for at in range(max(start + 1, end - 5), end - 3):
            if scheme_size(tokens, at):
                add_text(tokens, t.WORD, start, at - start, at)
                return at
    if not stop and letters == end == start + 1:
        stop = read_spaced(tokens, start)
    if not stop and letters > start and after in b".-_*@$" and t.is_letter(tokens, end + 1):
        stop = read_broken(tokens, start)
    if not stop and letters < end and run_end(tokens, start, t.DIGIT) < end:
        stop = read_mixed(tokens, start, end)
    if stop:
        return stop
    if letters == start:
        return read_number(tokens, start)
    add_text(tokens, t.WORD, start, letters - start, letters)
    return letters


cdef int32_t _read_marked(Tokens* tokens, int32_t at) except -1 nogil:
    cdef uint8_t mark = tokens.folded[at]
    cdef uint32_t point
    cdef int32_t size
    if mark == t.HAN_MARK:
        return _read_chinese(tokens, at)
    if mark == t.GLYPH_MARK:
        size = decode(tokens.folded + at + 1, 4, &point)
        add_text(tokens, t.GLYPH, at + 1, size, at + 1 + size)
        return at + 1 + size
    add_shape(tokens, t.SYMBOL, mark, at, at + 1)
    return at + 1


cdef int32_t _read_chinese(Tokens* tokens, int32_t start) except -1 nogil:
    global dictionary_loaded
    if not dictionary_loaded:
        with gil:
            load_dictionary()
            dictionary_loaded = True
    cdef uint8_t* text = tokens.folded + start
    cdef uint32_t* characters = <uint32_t*>tokens.scratch
    cdef int32_t count = 0, first = 0, index
    while text[HAN_BYTES * count] == t.HAN_MARK:
        decode(text + HAN_BYTES * count + 1, 3, characters + count)
        count += 1
    cdef uint8_t* ends = <uint8_t*>(characters + count)
    cut_han(characters, count, ends, <uint64_t*>tokens.scratch + (5 * count + 7) // 8)
    for index in range(count):
        memcpy(
            text + HAN_BYTES * first + 3 * (index - first),
            tokens.plain + start + HAN_BYTES * index + 1,
            3,
        )
        if ends[index]:
            add_text(
                tokens,
                t.CHINESE,
                start + HAN_BYTES * first,
                3 * (index + 1 - first),
                start + HAN_BYTES * (index + 1),
            )
            first = index + 1
    return start + HAN_BYTES * count
