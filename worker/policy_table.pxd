cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memchr

from smsift.kernels.tokens cimport hash_bytes, mix

cdef enum:
    LONGEST_HOST = 253
    PATTERN_BITS = 11

cdef struct Slot:
    uint64_t key  # 0 in an empty slot
    int32_t rule  # for every tenant, or 0
    bint by_tenant  # some tenant has a rule of its own, under another key

# Eight bits a slot. Nearly every look-up misses, and these stay in the processor's cache.
cdef struct Marks:
    uint64_t* words
    uint64_t mask  # of a word's offset in bytes
    const uint64_t* patterns  # of four bits; to load one is half the work of making it


cdef inline uint64_t pattern_of(Marks marks, uint64_t key) noexcept nogil:
    return marks.patterns[key >> (64 - PATTERN_BITS)]


cdef inline uint64_t* word_of(Marks marks, uint64_t key) noexcept nogil:
    return <uint64_t*>(<char*>marks.words + (key & marks.mask))


cdef inline bint is_marked(Marks marks, uint64_t key) noexcept nogil:
    return not pattern_of(marks, key) & ~word_of(marks, key)[0]


cdef inline int domain_keys(const uint8_t* host, int32_t size, uint64_t* keys) noexcept:
    """Hash a host and each domain above it that has a dot. There are at most LONGEST_HOST."""
    cdef const uint8_t* end = host + size
    cdef const uint8_t* dot = <const uint8_t*>memchr(host, c".", size)
    cdef int count = 0
    while dot != NULL:
        if end - host <= LONGEST_HOST:
            keys[count] = hash_bytes(host, end - host)
            count += 1
        host = dot + 1
        dot = <const uint8_t*>memchr(host, c".", end - host)
    return count


cdef inline bytes padded(bytes name):
    """Hashing reads up to seven bytes past the end."""
    return name + bytes(8)


@cython.final
cdef class RuleTable:
    cdef Slot* _slots
    cdef Marks marks
    cdef uint64_t _mask
    cdef Py_ssize_t count

    cdef Slot* insert(self, uint64_t key) except NULL
    cdef int add(self, uint64_t key, int32_t tenant, int32_t rule) except -1
    cdef int add_domain(self, bytes domain, int32_t tenant, int32_t rule) except -1
    cdef int _resize(self, uint64_t size) except -1

    cdef inline Slot* _place(self, uint64_t key) noexcept:
        cdef uint64_t at = key >> 1 & self._mask
        while self._slots[at].key != key and self._slots[at].key != 0:
            at = (at + 1) & self._mask
        return self._slots + at

    cdef inline bint may_have(self, uint64_t key) noexcept:
        return is_marked(self.marks, key)

    cdef inline const Slot* find(self, uint64_t key) noexcept:
        if not self.may_have(key):
            return NULL
        cdef const Slot* slot = self._place(key | 1)
        return slot if slot.key else NULL

    cdef inline int32_t rule_at(self, const Slot* slot, int32_t tenant) noexcept:
        if slot != NULL and not slot.rule and slot.by_tenant and tenant:
            slot = self.find(mix(slot.key, -tenant))
        return 0 if slot == NULL else slot.rule
