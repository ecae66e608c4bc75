from libc.stdint cimport uint8_t

from smsift.kernels.tokens cimport Tokens

cdef enum:
    PADDING = 64  # zeros after each buffer, so that readers look ahead without a bounds check


cdef int split(Tokens* tokens, const uint8_t* text, Py_ssize_t size) except -1 nogil
