from libc.stdint cimport uint32_t

# Stem a lower-case word in place, and return its new length, which is never greater.
cdef Py_ssize_t stem_in_place(uint32_t* letters, Py_ssize_t size) noexcept nogil
