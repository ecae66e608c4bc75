# The features of a message: one row of table slots per token, plus a few for links.

from libc.math cimport sqrt
from libc.stdint cimport int32_t, uint32_t

from smsift.kernels.tokenizer cimport Tokenizer

cdef enum:
    ROW = 6
    TABLE_BITS = 19  # slot 0 stands for no feature, and its weights are always zero
    ROWS_PER_LINK = 2  # beyond the row of the link's token


cdef inline double length_scale(int rows) noexcept nogil:
    """Scale a sum of rows to about unit length; a few stray words to less, as they prove little."""
    return 1 / sqrt(rows + 4)


cdef class Extractor(Tokenizer):
    cdef uint32_t* rows
    cdef int32_t row_count
    cdef int32_t row_capacity
    cdef int extract(self, const unsigned char* text, Py_ssize_t size) except -1 nogil
