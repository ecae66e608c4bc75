"""The per-record path to the producer: partition, timestamp, headers and size."""

from cpython.bytes cimport PyBytes_GET_SIZE
from cpython.object cimport PyObject
from cpython.tuple cimport PyTuple_GET_ITEM
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport int64_t

import time

import msgspec
from confluent_kafka import Message

HEADER = "smsift"

cdef enum:
    DEAD = 2
    ROUTES = 3
    # The most that Kafka's framing adds: 61 bytes for a batch and 36 for a record, and a header's.
    RECORD_FRAMING = 97
    HEADER_FRAMING = 10

cdef str _HEADER = HEADER
# Looked up once, and not for each record.
cdef object _error_of = Message.error, _partition_of = Message.partition
cdef object _key_of = Message.key, _value_of = Message.value
cdef object _timestamp_of = Message.timestamp
cdef object _headers_of = Message.headers


cdef extern from "Python.h":
    # On a key that is not UTF-8, Cython's direct call would return with the error still set.
    object checked_call "PyObject_CallOneArg"(object function, object argument)


cdef struct Limits:
    int partitions
    Py_ssize_t max_bytes
    int64_t oldest
    int64_t newest


def advance(list items not None, dict offsets not None):
    """Set `offsets[partition]` past each record. Stop at the first error item and return False."""
    cdef object last = None, last_partition = None
    for item in items:
        if _error_of(item) is not None:
            return False
        partition = _partition_of(item)
        # Records come in runs of one partition, and only a run's last offset matters.
        if last is not None and partition != last_partition:
            offsets[last_partition] = last.offset() + 1
        last, last_partition = item, partition
    if last is not None:
        offsets[last_partition] = last.offset() + 1
    return True


cdef class Relay:
    """Produce records to their outputs unchanged but for the `smsift` header."""

    cdef object produce, wait_for_room
    cdef tuple outputs, topics
    cdef Limits limits[ROUTES]

    def __init__(self, producer, outputs, wait_for_room):
        self.produce = producer.produce
        self.wait_for_room = wait_for_room
        self.outputs = tuple(outputs)
        if len(self.outputs) != ROUTES or any(each.partitions < 1 for each in outputs):
            raise ValueError("a relay needs three outputs, each with a partition")
        self.topics = tuple(each.topic for each in outputs)

    def send(self, list messages not None, bytes routes not None, list headers not None):
        """Send each message by its route, and return {index: cause} of those turned dead here."""
        cdef Py_ssize_t i
        cdef unsigned char route
        cdef dict diverted = {}
        if not len(messages) == len(routes) == len(headers):
            raise ValueError("each message needs one route and one header")
        self._read_clock()
        for i in range(len(messages)):
            route = routes[i]
            if route >= ROUTES:
                raise ValueError("a route must be HAM, SPAM or DEAD")
            message = messages[i]
            others = _other_headers(message)
            if route == DEAD:
                self._bury(message, others, msgspec.json.decode(headers[i]))
            elif others is None or not self._forward(message, others, route, headers[i]):
                diverted[i] = "unreadable_headers" if others is None else "record_too_large"
                self._bury(message, others, {"verdict": "dead", "cause": diverted[i]})
        return diverted

    cdef _read_clock(self):
        now = int(time.time() * 1000)
        for route, output in enumerate(self.outputs):
            # The client takes a timestamp of 0 for "now", so that one cannot pass through.
            oldest, newest = max(1, now - output.max_age_ms), now + output.max_lead_ms
            self.limits[route] = Limits(output.partitions, output.max_bytes, oldest, newest)

    cdef bint _forward(self, message, list others, int route, bytes header) except -1:
        timestamp = _timestamp(message)
        if not self._accepts(route, timestamp):
            if timestamp >= 0:
                header = b'%b,"timestamp":%d}' % (header[:len(header) - 1], timestamp)
            timestamp = 0
        return self._put(route, message, others, header, timestamp)

    cdef _bury(self, message, list others, dict note):
        """Send as much of a record to the dead topic as will fit."""
        timestamp = _timestamp(message)
        note["origin"] = {
            "topic": message.topic(),
            "partition": _partition_of(message),
            "offset": message.offset(),
            "timestamp": timestamp,
        }
        if others is None:
            others, note["omitted"] = [], ["headers"]
        if not self._accepts(DEAD, timestamp):
            timestamp = 0
        header = msgspec.json.encode(note)
        if self._put(DEAD, message, others, header, timestamp):
            return
        note["omitted"] = ["key", "value", "headers"]
        # If not even this fits, the broker refuses it and nothing is committed.
        self._produce(DEAD, message, None, None, [(_HEADER, msgspec.json.encode(note))], timestamp)

    cdef inline bint _accepts(self, int route, int64_t timestamp) noexcept:
        return self.limits[route].oldest <= timestamp <= self.limits[route].newest

    cdef bint _put(self, int route, message, list others, bytes header, timestamp) except -1:
        """Produce the record if it fits."""
        cdef bytes key = _key_of(message), value = _value_of(message)
        cdef list headers = others + [(_HEADER, header)] if others else [(_HEADER, header)]
        cdef Py_ssize_t name_size, size = RECORD_FRAMING + _size(key) + _size(value)
        for pair in headers:
            PyUnicode_AsUTF8AndSize((<tuple>pair)[0], &name_size)
            size += HEADER_FRAMING + name_size + _size((<tuple>pair)[1])
        if size > self.limits[route].max_bytes:
            return False
        self._produce(route, message, key, value, headers, timestamp)
        return True

    cdef _produce(self, int route, message, key, value, list headers, timestamp):
        cdef int partition = <int>_partition_of(message) % self.limits[route].partitions
        while True:
            try:
                # By position: the client parses keywords slowly.
                self.produce(
                    self.topics[route], value, key, partition, None, None, timestamp, headers
                )
                return
            except BufferError:
                self.wait_for_room()


cdef list _NO_HEADERS = []


cdef list _other_headers(message):
    """Return the record's headers less any of ours, or None if the client cannot read them."""
    cdef list kept
    cdef PyObject* name
    try:
        found = checked_call(_headers_of, message)
    except (SystemError, UnicodeDecodeError):
        return None
    if found is None:
        return _NO_HEADERS
    kept = []
    for pair in <list?>found:
        # After failing once on a name that is not UTF-8, the client returns a pair with a hole.
        name = PyTuple_GET_ITEM(<tuple?>pair, 0)
        if name == NULL:
            return None
        if <str?>name != _HEADER:
            kept.append(pair)
    return kept


cdef inline object _timestamp(message):
    return (<tuple?>_timestamp_of(message))[1]


cdef inline Py_ssize_t _size(bytes data) noexcept:
    return 0 if data is None else PyBytes_GET_SIZE(data)
