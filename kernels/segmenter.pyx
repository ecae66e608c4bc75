"""Cut Chinese into words as jieba does. segmenter_build.py describes the dictionary file."""

from libc.math cimport INFINITY
from libc.stdint cimport uint8_t, uint32_t, uint64_t

import mmap
import os

from smsift.errors import SmsiftError


cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void* address)

cdef enum:
    CHARACTERS = LAST_HAN - FIRST_HAN + 1

# A character begins a word, is in its middle, ends it, or is a word alone.
cdef enum:
    BEGIN, MIDDLE, END, SINGLE

cdef struct Tables:
    uint64_t weight_count
    uint64_t node_count
    uint32_t codes[CHARACTERS]
    double stray_weight
    double start[4]
    double transition[4][4]
    double emission[CHARACTERS][4]

cdef const uint8_t[::1] mapped
cdef const Tables* tables = NULL
cdef const double* weights
cdef const uint64_t* nodes


cdef int load_dictionary() except -1:
    global mapped, tables, weights, nodes
    if tables != NULL:
        return 0
    cdef const uint8_t[::1] content
    path = os.path.join(os.path.dirname(__file__), "segmenter.dict")
    try:
        with open(path, "rb") as file:
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        raise SmsiftError(f"{path} cannot be read; install smsift again") from None
    cdef const Tables* found = <const Tables*>&content[0]
    cdef size_t size = content.shape[0]
    if size < sizeof(Tables) or size - sizeof(Tables) != 8 * (
        found.weight_count + found.node_count
    ):
        raise SmsiftError(f"{path} is damaged; install smsift again")
    if tables == NULL:  # Opening the file let other threads run, and one may be cutting by now.
        mapped = content
        weights = <const double*>(found + 1)
        nodes = <const uint64_t*>(weights + found.weight_count)
        tables = found
    return 0


cdef inline uint64_t _child(uint64_t slot, uint32_t code) noexcept nogil:
    return (nodes[slot] >> 16 & 0xFFFFFF) + code


cdef inline bint _is_child(uint64_t child, uint64_t slot) noexcept nogil:
    return nodes[child] >> 40 == slot


cdef inline uint64_t _weight_index(uint64_t slot) noexcept nogil:
    return nodes[slot] & 0xFFFF


cdef void _find_pairs(const uint32_t* codes, Py_ssize_t count, uint64_t* pairs) noexcept nogil:
    """Find the node of each character with the next, or 0.

    The trie is larger than the processor's nearer caches. Here no look-up waits for another and
    none decides a branch, so their misses overlap, and the next level is fetched ahead of its use.
    """
    cdef Py_ssize_t i
    cdef uint64_t slot, child
    for i in range(count - 1):
        slot = codes[i]
        child = _child(slot, codes[i + 1])
        pairs[i] = child & -<uint64_t>_is_child(child, slot)
        child = _child(pairs[i], codes[min(i + 2, count - 1)])
        prefetch(nodes + (child & -<uint64_t>(pairs[i] != 0)))
    pairs[count - 1] = 0


cdef void _choose_words(
    const uint32_t* codes,
    Py_ssize_t count,
    const uint64_t* pairs,
    uint8_t* lengths,
    double* rest,
) noexcept nogil:
    """Find the first word of the likeliest reading of every suffix. The longer word wins a tie."""
    cdef Py_ssize_t i, last, length
    cdef uint64_t slot, child, found
    cdef double best, candidate
    rest[count] = rest[count + 1] = 0
    for i in range(count - 1, -1, -1):
        best = weights[_weight_index(codes[i])] + rest[i + 1]
        # Whether a pair is a word is a coin toss, so this step masks rather than branches.
        slot = pairs[i]
        found = -<uint64_t>(slot != 0)
        candidate = weights[_weight_index(slot) & found] + rest[i + 2]
        length = 1 + (candidate >= best)
        best = candidate if candidate > best else best
        for last in range(i + 2, count):
            child = _child(slot, codes[last]) & found
            if not _is_child(child, slot):
                break
            slot = child
            candidate = weights[_weight_index(slot)] + rest[last + 1]
            length = last + 1 - i if candidate >= best else length
            best = candidate if candidate > best else best
        if best == -INFINITY:
            best, length = tables.stray_weight + rest[i + 1], 1
        rest[i] = best
        lengths[i] = length


cdef bint _is_word(const uint32_t* codes, Py_ssize_t count) noexcept nogil:
    cdef uint64_t child, slot = codes[0]
    cdef Py_ssize_t i
    for i in range(1, count):
        child = _child(slot, codes[i])
        if not _is_child(child, slot):
            return False
        slot = child
    return _weight_index(slot) != 0


cdef inline double _arrive(
    const double* scores, const double* emission, int state, int weak, int strong, uint8_t* origins
) noexcept nogil:
    """Score the better of the two ways into a state. `strong` wins a tie."""
    cdef double by_weak = scores[weak] + tables.transition[weak][state] + emission[state]
    cdef double by_strong = scores[strong] + tables.transition[strong][state] + emission[state]
    origins[state] = weak + (strong - weak) * (by_strong >= by_weak)
    return by_strong if by_strong > by_weak else by_weak


cdef Py_ssize_t _guess_words(
    const uint32_t* codes, Py_ssize_t count, uint8_t* ends, uint8_t* origins
) noexcept nogil:
    """Cut a run that the dictionary left as lone characters, by Viterbi over the four states."""
    cdef double scores[4]
    cdef const double* emission = tables.emission[codes[0]]
    cdef Py_ssize_t i, words = 0
    cdef int state
    for state in range(4):
        scores[state] = tables.start[state] + emission[state]
    for i in range(1, count):
        emission = tables.emission[codes[i]]
        scores[BEGIN], scores[MIDDLE], scores[END], scores[SINGLE] = (
            _arrive(scores, emission, BEGIN, END, SINGLE, origins + 4 * i),
            _arrive(scores, emission, MIDDLE, BEGIN, MIDDLE, origins + 4 * i),
            _arrive(scores, emission, END, BEGIN, MIDDLE, origins + 4 * i),
            _arrive(scores, emission, SINGLE, END, SINGLE, origins + 4 * i),
        )
    state = END + (scores[SINGLE] >= scores[END])
    for i in range(count - 1, -1, -1):
        ends[i] = state >= END
        words += ends[i]
        state = origins[4 * i + state]
    return words


cdef Py_ssize_t cut_han(
    const uint32_t* characters, Py_ssize_t count, uint8_t* ends, void* scratch
) noexcept nogil:
    cdef double* rest = <double*>scratch
    cdef uint64_t* pairs = <uint64_t*>(rest + count + 2)
    cdef uint32_t* codes = <uint32_t*>(pairs + count)
    cdef uint8_t* lengths = <uint8_t*>(codes + count)
    cdef uint8_t* origins = lengths + count + 1
    cdef Py_ssize_t i, first, words = 0
    if count == 0:
        return 0
    for i in range(count):
        codes[i] = tables.codes[characters[i] - FIRST_HAN]
        ends[i] = 0
    _find_pairs(codes, count, pairs)
    _choose_words(codes, count, pairs, lengths, rest)
    lengths[count] = 0
    i = 0
    while i < count:
        if lengths[i] > 1 or lengths[i + 1] != 1:
            i += lengths[i]
            ends[i - 1] = 1
            words += 1
            continue
        first = i
        while lengths[i] == 1:
            ends[i] = 1
            i += 1
        if _is_word(codes + first, i - first):
            words += i - first
        else:
            words += _guess_words(codes + first, i - first, ends + first, origins)
    return words


def cut(str text not None):
    """Return the words of a text that holds Han characters only."""
    if not text:
        return []
    if ord(min(text)) < FIRST_HAN or ord(max(text)) > LAST_HAN:
        raise ValueError("only characters from U+4E00 to U+9FD5 can be cut")
    load_dictionary()
    cdef Py_ssize_t count = len(text)
    cdef const uint32_t[::1] characters = memoryview(text.encode("utf-32")).cast("I")[1:]
    cdef uint8_t[::1] ends = bytearray(count)
    cdef uint8_t[::1] scratch = bytearray(SCRATCH_PER_CHARACTER * (count + 2))
    cut_han(&characters[0], count, &ends[0], &scratch[0])
    stops = [i + 1 for i in range(count) if ends[i]]
    return [text[start:stop] for start, stop in zip([0] + stops, stops)]
