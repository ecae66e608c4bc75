"""Undo disguised words: m o n e y, mo.ney and m0ney.

Each reader adds tokens and returns where it stopped, or returns 0 and changes nothing. Only a
common word counts as a disguise, so that a booking reference or a missing space is no evidence.
"""

from libc.string cimport memcpy

from smsift.kernels cimport tokens as t
from smsift.kernels.names cimport BRAND, COMMON_WORD, roles
from smsift.kernels.tokens cimport add_shape, add_text, is_letter, run_end

cdef enum:
    LONGEST_WORD = 24
    FEWEST_SPACED = 3
    # Costs of splitting a spaced phrase into words.
    WORD_COST = 3
    STRAY_LETTER_COST = 4
    LONGEST_UNSPLIT = 10


cdef inline bint _is_common(const uint8_t* word, int32_t size) noexcept nogil:
    return roles(word, size) & (COMMON_WORD | BRAND) != 0


cdef inline bint _stands_alone(const Tokens* tokens, int32_t at) noexcept nogil:
    return is_letter(tokens, at) and not tokens.classes[at + 1] & t.ALPHANUMERIC


cdef int32_t read_spaced(Tokens* tokens, int32_t start) noexcept nogil:
    cdef uint8_t* text = tokens.folded
    cdef uint8_t gap = text[start + 1]
    cdef int32_t count = 1, index
    if gap not in b" .-_*":
        return 0
    while text[start + 2 * count - 1] == gap and _stands_alone(tokens, start + 2 * count):
        count += 1
    if count < FEWEST_SPACED:
        return 0
    cdef uint8_t* letters = <uint8_t*>tokens.scratch + 8 * (count + 1)
    for index in range(count):
        letters[index] = text[start + 2 * index]
    cdef int32_t* ends = _split_phrase(letters, count, <int32_t*>tokens.scratch)
    cdef int32_t at = 0, end
    while at < count:
        end = ends[at]
        memcpy(text + start + 2 * at, letters + at, end - at)
        add_text(tokens, t.WORD, start + 2 * at, end - at, start + 2 * end - 1)
        # Three letters are more often initials, as in U.S.A.
        if count > FEWEST_SPACED and (end - at > 4 or _is_common(letters + at, end - at)):
            tokens.findings |= t.DISGUISED
        at = end
    return start + 2 * count - 1


cdef int32_t* _split_phrase(const uint8_t* letters, int32_t count, int32_t* costs) noexcept nogil:
    """Give the end of the word that starts at each letter, using the fewest common words."""
    cdef int32_t* ends = costs + count + 1
    cdef int32_t at, end, strays = 0
    costs[count] = 0
    for at in range(count - 1, -1, -1):
        costs[at], ends[at] = costs[at + 1] + STRAY_LETTER_COST, 0
        for end in range(at + 1, min(count, at + LONGEST_WORD) + 1):
            if costs[end] + WORD_COST <= costs[at] and _is_common(letters + at, end - at):
                costs[at], ends[at] = costs[end] + WORD_COST, end
    at = 0
    while at < count:
        if not ends[at]:
            end = at + 1
            while end < count and not ends[end]:
                end += 1
            ends[at] = end
        strays += ends[at] - at < 3 or not _is_common(letters + at, ends[at] - at)
        at = ends[at]
    if count == FEWEST_SPACED or strays and count <= LONGEST_UNSPLIT and costs[0] > 2 * WORD_COST:
        ends[0] = count
    return ends


cdef int32_t read_broken(Tokens* tokens, int32_t start) noexcept nogil:
    cdef const uint8_t* text = tokens.folded
    cdef uint8_t[LONGEST_WORD + 8] word
    cdef int32_t at = start, size = 0, parts = 0, common_parts = 0, end, index
    cdef bint hyphenated = False, capitals = False, digits = False
    while True:
        end = run_end(tokens, at, t.ALPHANUMERIC)
        if size + end - at >= LONGEST_WORD:
            return 0
        for index in range(at, end):
            word[size] = leet_letter(text[index], c"i")
            digits |= tokens.classes[index] & t.DIGIT != 0
            size += 1
        parts += 1
        common_parts += end - at > 1 and _is_common(text + at, end - at)
        if text[end] not in b".-_*@$" or not is_letter(tokens, end + 1):
            break
        if text[end] in b"@$":
            word[size] = leet_letter(text[end], c"i")
            size += 1
        hyphenated |= text[end] == c"-"
        capitals |= (tokens.classes[end + 1] & ~tokens.classes[end - 1] & t.CAPITAL) != 0
        at = end + 1
    if parts == 1 or size < 4:
        return 0
    cdef bint common = _is_common(word, size)
    if not common and (hyphenated or capitals or digits or common_parts == parts):
        return 0
    # A whole word after a missing space.
    if not common and end - at > 3 and _is_common(text + at, end - at):
        return 0
    memcpy(tokens.folded + start, word, size)
    add_text(tokens, t.WORD, start, size, end)
    if common and common_parts < parts and (parts > 2 or not hyphenated):
        tokens.findings |= t.DISGUISED
    return end


cdef int32_t read_mixed(Tokens* tokens, int32_t start, int32_t end) noexcept nogil:
    """Read letters and digits as a disguised word or a reference; Rs500 and 4pm are neither."""
    cdef int32_t size = end - start, digits = 0, changes = 0, at
    cdef bint plausible = size <= LONGEST_WORD
    cdef const uint8_t* classes = tokens.classes
    for at in range(start, end):
        digits += classes[at] & t.DIGIT != 0
        changes += at > start and (classes[at] ^ classes[at - 1]) & t.DIGIT != 0
        plausible &= tokens.folded[at] not in b"269"
    cdef uint8_t[LONGEST_WORD + 8] word
    cdef uint8_t one
    if plausible and size >= 3 + (changes == 1) and size - digits >= 2:
        for one in b"li":
            for at in range(size):
                word[at] = leet_letter(tokens.folded[start + at], one)
            if _is_common(word, size):
                memcpy(tokens.folded + start, word, size)
                add_text(tokens, t.WORD, start, size, end)
                tokens.findings |= t.DISGUISED
                return end
        if changes > 1 and size >= 3 * digits:
            # Scored as a reference, yet spelled out for the policy's phrases.
            memcpy(tokens.folded + start, word, size)
    if changes == 1:
        return 0
    add_shape(tokens, t.REFERENCE, (size > 6) + (size > 12), start, end)
    return end
