"""Find a record's texts, sender and tenant."""

cimport cython
from cpython.unicode cimport PyUnicode_GET_LENGTH

from smsift.kernels.texts cimport TEXT_LIMIT
from smsift.worker.fields cimport MISSING, Condition, FieldPath, Label

import codecs
from array import array
from collections import namedtuple
from contextlib import suppress
from typing import Any, TypedDict

import msgspec

from smsift.errors import InputError
from smsift.worker.batch import Batch
from smsift.worker.causes import Unreadable, is_framed, json_cause, lenient_document
from smsift.worker.payloads import PayloadDecoder
from smsift.worker.variables import variable_texts

cdef Label SCHEMA_ID = Label(["@header:__value_schema_id"], "")

Record = namedtuple("Record", "texts sender tenant")


@cython.final
cdef class RecordReader:
    cdef object _decode_json, _payloads
    cdef list _text_paths, _variable_paths, _payload_paths, _textless_when, _binary_when
    cdef set _containers
    cdef FieldPath _data_coding, _esm_class
    cdef Label _sender, _tenant

    def __init__(self, settings):
        self._text_paths = [FieldPath(path, "text-field") for path in settings.text_field]
        self._variable_paths = [FieldPath(p, "variables-field") for p in settings.variables_field]
        self._payload_paths = [FieldPath(p, "payload-field") for p in settings.payload_field]
        self._textless_when = [Condition(c, "textless-when") for c in settings.textless_when]
        self._binary_when = [Condition(c, "binary-when") for c in settings.binary_when]
        if settings.sender_field:
            self._sender = Label(settings.sender_field, "sender-field")
        if settings.tenant_field:
            self._tenant = Label(settings.tenant_field, "tenant-field")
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
        if settings.value_format == "json":
            if not sources:
                raise InputError("text-field is empty; name the field that holds the text")
            self._decode_json = _decoder(self._text_paths + self._other_paths())
        elif self._other_paths() or settings.text_field != ["text"]:
            raise InputError(
                "value-format plain has no fields; only @key and @header:NAME work with it"
            )

    cdef list _other_paths(self):
        paths = self._variable_paths + self._payload_paths
        paths += [condition.path for condition in self._textless_when + self._binary_when]
        paths += [path for label in (self._sender, self._tenant) if label for path in label.paths]
        return paths + [path for path in (self._data_coding, self._esm_class) if path]

    def read(self, message):
        """Return a record's texts, first sender and tenant, or raise Unreadable."""
        batch = self.read_batch([message])
        if batch.causes:
            raise Unreadable(batch.causes[0])
        sender = batch.senders[0] if batch.senders else None
        return Record(
            [text.decode() if type(text) is bytes else text for text in batch.texts],
            next(filter(None, sender)) if type(sender) is list else sender,
            batch.tenants[0] if batch.tenants else None,
        )

    def read_batch(self, list messages not None):
        """Read every record. One that cannot be read gets a cause and no texts."""
        cdef Py_ssize_t count = len(messages), i, start
        cdef list texts = []
        cdef list senders = None if self._sender is None else [None] * count
        cdef list tenants = None if self._tenant is None else [None] * count
        cdef dict causes = {}
        text_ends = array("q", [0]) * count
        cdef long long[::1] ends = text_ends
        for i in range(count):
            message = messages[i]
            document = None
            start = len(texts)
            try:
                value = message.value()
                if value is None:
                    raise Unreadable("null_value")
                if self._decode_json is None:
                    texts.append(_plain_text(value))
                else:
                    document = self._document(value)
                    self._add_texts(document, texts)
            except Unreadable as error:
                causes[i] = _refined(error.cause, message)
                del texts[start:]
                # An unreadable record still has a tenant, who may be in shadow mode.
                if tenants is not None and error.cause in ("invalid_utf8", "lone_surrogate"):
                    document = lenient_document(value)
            try:
                if tenants is not None:
                    tenants[i] = _only(self._tenant.find(message, document))
                if senders is not None:
                    senders[i] = self._sender.find(message, document)
            except Unreadable as error:
                causes[i] = error.cause
                del texts[start:]
            ends[i] = len(texts)
        return Batch(texts, text_ends, senders, tenants, causes)

    cdef object _document(self, value):
        try:
            return self._decode_json(value)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise Unreadable(json_cause(value, error)) from None

    cdef int _add_texts(self, document, list texts) except -1:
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
        for path in self._variable_paths:
            for variables in path.find(document):
                if variables is not MISSING and variables is not None:
                    needs_text = False
                    texts.extend([_within_limit(text) for text in variable_texts(variables)])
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


cdef str _refined(str cause, message):
    """Schema Registry's id may travel in a header, before a value with no mark of its own."""
    if cause in ("invalid_json", "invalid_utf8"):
        with suppress(Unreadable):
            if SCHEMA_ID.find(message, None):
                return "schema_registry"
    return cause


def _leads_to_another(path, paths):
    steps = path.steps
    return any(other.steps != steps and other.steps[:len(steps)] == steps for other in paths)


def _decoder(paths):
    """Build only the top-level fields that some path enters; msgspec skips the others."""
    names = [path.steps[0] for path in paths]
    # msgspec never matches a TypedDict's key that is not ASCII.
    if not all(type(name) is str and name.isascii() for name in names):
        return msgspec.json.Decoder().decode
    return msgspec.json.Decoder(TypedDict("Fields", dict.fromkeys(names, Any), total=False)).decode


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


cdef inline object _only(tenant):
    if type(tenant) is not list:
        return tenant
    return tenant[0] if len(set(tenant)) == 1 else None


cdef inline str _within_limit(str text):
    if PyUnicode_GET_LENGTH(text) * 4 > TEXT_LIMIT and len(text.encode()) > TEXT_LIMIT:
        raise Unreadable("text_too_long")
    return text


cdef bytes _plain_text(bytes value):
    cdef const unsigned char* data = value
    cdef unsigned char bits = 0
    cdef Py_ssize_t i
    if len(value) > TEXT_LIMIT:
        raise Unreadable("text_too_long")
    if data[0] <= 1 and is_framed(value):
        raise Unreadable("schema_registry")
    for i in range(len(value)):
        bits |= data[i]
    if bits & 0x80:
        try:
            codecs.utf_8_decode(value, "strict", True)
        except UnicodeDecodeError:
            raise Unreadable("invalid_utf8") from None
    return value
