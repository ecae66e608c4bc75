# The features of a message: one row of table slots per token, plus a few for links.

from libc.stdint cimport int32_t, uint32_t

from smsift.kernels.tokenizer cimport Tokenizer

cdef enum:
    ROW = 8
    TABLE_BITS = 19
    NO_FEATURE = 0  # this slot's weights are always zero
    ROWS_PER_LINK = 2  # beyond the row of the link's token


cdef class Extractor(Tokenizer):
    cdef uint32_t* rows
    cdef int32_t row_count
    cdef int32_t row_capacity
    cdef int extract(self, const unsigned char* text, Py_ssize_t size) except -1 nogil
