from libc.stdint cimport int32_t, uint8_t, uint32_t

cdef enum Role:
    SUFFIX = 1
    SUFFIX_PARENT = 2  # every name directly under it is a suffix
    SUFFIX_EXCEPTION = 4
    HOSTING = 8
    SHORTENER_DOMAIN = 16
    MESSENGER_DOMAIN = 32
    BRAND = 64
    BRAND_START = 128  # the first four letters of a brand
    BRAND_DOMAIN = 256
    COMMON_WORD = 512


cdef uint32_t roles(const uint8_t* name, int32_t size) noexcept nogil
