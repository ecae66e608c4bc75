"""Numbered input records. Each is a function of its number, so a checker can rebuild millions."""

import ctypes
import re
import threading
import time
from typing import NamedTuple

from confluent_kafka import Producer
from support.kafka import PATIENCE, client_config, limit_size

from smsift.kafka.topics import create_topics

PARTITIONS = 6
KEYS = 1000 * PARTITIONS
INPUT_LIMIT_BYTES = 256 * 1024
LEAD_SECONDS = 20
ODD_EVERY = 499
OVERSIZE_EVERY = 100_003
HAM = b'{"n":%d,"text":"Acme: %06d is your login code. Do not share it."}'
SPAM = b'{"n":%d,"text":"You won $900! prize.example/?code=%06d"}'


def _key_that_is_not_utf8():
    """The client takes header keys only as str, so spoil the bytes that it copies out of one."""
    key = "".join(["?", "trace"])
    buffer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object)
    ctypes.memset(buffer_of(("PyUnicode_AsUTF8", ctypes.pythonapi))(key), 0xFF, 1)
    return key


UNREADABLE_KEY = _key_that_is_not_utf8()


class Record(NamedTuple):
    kind: str
    route: str
    value: bytes | None
    extra_headers: tuple = ()


ODD_RECORDS = (
    lambda n: Record("null value", "dead", None),
    lambda n: Record("empty value", "dead", b""),
    lambda n: Record("broken JSON", "dead", b'{"text":"Your code is'),
    lambda n: Record("invalid UTF-8", "dead", b'{"text":"Your code \xff\xfe"}'),
    lambda n: Record("lone surrogate", "dead", b'{"text":"Your code \\ud83d"}'),
    lambda n: Record("text that is no string", "dead", b'{"text":482913}'),
    lambda n: Record("deep nesting", "dead", b'{"text":' + b"[" * 5000 + b"]" * 5000 + b"}"),
    lambda n: Record("unreadable header", "dead", HAM % (n, 0), ((UNREADABLE_KEY, b"1"),)),
    lambda n: Record("forged header", "spam", SPAM % (n, 0), (("smsift", b'{"verdict":"ham"}'),)),
    lambda n: Record("repeated headers", "ham", HAM % (n, 0), (("via", None), ("via", b"\x00"))),
)


def record(n):
    if n % OVERSIZE_EVERY == 1000:
        # It fits the input, and a ham topic of the same limit only without the verdict header.
        start = b'{"n":%d,"text":"Acme: 482913 is your login code.","padding":"' % n
        return Record("oversize", "dead", start.ljust(INPUT_LIMIT_BYTES - 120, b"x") + b'"}')
    if n % ODD_EVERY == ODD_EVERY - 1:
        return ODD_RECORDS[n // ODD_EVERY % len(ODD_RECORDS)](n)
    if n % 23 == 0:
        return Record("spam", "spam", SPAM % (n, n * 7919 % 10**6))
    return Record("ham", "ham", HAM % (n, n * 7919 % 10**6))


def key(n):
    return b"+1555%07d" % (n % KEYS)


def headers(n, extra):
    return [("n", b"%d" % n), *extra]


def timestamp(n, epoch_ms):
    return epoch_ms + n // 10


def number_of(message):
    """Read a record's number from its first header, or from its value if it lost its headers."""
    name, value = (message.headers() or [(None, None)])[0]
    if name == "n":
        return int(value)
    found = re.match(rb'\{"n":(\d+)', message.value() or b"")
    return int(found[1]) if found else None


def prepare_topics(settings):
    create_topics(settings, partitions=PARTITIONS)
    for topic in (settings.topics.input, settings.topics.ham):
        limit_size(settings, topic, INPUT_LIMIT_BYTES)


class Feeder:
    """Writes records 0, 1, 2... at a steady rate, and retries through any broker's death."""

    def __init__(self, settings, rate):
        self.sent = 0
        self.epoch_ms = int(time.time() * 1000)
        self._topic, self._rate = settings.topics.input, rate
        self._failures = []
        self._stopping = threading.Event()
        options = {"enable.idempotence": True, "message.timeout.ms": 0, "linger.ms": 50}
        options |= {"batch.size": INPUT_LIMIT_BYTES // 2, "delivery.report.only.error": True}
        options |= {"on_delivery": lambda error, _: self._failures.append(error)}
        self._producer = Producer(client_config(settings, **options))
        self._thread = threading.Thread(target=self._keep_pace, daemon=True)

    def start(self, delivered):
        """`delivered()` is the newest number to come out. A slow machine slows the feeder down."""
        self._delivered = delivered
        self._thread.start()

    def send(self, count):
        for n in range(self.sent, self.sent + count):
            _, _, value, extra = record(n)
            while len(self._producer) > 50_000:
                self._producer.poll(0.1)
            self._producer.produce(
                self._topic,
                value,
                key(n),
                n % PARTITIONS,
                timestamp=timestamp(n, self.epoch_ms),
                headers=headers(n, extra),
            )
        self.sent += count

    def stop(self):
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join(PATIENCE)

    def finish(self, at_least=0):
        """Stop, make up the count, and return once the brokers have acknowledged every record."""
        self.stop()
        self.send(max(0, at_least - self.sent))
        assert self._producer.flush(PATIENCE) == 0 and not self._failures, self._failures[:1]

    def _keep_pace(self):
        last = time.monotonic()
        while not self._stopping.wait(0.05):
            before, last = last, time.monotonic()
            room = self._delivered() + LEAD_SECONDS * self._rate - self.sent
            self.send(max(0, round(min(room, (last - before) * self._rate))))
