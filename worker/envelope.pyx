"""Find a record's texts, sender and tenant."""

cimport cython
from libc.stdint cimport int64_t

from smsift.kernels.texts cimport TEXT_LIMIT
from smsift.worker.fields cimport Label
from smsift.worker.text_sources cimport TextSources

import codecs
import re
from collections import namedtuple
from contextlib import suppress
from typing import Any, TypedDict

import msgspec
import numpy as np

from smsift.errors import InputError
from smsift.worker.batch import Batch
from smsift.worker.causes import Unreadable, is_framed, json_cause, lenient_document

cdef Label SCHEMA_ID = Label(["@header:__value_schema_id"], "")

Record = namedtuple("Record", "texts sender tenant")


@cython.final
cdef class RecordReader:
    cdef object _decode_json, _decode_flat
    cdef TextSources _sources
    cdef Label _sender, _tenant

    def __init__(self, settings):
        self._sources = TextSources(settings)
        if settings.sender_field:
            self._sender = Label(settings.sender_field, "sender-field")
        if settings.tenant_field:
            self._tenant = Label(settings.tenant_field, "tenant-field")
        labels = [path for label in (self._sender, self._tenant) if label for path in label.paths]
        paths = self._sources.paths + labels
        if settings.value_format == "json":
            self._decode_json = _decoder(paths)
            if len(self._sources.paths) == 1 and self._sources._text_paths:
                self._decode_flat = _flat_decoder(
                    text=settings.text_field,
                    sender=settings.sender_field,
                    tenant=settings.tenant_field,
                )
        elif [path.steps for path in paths] != [("text",)]:
            raise InputError(
                "value-format plain has no fields; only @key and @header:NAME work with it"
            )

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
        cdef list texts = [], figures = []
        cdef list senders = None if self._sender is None else [None] * count
        cdef list tenants = None if self._tenant is None else [None] * count
        cdef dict causes = {}
        text_ends = np.empty(count, np.int64)
        cdef int64_t[::1] ends = text_ends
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
                elif (flat := self._flat_record(value)) is not None:
                    texts.append(flat.text)
                    if senders is not None:
                        senders[i] = <str>flat.sender or None
                    if tenants is not None:
                        tenants[i] = <str>flat.tenant or None
                    ends[i] = start + 1
                    continue
                else:
                    document = self._document(value)
                    self._sources.add_texts(document, texts, figures)
            except Unreadable as error:
                causes[i] = _refined(error.cause, message)
                _drop_from(start, texts, figures)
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
                _drop_from(start, texts, figures)
            ends[i] = len(texts)
        return Batch(texts, text_ends, senders, tenants, causes, figures)

    cdef object _flat_record(self, value):
        """Read the usual record, whose fields are short strings, without building a dict."""
        if self._decode_flat is None or len(<bytes?>value) > TEXT_LIMIT:
            return None
        try:
            return self._decode_flat(value)
        except (msgspec.DecodeError, ValueError, RecursionError):
            return None  # The general way reads it, or names the cause.

    cdef object _document(self, value):
        try:
            return self._decode_json(value)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise Unreadable(json_cause(value, error)) from None


cdef int _drop_from(Py_ssize_t start, list texts, list figures) except -1:
    del texts[start:]
    while figures and figures[len(figures) - 1] >= start:
        figures.pop()
    return 0


cdef str _refined(str cause, message):
    """Schema Registry's id may travel in a header, before a value with no mark of its own."""
    if cause in ("invalid_json", "invalid_utf8"):
        with suppress(Unreadable):
            if SCHEMA_ID.find(message, None):
                return "schema_registry"
    return cause


def _decoder(paths):
    """Build only the top-level fields that some path enters; msgspec skips the others."""
    names = [path.steps[0] for path in paths]
    # msgspec never matches a TypedDict's key that is not ASCII.
    if not all(type(name) is str and name.isascii() for name in names):
        return msgspec.json.Decoder().decode
    return msgspec.json.Decoder(TypedDict("Fields", dict.fromkeys(names, Any), total=False)).decode


def _flat_decoder(**sources):
    """Give None unless each setting names one top-level field of its own."""
    names = {role: paths[0] for role, paths in sources.items() if paths}
    if sum(len(paths or ()) for paths in sources.values()) != len(set(names.values())):
        return None
    if not all(re.fullmatch(r"[\w-]+", name, re.ASCII) for name in names.values()):
        return None
    fields = msgspec.defstruct("Flat", [(role, str) for role in names], rename=names, gc=False)
    return msgspec.json.Decoder(fields).decode


cdef inline object _only(tenant):
    if type(tenant) is not list:
        return tenant
    return tenant[0] if len(set(tenant)) == 1 else None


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
