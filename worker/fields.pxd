cdef object MISSING


cdef class FieldPath:
    cdef readonly tuple steps
    cdef bint fans_out
    cdef object get(self, document)
    cdef list find(self, document)


cdef class Condition:
    cdef readonly FieldPath path
    cdef str _expected
    cdef bint holds(self, document) except -1


cdef class Label:
    cdef readonly list paths
    cdef list _sources
    cdef object find(self, message, document)
