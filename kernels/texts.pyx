"""Lend the UTF-8 bytes of Python strings to code that runs without the GIL."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_GET_SIZE
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_AsUTF8AndSize

from smsift.errors import InputError


cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object)

MAX_TEXT_BYTES = TEXT_LIMIT


cdef class Texts:
    """A batch of str or bytes, held unchanged for as long as this object lives."""

    def __cinit__(self, texts):
        if isinstance(texts, (str, bytes)):
            raise TypeError("expected a sequence of texts, not one text")
        self.owners = tuple(texts)
        self.encoded = []
        self.count = len(self.owners)
        self.spans = <Span*>PyMem_Malloc(self.count * sizeof(Span) + 1)
        if self.spans == NULL:
            raise MemoryError
        cdef Span* span = self.spans
        for text in self.owners:
            if isinstance(text, str) and PyUnicode_IS_ASCII(text):
                span.data = <const uint8_t*>PyUnicode_AsUTF8AndSize(text, &span.size)
            else:
                if isinstance(text, str):
                    # Python's own UTF-8 view would stay attached to the caller's string.
                    text = _encoded(<str>text)
                    self.encoded.append(text)
                elif not isinstance(text, bytes):
                    raise TypeError(
                        f"text {span - self.spans} is {type(text).__name__}, not str or bytes"
                    )
                span.data = <const uint8_t*>PyBytes_AS_STRING(text)
                span.size = PyBytes_GET_SIZE(text)
            if span.size > TEXT_LIMIT:
                raise InputError(f"a text of {span.size} bytes is over the limit of {TEXT_LIMIT}")
            self.longest = max(self.longest, span.size)
            span += 1

    def __dealloc__(self):
        PyMem_Free(self.spans)


cdef inline bytes _encoded(str text):
    return text.encode("utf-8", "surrogatepass")
