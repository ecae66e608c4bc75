cimport cython
from libc.stdint cimport int16_t, uint8_t

from smsift.kernels.body cimport Body
from smsift.kernels.tokens cimport Tokens


@cython.final
cdef class SecondLook:
    cdef const int16_t[:, ::1] table
    cdef double floor, share, bias, scale

    cdef double odds(self, const Tokens* tokens, const uint8_t* text, Body body) noexcept nogil
    cdef list by_token(self, const Tokens* tokens, const uint8_t* text, Body body)
