cimport cython

from smsift.worker.fields cimport FieldPath


@cython.final
cdef class TextSources:
    cdef list paths  # every path that the settings name
    cdef list _text_paths, _variable_paths, _payload_paths, _textless_when, _binary_when
    cdef set _containers
    cdef FieldPath _data_coding, _esm_class
    cdef object _payloads

    # Append a record's texts, and the places of those that are bare figures, or raise Unreadable.
    cdef int add_texts(self, document, list texts, list figures) except -1
    cdef bint _add_text(self, FieldPath path, text, list texts) except -1
    cdef bint _add_variables(self, document, Py_ssize_t start, list texts, list figures) except -1
    cdef bint _add_payloads(self, FieldPath path, document, list texts) except -1
    cdef bint _is_absent(self, FieldPath path, value) except -1
