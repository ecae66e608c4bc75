from libc.stdint cimport uint8_t, uint32_t

cdef enum:
    FIRST_HAN = 0x4E00
    LAST_HAN = 0x9FD5
    SCRATCH_PER_CHARACTER = 64

# Call once, with the GIL, before the first cut. Further calls cost nothing.
cdef int load_dictionary() except -1

# Cut code points from FIRST_HAN to LAST_HAN into words, and return how many there are. ends[i]
# becomes 1 where a word ends, else 0. scratch is SCRATCH_PER_CHARACTER * (count + 2) bytes,
# aligned to 8.
cdef Py_ssize_t cut_han(
    const uint32_t* characters, Py_ssize_t count, uint8_t* ends, void* scratch
) noexcept nogil
