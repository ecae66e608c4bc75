from libc.stdint cimport uint8_t, uint64_t

from smsift.kernels.tokens cimport LOW_BITS, Tokens


cdef extern from *:
    # Multiplying by this gathers the low bits of eight bytes in the top byte.
    const uint64_t GATHER "0x0102040810204080ULL"

cdef enum:
    PADDING = 64  # zeros after each buffer, so that readers look ahead without a bounds check


cdef int split(Tokens* tokens, const uint8_t* text, Py_ssize_t size) except -1 nogil


cdef inline uint8_t gathered(uint64_t eight, uint64_t bit) noexcept nogil:
    """Give one bit for each of eight bytes of classes."""
    return (eight & bit * LOW_BITS) * (GATHER // bit) >> 56
