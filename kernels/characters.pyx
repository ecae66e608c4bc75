"""Simplify characters: width, style, accents, invisibles, look-alikes, traditional Chinese."""

from libc.stdint cimport int32_t

from smsift.kernels.tokens cimport DISGUISED, GLYPH_MARK, HAN_MARK

import zlib

from smsift.kernels.bundled import read_table

# A table entry, as scripts/build_tables.py writes it: twin << 24 | kind << 21 | target. The twin
# is the look-alike in the other alphabet. An ASCII or STYLED target is up to three 7-bit bytes.
cdef enum:
    TABLE_SIZE = 0x20000
    TARGET_MASK = 0x1FFFFF
    CYRILLIC_BLOCK = 0x400

cdef enum Kind:
    ASCII, STYLED, INVISIBLE, LETTER, HAN, GLYPH, ACCENT

cdef enum Alphabet:
    AS_WRITTEN, TO_LATIN, TO_CYRILLIC

cdef bytes table_bytes = zlib.decompress(read_table("characters.zlib"), bufsize=4 * TABLE_SIZE)
cdef const uint32_t* table = <const uint32_t*><const char*>table_bytes


cdef inline uint32_t _entry(uint32_t point) noexcept nogil:
    if point < TABLE_SIZE:
        return table[point]
    if point < 0x40000:
        return GLYPH << 21 | point
    return INVISIBLE << 21


cdef inline Kind _kind(uint32_t entry) noexcept nogil:
    return <Kind>(entry >> 21 & 7)


cdef inline bint _is_latin(uint32_t byte) noexcept nogil:
    return <uint8_t>((byte | 32) - 97) < 26


cdef inline int _encode(uint8_t* out, uint32_t point) noexcept nogil:
    cdef int length = 2 + (point >= 0x800) + (point >= 0x10000)
    cdef int index
    for index in range(length - 1, 0, -1):
        out[index] = 0x80 | point & 0x3F
        point >>= 6
    out[0] = <uint8_t>(0xF00 >> length | point)
    return length


cdef uint32_t plain_character(uint32_t point, bint* letter) noexcept nogil:
    """Give a letter's plain form, "0" for a digit, and 0 for what does not show. Signs stay."""
    cdef uint32_t entry = _entry(point), first = entry & 0x7F
    cdef Kind kind = _kind(entry)
    letter[0] = kind > STYLED or _is_latin(first)
    if kind == INVISIBLE or kind == ACCENT:
        return 0
    if letter[0]:
        return entry & TARGET_MASK | (32 if kind <= STYLED else 0)
    return c"0" if <uint8_t>(first - 48) < 10 else point


cdef Alphabet _word_alphabet(const uint8_t* text, int start, int size, int* end) noexcept nogil:
    """Decide whether the word at `start` mixes alphabets, and which one it imitates."""
    cdef int latin = 0, latin_twins = 0, foreign = 0, foreign_twins = 0, cyrillic = 0, length
    cdef uint32_t point, entry
    while start < size:
        length = decode(text + start, size - start, &point)
        entry = _entry(point)
        if _kind(entry) == LETTER:
            foreign += 1
            foreign_twins += entry >> 24 != 0
            cyrillic += point >> 8 == 4
        elif _kind(entry) <= STYLED and _is_latin(entry & 0x7F):
            latin += 1
            latin_twins += entry >> 24 != 0
        elif _kind(entry) != INVISIBLE and _kind(entry) != ACCENT:
            break
        start += length
    end[0] = start
    if latin and foreign == foreign_twins:
        return TO_LATIN
    if latin and latin == latin_twins and foreign == cyrillic:
        return TO_CYRILLIC
    return AS_WRITTEN


cdef void simplify(Tokens* tokens, const uint8_t* text, int size) noexcept nogil:
    """Fill `plain` and `origins`, with at most two bytes for each byte of the text."""
    cdef uint8_t* out = tokens.plain
    cdef int32_t* origins = tokens.origins
    cdef int at = 0, written = 0, word_end = 0, styled = 0, hidden = 0, length, first, index
    cdef int last_styled = -1  # a word may be read twice, and its letters count once
    cdef uint32_t point, entry, target
    cdef Alphabet alphabet = AS_WRITTEN
    cdef bint east_asian = False
    cdef Kind kind
    while at < size:
        if at >= word_end and <uint8_t>(text[at] - 32) < 95:
            out[written] = text[at]
            origins[written] = at
            written += 1
            at += 1
            continue
        length = decode(text + at, size - at, &point)
        entry = _entry(point)
        kind = _kind(entry)
        if kind == HAN and 0x800 <= entry & TARGET_MASK < 0x10000:
            out[written] = HAN_MARK
            _encode(out + written + 1, entry & TARGET_MASK)
            for index in range(4):
                origins[written + index] = at
            written, at, east_asian = written + 4, at + length, True
            continue
        if kind == LETTER and at >= word_end:
            while written and origins[written - 1] >= word_end and _is_latin(out[written - 1]):
                written -= 1
                at = origins[written]
            # The word may begin inside a character's expansion, as in a/c.
            while written and origins[written - 1] == at:
                written -= 1
            alphabet = _word_alphabet(text, at, size, &word_end)
            if word_end <= at:
                word_end = at + 1
            if alphabet == TO_LATIN:
                tokens.findings |= DISGUISED
            continue
        target = entry & TARGET_MASK
        if at < word_end and entry >> 24:
            if alphabet == TO_LATIN and kind == LETTER:
                kind, target = ASCII, entry >> 24
            elif alphabet == TO_CYRILLIC and kind == ASCII:
                kind, target = LETTER, CYRILLIC_BLOCK + (entry >> 24)
        first = written
        if kind <= STYLED:
            if kind == STYLED and at > last_styled:
                styled, last_styled = styled + 1, at
            while target:
                out[written] = target & 0x7F
                written += 1
                target >>= 7
        elif kind == INVISIBLE:
            hidden += (
                written > 0 and _is_latin(out[written - 1])
                and at + length < size and _is_latin(text[at + length])
            )
        elif kind != ACCENT:
            if kind != LETTER:
                east_asian = True
                out[written] = HAN_MARK if kind == HAN else GLYPH_MARK
                written += 1
            written += _encode(out + written, target)
        for index in range(first, written):
            origins[index] = at
        at += length
    # Full-width letters are ordinary beside Chinese or Japanese.
    if hidden or (styled >= 3 and not east_asian):
        tokens.findings |= DISGUISED
    origins[written] = size
    tokens.size = written
