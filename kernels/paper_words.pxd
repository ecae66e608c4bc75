from libc.stdint cimport uint64_t


cdef inline Py_ssize_t position(
    const uint64_t* keys, Py_ssize_t count, uint64_t key
) noexcept nogil:
    """Find a key among rising keys, or return -1."""
    cdef Py_ssize_t half, low = 0
    if count == 0:
        return -1
    while count > 1:
        half = count >> 1
        low += half * (keys[low + half] <= key)
        count -= half
    return low if keys[low] == key else -1
