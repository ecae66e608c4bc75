"""Cut bytes into lines, faster than bytes.split, which looks at one byte at a time."""

from libc.string cimport memchr


def cut_lines(bytes block not None):
    """Give each line that a line feed ends, and those among them that are not ASCII."""
    cdef const unsigned char* start = block
    cdef const unsigned char* stop = start + len(block)
    cdef const unsigned char* end = <const unsigned char*>memchr(start, c"\n", stop - start)
    cdef unsigned char bits
    cdef Py_ssize_t at
    cdef list lines = [], not_ascii = []
    while end != NULL:
        line, bits = start[:end - start], 0
        for at in range(end - start):
            bits |= start[at]
        lines.append(line)
        if bits & 0x80:
            not_ascii.append(line)
        start = end + 1
        end = <const unsigned char*>memchr(start, c"\n", stop - start)
    return lines, not_ascii
