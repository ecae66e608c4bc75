from libc.stdint cimport uint8_t, uint32_t

from smsift.kernels.tokens cimport Tokens


cdef void simplify(Tokens* tokens, const uint8_t* text, int size) noexcept nogil
cdef uint32_t plain_character(uint32_t point, bint* letter) noexcept nogil


cdef inline int decode(const uint8_t* text, int available, uint32_t* point) noexcept nogil:
    """Read one character and return its length. A broken byte reads as a space."""
    cdef uint32_t value = text[0]
    # Three bytes, as in Chinese and Thai, are worth a way without a loop.
    if value >> 4 == 0xE and available >= 3 and text[1] >> 6 == 2 and text[2] >> 6 == 2:
        point[0] = (value & 0xF) << 12 | (text[1] & 0x3F) << 6 | text[2] & 0x3F
        return 3
    cdef int length = 1 + (value >= 0xC2) + (value >= 0xE0) + (value >= 0xF0)
    cdef int index
    point[0] = value if value < 0x80 else 32
    if length == 1 or length > available or value > 0xF4:
        return 1
    value &= 0x7F >> length
    for index in range(1, length):
        if text[index] & 0xC0 != 0x80:
            return 1
        value = value << 6 | text[index] & 0x3F
    point[0] = value
    return length
