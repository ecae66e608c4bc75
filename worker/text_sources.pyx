"""Gather a parsed record's texts: its text fields, template variables and payloads."""

cimport cython
from cpython.unicode cimport PyUnicode_GET_LENGTH

from smsift.kernels.texts cimport TEXT_LIMIT
from smsift.worker.fields cimport MISSING, Condition

from smsift.errors import InputError
from smsift.worker.causes import Unreadable
from smsift.worker.payloads import PayloadDecoder
from smsift.worker.variables import fill_in, recipients_values, wording_and_figures


@cython.final
cdef class TextSources:
    def __init__(self, settings):
        self._text_paths = [FieldPath(path, "text-field") for path in settings.text_field]
        self._variable_paths = [FieldPath(p, "variables-field") for p in settings.variables_field]
        self._payload_paths = [FieldPath(p, "payload-field") for p in settings.payload_field]
        self._textless_when = [Condition(c, "textless-when") for c in settings.textless_when]
        self._binary_when = [Condition(c, "binary-when") for c in settings.binary_when]
        if settings.data_coding_field:
            self._data_coding = FieldPath(settings.data_coding_field, "data-coding-field")
        if settings.esm_class_field:
            self._esm_class = FieldPath(settings.esm_class_field, "esm-class-field")
        if self._payload_paths:
            self._payloads = PayloadDecoder(settings)
            # A field is read one way: a payload's digits must not be scored as text too.
            encoded = [path.steps for path in self._payload_paths]
            self._text_paths = [path for path in self._text_paths if path.steps not in encoded]
        elif settings.payload_encoding or self._data_coding or self._esm_class:
            raise InputError("the settings that describe a payload need payload-field")
        sources = self._text_paths + self._variable_paths + self._payload_paths
        self._containers = {path for path in sources if _leads_to_another(path, sources)}
        if not sources:
            raise InputError("text-field is empty; name the field that holds the text")
        self.paths = sources + [each.path for each in self._textless_when + self._binary_when]
        self.paths += [path for path in (self._data_coding, self._esm_class) if path]

    cdef int add_texts(self, document, list texts, list figures) except -1:
        cdef Py_ssize_t start = len(texts)
        cdef bint has_null = False, needs_text = True
        cdef FieldPath path
        if self._binary_when and _any_holds(self._binary_when, document):
            return 0
        for path in self._text_paths:
            if not path.fans_out:
                has_null |= self._add_text(path, path.get(document), texts)
                continue
            for text in path.find(document):
                has_null |= self._add_text(path, text, texts)
        if self._variable_paths and self._add_variables(document, start, texts, figures):
            needs_text = False
        for path in self._payload_paths:
            if self._add_payloads(path, document, texts):
                needs_text = False
        if len(texts) == start and needs_text and not _any_holds(self._textless_when, document):
            raise Unreadable("text_not_string" if has_null else "no_text_field")
        return 0

    cdef bint _add_text(self, FieldPath path, text, list texts) except -1:
        """Return whether the text is null, which is a fault only in a record with no other."""
        if type(text) is str:
            texts.append(_within_limit(text))
        elif text is not None and not self._is_absent(path, text):
            raise Unreadable("text_not_string")
        return text is None

    cdef bint _add_variables(self, document, Py_ssize_t start, list texts, list figures) except -1:
        """Fill in texts[start:], and add the values left over. Return whether there are any."""
        cdef list recipients = []
        cdef bint found = False
        cdef FieldPath path
        for path in self._variable_paths:
            for variables in path.find(document):
                if variables is not MISSING and variables is not None:
                    found = True
                    recipients += recipients_values(variables)
        if not recipients:
            return found
        used = ()
        if len(texts) > start:
            whole, used = fill_in(texts[start:], recipients)
            texts[start:] = [_within_limit(text) for text in whole]
        wording, bare = wording_and_figures(recipients, used)
        texts += [_within_limit(text) for text in wording + bare]
        figures += range(len(texts) - len(bare), len(texts))
        return True

    cdef bint _add_payloads(self, FieldPath path, document, list texts) except -1:
        """Return whether there was any payload, text or binary."""
        cdef list payloads = path.find(document)
        cdef bint found = False
        codings = _beside(self._data_coding, document, len(payloads))
        classes = _beside(self._esm_class, document, len(payloads))
        for payload, data_coding, esm_class in zip(payloads, codings, classes):
            if payload is None or self._is_absent(path, payload):
                continue
            found = True
            text = self._payloads.decode(payload, data_coding, esm_class)
            if text is not None:
                texts.append(_within_limit(text))
        return found

    cdef bint _is_absent(self, FieldPath path, value) except -1:
        """An object at `body` is no fault when `body.message` is a source too."""
        return value is MISSING or (type(value) in (dict, list) and path in self._containers)


def _leads_to_another(path, paths):
    steps = path.steps
    return any(other.steps != steps and other.steps[:len(steps)] == steps for other in paths)


cdef bint _any_holds(list conditions, document) except -1:
    cdef Condition condition
    for condition in conditions:
        if condition.holds(document):
            return True
    return False


cdef list _beside(FieldPath path, document, Py_ssize_t count):
    """Return the path's value for each of `count` payloads: the item's own, or one for all."""
    cdef list values = [None] if path is None else path.find(document)
    if len(values) != count:
        values = (values if len(values) == 1 else [None]) * count
    return [None if value is MISSING else value for value in values]


cdef inline str _within_limit(str text):
    if PyUnicode_GET_LENGTH(text) * 4 > TEXT_LIMIT and len(text.encode()) > TEXT_LIMIT:
        raise Unreadable("text_too_long")
    return text
