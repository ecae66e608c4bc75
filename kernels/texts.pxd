from libc.stdint cimport uint8_t

cdef enum:
    # 255 parts of 153 characters, at three bytes each, are 117,045 bytes.
    TEXT_LIMIT = 131072

cdef struct Span:
    const uint8_t* data
    Py_ssize_t size


cdef extern from *:
    void fetch_early "__builtin_prefetch"(const void*) noexcept nogil


cdef inline void prefetch(const Span* span) noexcept nogil:
    """Start fetching a text that will be read soon. Strings lie scattered over the heap."""
    fetch_early(span.data)
    fetch_early(span.data + span.size // 2)
    fetch_early(span.data + span.size)


cdef class Texts:
    cdef tuple owners
    cdef list encoded
    cdef Span* spans
    cdef readonly Py_ssize_t count
    cdef readonly Py_ssize_t longest
