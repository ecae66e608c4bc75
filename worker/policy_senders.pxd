cimport cython
from libc.stdint cimport int32_t

cdef enum:
    CLEAN_SENDERS = 2048


@cython.final
cdef class BlockedSenders:
    cdef dict rules  # by a blocked sender's key, then by tenant
    cdef dict _recent  # the same, by a record's sender
    cdef object _keys_of
    # Python's secret-keyed hashes of senders that no rule names, which spare them the dict.
    cdef Py_hash_t[CLEAN_SENDERS] _clean

    cdef int32_t match(self, sender, int32_t tenant) except -1
    cdef dict _rules_of(self, str sender)

    cdef inline bint is_clean(self, Py_hash_t code) noexcept:
        return self._clean[code & CLEAN_SENDERS - 1] == code
