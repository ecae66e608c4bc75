cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t

from smsift.kernels.tokenizer cimport Tokenizer
from smsift.kernels.tokens cimport Tokens
from smsift.worker.policy_clues cimport Clues, Keys
from smsift.worker.policy_table cimport RuleTable


# One text among many: where its clues end, whose it is, and the rule that blocks it, or 0.
cdef struct Note:
    Py_ssize_t units_end
    Py_ssize_t names_end
    int32_t tenant
    int32_t rule


@cython.final
cdef class Blocklist:
    cdef RuleTable _names, _words, _pairs, _phrases
    cdef bint _has_domains
    cdef int32_t _fewest_digits
    cdef Tokenizer _tokenizer

    cdef int collect(
        self, Clues clues, const Tokens* tokens, const uint8_t* text, bint needs_hosts
    ) except -1
    cdef void match_names(self, Keys names, Note* note) noexcept
    cdef void match_units(self, Keys units, Note* note) noexcept
    cdef int _add_number(self, bytes digits, int32_t tenant, int32_t rule) except -1
    cdef inline const uint64_t* _next_beginning(
        self, const uint64_t* unit, const uint64_t* stop
    ) noexcept
    cdef int32_t _match_phrase(
        self, const uint64_t* unit, const uint64_t* stop, int32_t tenant
    ) noexcept
