cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t

from smsift.kernels.tokenizer cimport Tokenizer
from smsift.kernels.tokens cimport Tokens
from smsift.worker.policy_clues cimport Clues
from smsift.worker.policy_table cimport RuleTable


# Where one text's clues lie: its units from `start`, then its hosts and numbers from `names`.
cdef struct Note:
    Py_ssize_t start
    Py_ssize_t names
    Py_ssize_t end


@cython.final
cdef class Blocklist:
    cdef RuleTable _names, _words, _pairs, _phrases
    cdef bint _has_domains
    cdef int32_t _fewest_digits
    cdef Tokenizer _tokenizer

    cdef int note(
        self, Note* note, Clues clues, const Tokens* tokens, const uint8_t* text
    ) except -1
    cdef void expect(self, Clues clues, Note note) noexcept
    cdef int32_t match(self, Clues clues, Note note, int32_t tenant) noexcept
    cdef int _add_number(self, bytes digits, int32_t tenant, int32_t rule) except -1
    cdef int32_t _match_phrase(
        self, const uint64_t* unit, const uint64_t* stop, int32_t tenant
    ) noexcept
