"""A flat table from 64-bit hashes to rules. Tenants and rules count from 1."""

cimport cython
from libc.stdlib cimport calloc, free

# One bit in each quarter of a word.
cdef uint64_t[1 << PATTERN_BITS] patterns
cdef int _index, _part
for _index in range(1 << PATTERN_BITS):
    for _part in range(4):
        patterns[_index] |= <uint64_t>1 << 16 * _part + (mix(_index, _part + 1) >> 60)


@cython.final
cdef class RuleTable:
    def __cinit__(self):
        self._resize(64)

    def __dealloc__(self):
        free(self._slots)

    cdef int add(self, uint64_t key, int32_t tenant, int32_t rule) except -1:
        """Give a key its rule, for one tenant or, with 0, for all. The first rule stays."""
        cdef Slot* slot = self.insert(key)
        if tenant:
            slot.by_tenant = True
            slot = self.insert(mix(slot.key, -tenant))
        if not slot.rule:
            slot.rule = rule
        return 0

    cdef int add_domain(self, bytes domain, int32_t tenant, int32_t rule) except -1:
        whole = padded(domain)
        return self.add(hash_bytes(whole, len(domain)), tenant, rule)

    cdef Slot* insert(self, uint64_t key) except NULL:
        if <uint64_t>self.count > self._mask // 2:
            self._resize(2 * (self._mask + 1))
        cdef Slot* slot = self._place(key | 1)
        self.count += slot.key == 0
        slot.key = key | 1
        word_of(self.marks, key)[0] |= pattern_of(self.marks, key)
        return slot

    cdef int _resize(self, uint64_t size) except -1:
        cdef Slot* old = self._slots
        cdef Py_ssize_t old_size = self._mask + 1 if old != NULL else 0, at
        cdef Slot* slots = <Slot*>calloc(size, sizeof(Slot) + 1)
        cdef Slot* moved
        if slots == NULL:
            raise MemoryError
        self._slots, self.marks = slots, Marks(<uint64_t*>(slots + size), size - 8, &patterns[0])
        self._mask, self.count = size - 1, 0
        for at in range(old_size):
            if old[at].key:
                moved = self.insert(old[at].key)
                moved[0] = old[at]
        free(old)
        return 0
