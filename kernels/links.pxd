from libc.stdint cimport int32_t

from smsift.kernels.tokens cimport Tokens


cdef int32_t read_link(Tokens* tokens, int32_t start, int32_t* searched) noexcept nogil


cdef inline int32_t scheme_size(const Tokens* tokens, int32_t at) noexcept nogil:
    """Measure the "http://" or "https://" at an offset, or return 0."""
    cdef const char* text = <const char*>tokens.folded + at
    if text[0] != c"h" or text[1] != c"t" or text[2] != c"t" or text[3] != c"p":
        return 0
    cdef int32_t colon = 4 + (text[4] == c"s")
    if text[colon] == c":" and text[colon + 1] == c"/" and text[colon + 2] == c"/":
        return colon + 3
    return 0
