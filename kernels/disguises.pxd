from libc.stdint cimport int32_t, uint8_t

from smsift.kernels.tokens cimport Tokens


cdef int32_t read_spaced(Tokens* tokens, int32_t start) noexcept nogil
cdef int32_t read_broken(Tokens* tokens, int32_t start) noexcept nogil
cdef int32_t read_mixed(Tokens* tokens, int32_t start, int32_t end) noexcept nogil


cdef inline uint8_t leet_letter(uint8_t byte, uint8_t one) noexcept nogil:
    """Give the letter that a digit or sign imitates, else the byte. A 1 may be an i or an l."""
    cdef const char* letters = b"o12eas6tb9"
    if byte == c"1":
        return one
    if c"0" <= byte <= c"9":
        return letters[byte - c"0"]
    return c"a" if byte == c"@" else c"s" if byte == c"$" else byte
