from libc.stdint cimport uint8_t

from smsift.kernels.tokens cimport Tokens


cdef class Listener:
    cdef int hear(self, Py_ssize_t index, const Tokens* tokens, const uint8_t* text) except -1


cdef class Tokenizer:
    # Reused from message to message, so each thread needs its own Tokenizer.
    cdef Tokens tokens
    cdef int read(self, const uint8_t* text, Py_ssize_t size) except -1 nogil
    cdef int _reserve(self, Py_ssize_t size) except -1 nogil
