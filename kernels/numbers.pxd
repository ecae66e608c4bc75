from libc.stdint cimport int32_t

from smsift.kernels.tokens cimport Tokens


cdef int32_t read_number(Tokens* tokens, int32_t start) noexcept nogil
