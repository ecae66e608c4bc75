cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t

from smsift.kernels.tokens cimport Tokens

cdef enum:
    LONGEST_NUMBER = 15
    LONGEST_SHORT_CODE = 6

cdef struct Keys:
    uint64_t* items
    Py_ssize_t count
    Py_ssize_t capacity

cdef struct Digits:
    int32_t start
    int32_t end


cdef int32_t country_code_size(const uint8_t* digits) noexcept


@cython.final
cdef class Clues:
    cdef Keys units  # what phrases are made of: words, runs of digits and Chinese characters
    cdef Keys names  # hosts and numbers
    cdef Digits* _groups  # of the text whose units were added last
    cdef int32_t _group_count, _group_capacity

    cdef int32_t add_units(self, const Tokens* tokens) except -1
    cdef int add_hosts(self, const Tokens* tokens, const uint8_t* text) except -1
    cdef int add_numbers(self, const Tokens* tokens, int32_t fewest_digits) except -1
    cdef int _add_host(self, const uint8_t* host, int32_t size) except -1
    cdef int _add_dotted_words(self, const uint8_t* start, const uint8_t* stop) except -1
    cdef int _add_number(
        self, const Tokens* tokens, int32_t first, int32_t skipped, int32_t fewest_digits
    ) except -1
