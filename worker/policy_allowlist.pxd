from libc.stdint cimport int32_t, uint8_t, uint64_t

from smsift.kernels.tokens cimport Tokens
from smsift.worker.policy_table cimport RuleTable


cdef class Allowlist:
    cdef dict _rules
    cdef RuleTable hashes

    cdef int32_t match(
        self, const Tokens* tokens, const uint8_t* text, const uint64_t* keys, int key_count
    ) except -1
    cdef int32_t _match_written(self, str host) except -1
