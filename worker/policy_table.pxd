cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memchr

from smsift.kernels.tokens cimport mix

cdef enum:
    LONGEST_HOST = 253

cdef struct Slot:
    uint64_t key  # 0 in an empty slot
    int32_t rule  # for every tenant, or 0
    bint by_tenant  # some tenant has a rule of its own, under another key


cdef inline uint64_t key_marks(uint64_t key) noexcept nogil:
    cdef uint64_t one = 1
    return one << (key >> 58) | one << (key >> 52 & 63) | one << (key >> 46 & 63)


cdef inline const uint8_t* parent_domain(const uint8_t* host, const uint8_t* end) noexcept:
    host = <const uint8_t*>memchr(host, c".", end - host)
    return end if host == NULL else host + 1


cdef inline bytes padded(bytes name):
    """Hashing reads up to seven bytes past the end."""
    return name + bytes(8)


@cython.final
cdef class RuleTable:
    cdef Slot* _slots
    # Eight bits a slot. Nearly every look-up misses, and this stays in the processor's cache.
    cdef uint64_t* _marks
    cdef uint64_t _mask
    cdef Py_ssize_t count

    cdef Slot* insert(self, uint64_t key) except NULL
    cdef int add(self, uint64_t key, int32_t tenant, int32_t rule) except -1
    cdef int add_domain(self, bytes domain, int32_t tenant, int32_t rule) except -1
    cdef int32_t match_host(self, const uint8_t* host, int32_t size, int32_t tenant) noexcept
    cdef int _resize(self, uint64_t size) except -1

    cdef inline Slot* _place(self, uint64_t key) noexcept:
        cdef uint64_t at = key >> 1 & self._mask
        while self._slots[at].key != key and self._slots[at].key != 0:
            at = (at + 1) & self._mask
        return self._slots + at

    cdef inline uint64_t* marks_of(self, uint64_t key) noexcept:
        return self._marks + ((key >> 1 & self._mask) >> 3)

    cdef inline bint may_have(self, uint64_t key) noexcept:
        return not key_marks(key) & ~self.marks_of(key)[0]

    cdef inline const Slot* find(self, uint64_t key) noexcept:
        if not self.may_have(key):
            return NULL
        cdef const Slot* slot = self._place(key | 1)
        return slot if slot.key else NULL

    cdef inline int32_t rule_at(self, const Slot* slot, int32_t tenant) noexcept:
        if slot != NULL and not slot.rule and slot.by_tenant and tenant:
            slot = self.find(mix(slot.key, -tenant))
        return 0 if slot == NULL else slot.rule
