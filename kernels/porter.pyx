"""Porter's stemmer (1980) with the amendments that nltk applies by default."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport strlen

cdef struct Word:
    uint32_t* letters
    Py_ssize_t size


cdef inline bint _is_vowel(uint32_t letter, bint after_consonant) noexcept nogil:
    return letter in (c"a", c"e", c"i", c"o", c"u") or (letter == c"y" and after_consonant)


cdef bint _is_consonant(const Word* word, Py_ssize_t index) noexcept nogil:
    cdef bint consonant = False
    cdef Py_ssize_t i
    for i in range(index + 1):
        consonant = not _is_vowel(word.letters[i], consonant)
    return consonant


cdef Py_ssize_t _measure(const Word* word, Py_ssize_t size) noexcept nogil:
    """Count the places in the first `size` letters where a consonant follows a vowel."""
    cdef bint vowel, after_vowel = False
    cdef Py_ssize_t i, measure = 0
    for i in range(size):
        vowel = _is_vowel(word.letters[i], i > 0 and not after_vowel)
        measure += after_vowel and not vowel
        after_vowel = vowel
    return measure


cdef bint _has_vowel(const Word* word, Py_ssize_t size) noexcept nogil:
    return size > 0 and (_measure(word, size) > 0 or not _is_consonant(word, size - 1))


cdef bint _ends_in_short_syllable(const Word* word, Py_ssize_t size) noexcept nogil:
    if size < 2 or not _is_consonant(word, size - 1) or _is_consonant(word, size - 2):
        return False
    return size == 2 or (
        _is_consonant(word, size - 3) and word.letters[size - 1] not in (c"w", c"x", c"y")
    )


cdef inline bint _ends(const Word* word, const char* suffix) noexcept nogil:
    cdef Py_ssize_t i, size = strlen(suffix)
    if size > word.size:
        return False
    for i in range(1, size + 1):
        if word.letters[word.size - i] != <uint8_t>suffix[size - i]:
            return False
    return True


cdef inline bint _is(const Word* word, const char* whole) noexcept nogil:
    return word.size == <Py_ssize_t>strlen(whole) and _ends(word, whole)


cdef inline bint _rule(
    Word* word, const char* suffix, const char* replacement, Py_ssize_t measure=0
) noexcept nogil:
    """Replace the suffix if the rest has at least this measure. Say whether the word had it."""
    if not _ends(word, suffix):
        return False
    cdef Py_ssize_t i, rest = word.size - strlen(suffix)
    if measure == 0 or _measure(word, rest) >= measure:
        word.size = rest + strlen(replacement)
        for i in range(rest, word.size):
            word.letters[i] = replacement[i - rest]
    return True


cdef bint _irregular(Word* word) noexcept nogil:
    if _is(word, "skies"):
        return _rule(word, "ies", "y")
    if _is(word, "dying") or _is(word, "lying") or _is(word, "tying"):
        return _rule(word, "ying", "ie")
    if _is(word, "innings") or _is(word, "outings") or _is(word, "cannings"):
        return _rule(word, "s", "")
    return (
        _is(word, "sky") or _is(word, "news") or _is(word, "howe")
        or _is(word, "inning") or _is(word, "outing") or _is(word, "canning")
        or _is(word, "proceed") or _is(word, "exceed") or _is(word, "succeed")
    )


cdef bint _plural(Word* word) noexcept nogil:
    return (
        (word.size == 4 and _rule(word, "ies", "ie")) or _rule(word, "ies", "i")
        or _rule(word, "sses", "ss") or _ends(word, "ss") or _rule(word, "s", "")
    )


cdef void _participle(Word* word) noexcept nogil:
    if (word.size == 4 and _rule(word, "ied", "ie")) or _rule(word, "ied", "i"):
        return
    if _rule(word, "eed", "ee", 1):
        return
    cdef Py_ssize_t rest = word.size - 2 * _ends(word, "ed") - 3 * _ends(word, "ing")
    if rest == word.size or not _has_vowel(word, rest):
        return
    word.size = rest
    cdef uint32_t last = word.letters[rest - 1]
    if _rule(word, "at", "ate") or _rule(word, "bl", "ble") or _rule(word, "iz", "ize"):
        return
    if rest > 1 and word.letters[rest - 2] == last and _is_consonant(word, rest - 1):
        word.size -= last not in (c"l", c"s", c"z")
    elif _measure(word, rest) == 1 and _ends_in_short_syllable(word, rest):
        _rule(word, "", "e")


cdef bint _double_suffix(Word* word) noexcept nogil:
    _rule(word, "alli", "al", 1)
    return (
        _rule(word, "ational", "ate", 1) or _rule(word, "tional", "tion", 1)
        or _rule(word, "enci", "ence", 1) or _rule(word, "anci", "ance", 1)
        or _rule(word, "izer", "ize", 1) or _rule(word, "bli", "ble", 1)
        or _rule(word, "entli", "ent", 1) or _rule(word, "eli", "e", 1)
        or _rule(word, "ousli", "ous", 1) or _rule(word, "ization", "ize", 1)
        or _rule(word, "ation", "ate", 1) or _rule(word, "ator", "ate", 1)
        or _rule(word, "alism", "al", 1) or _rule(word, "iveness", "ive", 1)
        or _rule(word, "fulness", "ful", 1) or _rule(word, "ousness", "ous", 1)
        or _rule(word, "aliti", "al", 1) or _rule(word, "iviti", "ive", 1)
        or _rule(word, "biliti", "ble", 1) or _rule(word, "fulli", "ful", 1)
        or (_ends(word, "logi") and _rule(word, "ogi", "og", 1))
    )


cdef bint _derivation(Word* word) noexcept nogil:
    return (
        _rule(word, "icate", "ic", 1) or _rule(word, "ative", "", 1)
        or _rule(word, "alize", "al", 1) or _rule(word, "iciti", "ic", 1)
        or _rule(word, "ical", "ic", 1) or _rule(word, "ful", "", 1) or _rule(word, "ness", "", 1)
    )


cdef bint _last_suffix(Word* word) noexcept nogil:
    return (
        _rule(word, "al", "", 2) or _rule(word, "ance", "", 2) or _rule(word, "ence", "", 2)
        or _rule(word, "er", "", 2) or _rule(word, "ic", "", 2) or _rule(word, "able", "", 2)
        or _rule(word, "ible", "", 2) or _rule(word, "ant", "", 2) or _rule(word, "ement", "", 2)
        or _rule(word, "ment", "", 2) or _rule(word, "ent", "", 2) or _rule(word, "ou", "", 2)
        or _rule(word, "ism", "", 2) or _rule(word, "ate", "", 2) or _rule(word, "iti", "", 2)
        or _rule(word, "ous", "", 2) or _rule(word, "ive", "", 2) or _rule(word, "ize", "", 2)
        or ((_ends(word, "sion") or _ends(word, "tion")) and _rule(word, "ion", "", 2))
    )


cdef Py_ssize_t stem_in_place(uint32_t* letters, Py_ssize_t size) noexcept nogil:
    cdef Word word = Word(letters, size)
    if size <= 2 or _irregular(&word):
        return word.size
    _plural(&word)
    _participle(&word)
    if word.size > 2 and _ends(&word, "y") and _is_consonant(&word, word.size - 2):
        _rule(&word, "y", "i")
    _double_suffix(&word)
    _derivation(&word)
    _last_suffix(&word)
    if _ends(&word, "e"):
        _rule(&word, "e", "", 1 + _ends_in_short_syllable(&word, word.size - 1))
    if _ends(&word, "ll"):
        _rule(&word, "l", "", 2)
    return word.size


def stem(str word not None):
    """Return the stem of a lower-case word."""
    # The byte-order mark keeps the buffer from being empty, and tells the decoder the order.
    encoded = bytearray(word.encode("utf-32"))
    cdef uint32_t[::1] letters = memoryview(encoded).cast("I")
    cdef Py_ssize_t size = stem_in_place(&letters[0] + 1, len(word))
    return encoded[:4 * (size + 1)].decode("utf-32")
