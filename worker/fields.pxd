cdef object MISSING


cdef class FieldPath:
    cdef readonly tuple steps
    cdef bint _fans_out
    cdef list find(self, document)


cdef class Condition:
    cdef readonly FieldPath path
    cdef str _expected
    cdef bint holds(self, document) except -1


cdef class Label:
    cdef readonly list paths
    cdef list _sources
    cdef list find(self, message, document)
