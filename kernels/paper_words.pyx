"""The papers' preprocessing.

For the HMM, a word is a run of letters and digits in its own case. With `stems`, for the centroids,
it is what stands between white space, in lower case, without punctuation, and stemmed. Both cut
Chinese as jieba does and drop stop words.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from smsift.kernels.characters cimport decode
from smsift.kernels.porter cimport stem_in_place
from smsift.kernels.segmenter cimport (
    FIRST_HAN, LAST_HAN, SCRATCH_PER_CHARACTER, cut_han, load_dictionary
)
from smsift.kernels.texts cimport Texts

from collections import namedtuple

import numpy as np

from smsift.kernels.bundled import read_table

cdef extern from "Python.h" nogil:
    bint Py_UNICODE_ISALNUM(uint32_t character)
    bint Py_UNICODE_ISSPACE(uint32_t character)
    uint32_t Py_UNICODE_TOLOWER(uint32_t character)

# Message m has hashes[starts[m]:starts[m + 1]] and lengths[m] characters. numbers[m] says whether
# it holds two digits in a row.
Words = namedtuple("Words", "hashes starts lengths numbers")

cdef enum Kind:
    SPACE, PUNCTUATION, LETTER, HAN


cdef inline Kind _kind(uint32_t character) noexcept nogil:
    if (character | 32) - c"a" < 26u or character - c"0" < 10u:
        return LETTER
    if FIRST_HAN <= character <= LAST_HAN:
        return HAN
    if Py_UNICODE_ISSPACE(character):
        return SPACE
    return LETTER if character > 127 and Py_UNICODE_ISALNUM(character) else PUNCTUATION


cdef inline uint32_t _lower(uint32_t letter) noexcept nogil:
    return letter | 32 if letter < 128 else Py_UNICODE_TOLOWER(letter)


cdef inline uint64_t _hash(const uint32_t* letters, Py_ssize_t size, bint lower) noexcept nogil:
    cdef uint64_t value = 0xCBF29CE484222325ULL
    cdef Py_ssize_t i
    for i in range(size):
        value = (value ^ (_lower(letters[i]) if lower else letters[i])) * 0x9E3779B97F4A7C15ULL
        value ^= value >> 32
    return value


cdef Py_ssize_t _decode(const uint8_t* data, Py_ssize_t size, uint32_t* characters) noexcept nogil:
    cdef Py_ssize_t i = 0, count = 0
    while i < size:
        i += decode(data + i, size - i, characters + count)
        count += 1
    return count


cdef bint _holds_number(const uint32_t* characters, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(1, count):
        if characters[i] - c"0" < 10u and characters[i - 1] - c"0" < 10u:
            return True
    return False


cdef _stop_word_hashes():
    cdef const uint32_t[::1] letters
    lines = read_table("stop-words.txt").decode().splitlines()
    words = [word for line in lines if not line.startswith("#") for word in line.split()]
    hashes = []
    for word in words:
        letters = np.array([ord(letter) for letter in word], np.uint32)
        hashes.append(_hash(&letters[0], letters.shape[0], False))
    return np.sort(np.array(hashes, np.uint64))


cdef const uint64_t[::1] stop_words = _stop_word_hashes()


cdef class _Reader:
    """Splits one text at a time. Word w is then characters[spans[w, 0]:spans[w, 1]]."""

    cdef uint32_t[::1] characters
    cdef int32_t[:, ::1] spans
    cdef uint8_t[::1] ends, scratch
    cdef Py_ssize_t length, count
    cdef bint stems, number

    def __cinit__(self, Py_ssize_t longest, bint stems):
        load_dictionary()
        self.stems = stems
        self.characters = np.empty(longest + 1, np.uint32)
        self.spans = np.empty((longest + 1, 2), np.int32)
        self.ends = np.empty(longest + 1, np.uint8)
        self.scratch = np.empty(SCRATCH_PER_CHARACTER * (longest + 2), np.uint8)

    cdef void read(self, const uint8_t* data, Py_ssize_t size) noexcept nogil:
        cdef Py_ssize_t i = 0
        cdef Kind kind
        self.length = _decode(data, size, &self.characters[0])
        self.number = _holds_number(&self.characters[0], self.length)
        self.characters[self.length] = c" "
        self.count = 0
        while i < self.length:
            kind = _kind(self.characters[i])
            if kind == LETTER:
                i = self._take_word(i)
            elif kind == HAN:
                i = self._take_han(i)
            else:
                i += 1

    cdef Py_ssize_t _take_word(self, Py_ssize_t first) noexcept nogil:
        cdef uint32_t* word = &self.characters[first]
        cdef Py_ssize_t read = 0, size = 0
        cdef Kind kind = LETTER
        while kind == LETTER or (kind == PUNCTUATION and self.stems):
            if kind == LETTER:
                word[size] = _lower(word[read]) if self.stems else word[read]
                size += 1
            read += 1
            kind = _kind(word[read])
        if position(&stop_words[0], stop_words.shape[0], _hash(word, size, True)) < 0:
            self._keep(first, first + (stem_in_place(word, size) if self.stems else size))
        return first + read

    cdef Py_ssize_t _take_han(self, Py_ssize_t first) noexcept nogil:
        cdef Py_ssize_t i, start = first, size = 1
        while _kind(self.characters[first + size]) == HAN:
            size += 1
        cut_han(&self.characters[first], size, &self.ends[0], &self.scratch[0])
        for i in range(size):
            if self.ends[i]:
                self._keep(start, first + i + 1)
                start = first + i + 1
        return first + size

    cdef inline void _keep(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
        self.spans[self.count, 0] = start
        self.spans[self.count, 1] = end
        self.count += 1

    cdef inline uint64_t word_hash(self, Py_ssize_t word) noexcept nogil:
        cdef Py_ssize_t start = self.spans[word, 0]
        return _hash(&self.characters[start], self.spans[word, 1] - start, False)


def read_words(texts, bint stems):
    """Return the hashes of every message's words, in order."""
    cdef Texts batch = Texts(texts)
    cdef Py_ssize_t message, word, room = 0
    for message in range(batch.count):
        room += (batch.spans[message].size + 1) // 2  # A word and its end take two bytes or more.
    cdef _Reader reader = _Reader(batch.longest, stems)
    cdef uint64_t[::1] hashes = np.empty(room, np.uint64)
    cdef int64_t[::1] starts = np.zeros(batch.count + 1, np.int64)
    cdef int64_t[::1] lengths = np.empty(batch.count, np.int64)
    cdef uint8_t[::1] numbers = np.empty(batch.count, np.uint8)
    with nogil:
        for message in range(batch.count):
            reader.read(batch.spans[message].data, batch.spans[message].size)
            for word in range(reader.count):
                hashes[starts[message] + word] = reader.word_hash(word)
            starts[message + 1] = starts[message] + reader.count
            lengths[message] = reader.length
            numbers[message] = reader.number
    return Words(
        np.asarray(hashes)[:starts[batch.count]],
        np.asarray(starts),
        np.asarray(lengths),
        np.asarray(numbers).view(bool),
    )


def spell_words(text, bint stems):
    """Return the words whose hashes read_words gives for this text."""
    cdef Texts batch = Texts([text])
    cdef _Reader reader = _Reader(batch.longest, stems)
    reader.read(batch.spans[0].data, batch.spans[0].size)
    characters = np.asarray(reader.characters).tolist()
    spans = np.asarray(reader.spans)[:reader.count].tolist()
    return ["".join(map(chr, characters[start:end])) for start, end in spans]


def positions(const uint64_t[::1] keys not None, const uint64_t[::1] hashes not None):
    """Return where each hash stands among the rising keys, or -1."""
    found = np.empty(hashes.shape[0], np.int32)
    cdef int32_t[::1] out = found
    cdef Py_ssize_t i
    with nogil:
        for i in range(hashes.shape[0]):
            out[i] = position(&keys[0], keys.shape[0], hashes[i])
    return found
