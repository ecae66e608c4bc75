"""Paths into a record: `Body`, `message.text`, `messages[].text`, `@key`, `@header:NAME`."""

from cpython.tuple cimport PyTuple_GET_ITEM

import operator
import re

from smsift.errors import InputError
from smsift.worker.causes import Unreadable

MISSING = object()

cdef object EVERY_ITEM = slice(None)
cdef str KEY = "@key"
cdef str HEADER = "@header:"

# A header key that is not UTF-8 makes the client return a result with an error set. Python's own
# call turns that into SystemError; Cython's direct call would let the error stand.
cdef object headers_of = operator.methodcaller("headers")

_NAME = r"(?:[^.\[\]\\]|\\.)+"
_INDEX = r"\[\d{0,9}\]"
_PATH = re.compile(rf"(?:{_NAME}|{_INDEX})(?:\.{_NAME}|{_INDEX})*")
_STEP = re.compile(rf"({_NAME})|({_INDEX})")


cdef class FieldPath:
    """A path through JSON objects and lists."""

    def __init__(self, str path, str setting):
        if not _PATH.fullmatch(path):
            raise InputError(
                f"{setting}: {path!r} is not a path; write one like message.text or messages[].text"
            )
        self.steps = tuple([_step(name, index) for name, index in _STEP.findall(path)])
        self.fans_out = EVERY_ITEM in self.steps

    cdef object get(self, document):
        """Return the value, or MISSING, at a path that does not fan out."""
        for step in self.steps:
            document = _child(document, step)
        return document

    cdef list find(self, document):
        """Return one value for each list item passed through, MISSING where there is none."""
        cdef list found, inner
        if not self.fans_out:
            return [self.get(document)]
        found = [document]
        for step in self.steps:
            inner = []
            for parent in found:
                if step is not EVERY_ITEM:
                    inner.append(_child(parent, step))
                elif type(parent) is list:
                    inner.extend(parent)
                else:
                    inner.append(MISSING)
            found = inner
        return found


cdef object _step(str name, str index):
    if name:
        return re.sub(r"\\(.)", r"\1", name)
    return EVERY_ITEM if index == "[]" else int(index.strip("[]"))


cdef inline object _child(parent, step):
    if type(parent) is dict:
        return (<dict>parent).get(step, MISSING)
    if type(parent) is list and type(step) is int and step < len(<list>parent):
        return (<list>parent)[step]
    return MISSING


cdef class Condition:
    """`PATH`, which holds if the field is filled in, or `PATH=VALUE`."""

    def __init__(self, str condition, str setting):
        path, equals, expected = condition.partition("=")
        self.path = FieldPath(path.strip(), setting)
        self._expected = expected.strip() if equals else None

    cdef bint holds(self, document) except -1:
        for value in self.path.find(document):
            if self._expected is None:
                if value is not MISSING and value:
                    return True
            elif type(value) is bool:
                if self._expected == str(value).lower():
                    return True
            elif _as_label(value) == self._expected:
                return True
        return False


cdef class Label:
    """The sender or the tenant: the first of several sources that has a value."""

    def __init__(self, sources, str setting):
        self._sources = [
            source if source == KEY or source.startswith(HEADER) else FieldPath(source, setting)
            for source in sources
        ]
        self.paths = [source for source in self._sources if type(source) is FieldPath]

    cdef object find(self, message, document):
        """Return a str or None, or from a path through a list, a list of those."""
        found = None
        for source in self._sources:
            if type(source) is not FieldPath:
                value = _as_label(message.key() if source == KEY else _header(message, source))
            elif (<FieldPath>source).fans_out:
                value = [_as_label(item) for item in (<FieldPath>source).find(document)]
                value = value if any(<list>value) else None
            else:
                value = _as_label((<FieldPath>source).get(document))
            found = value if found is None else _fill_gaps(found, value)
            if type(found) is str or found is not None and all(<list>found):
                break
        return found


cdef list _fill_gaps(list found, fallback):
    if type(fallback) is not list:
        fallback = [fallback] * len(found)
    if len(fallback) != len(found):
        return found
    return [first or second for first, second in zip(found, fallback)]


cdef object _as_label(value):
    if type(value) is str:
        return value or None
    if type(value) is bytes:
        return (<bytes>value).decode("utf-8", "replace") or None
    return str(value) if type(value) is int else None


cdef object _header(message, str source):
    name = source.removeprefix(HEADER)
    try:
        headers = headers_of(message)
    except (SystemError, UnicodeDecodeError):
        raise Unreadable("unreadable_headers") from None
    # Keys may repeat, and Kafka's convention is that the last one counts.
    for pair in reversed(headers or ()):
        # Having failed once on such a key, the client returns its pair with a hole.
        if PyTuple_GET_ITEM(<tuple?>pair, 0) == NULL:
            raise Unreadable("unreadable_headers")
        if pair[0] == name:
            return pair[1]
    return None
