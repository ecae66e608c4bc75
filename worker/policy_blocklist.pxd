cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t

from smsift.kernels.tokenizer cimport Tokenizer
from smsift.kernels.tokens cimport Tokens
from smsift.worker.policy_table cimport RuleTable


# What phrases are made of: a word, a run of digits, or one Chinese character.
cdef struct Unit:
    uint64_t hash
    int32_t start
    int32_t end


@cython.final
cdef class Blocklist:
    cdef RuleTable _domains, _phones, _words, _phrases
    cdef int32_t _fewest_digits
    cdef Tokenizer _tokenizer
    cdef Unit* _units
    cdef Py_ssize_t _capacity

    cdef int32_t match(self, const Tokens* tokens, const uint8_t* text, int32_t tenant) except -1
    cdef int _add_number(self, bytes digits, int32_t tenant, int32_t rule) except -1
    cdef int32_t _cut(self, const Tokens* tokens) except -1
    cdef int32_t _match_links(
        self, const Tokens* tokens, const uint8_t* text, int32_t tenant
    ) except -1
    cdef int32_t _match_written(self, bytes host, int32_t tenant) except -1
    cdef int32_t _match_phones(self, const Tokens* tokens, int32_t count, int32_t tenant) noexcept
    cdef int32_t _match_number(
        self, const Tokens* tokens, int32_t first, int32_t count, int32_t skipped, int32_t tenant
    ) noexcept
    cdef int32_t _match_phrases(self, int32_t count, int32_t tenant) noexcept
