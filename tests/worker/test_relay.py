"""The relay against a producer that only records its calls."""

import json
import time
from typing import NamedTuple

import pytest
from confluent_kafka import KafkaError, Message

from smsift.worker.outputs import HOUR_MS, Output, Outputs
from smsift.worker.relay import Relay, advance

HAM, SPAM, DEAD = 0, 1, 2
VERDICT = b'{"verdict":"ham"}'
NOW = int(time.time() * 1000)


class Sent(NamedTuple):
    topic: str
    value: bytes
    key: bytes
    partition: int
    callback: None
    on_delivery: None
    timestamp: int
    headers: list

    @property
    def note(self):
        return json.loads(self.headers[-1][1])


class Recorder:
    def __init__(self, refusals=0):
        self.sent, self.refusals = [], refusals

    def produce(self, *arguments):
        if self.refusals:
            raise BufferError
        self.sent.append(Sent(*arguments))

    def make_room(self):
        self.refusals -= 1


def record(value=b"v", timestamp=NOW, partition=5, offset=7, **parts):
    place = {"topic": "in", "partition": partition, "offset": offset}
    return Message(value=value, timestamp=(1, timestamp), **place, **parts)


def relay_one(message, route=HAM, header=VERDICT, refusals=0):
    limits = {"ham": 1000, "spam": 1000, "dead": 2000}
    outputs = Outputs(*(Output(name, 3, size, HOUR_MS, HOUR_MS) for name, size in limits.items()))
    producer = Recorder(refusals)
    diverted = Relay(producer, outputs, producer.make_room).send(
        [message], bytes([route]), [header]
    )
    (sent,) = producer.sent
    return sent, diverted


def test_record_passes_whole_to_its_partition_modulo_the_outputs_count():
    headers = [("via", None), ("smsift", b"forged"), ("via", b"\0"), ("smsift", None)]

    sent, diverted = relay_one(record(key=b"", headers=headers), SPAM)

    kept = [("via", None), ("via", b"\0"), ("smsift", VERDICT)]
    assert sent == ("spam", b"v", b"", 2, None, None, NOW, kept)
    assert diverted == {}


@pytest.mark.parametrize("timestamp", [0, NOW - 2 * HOUR_MS, NOW + 9 * HOUR_MS])
def test_timestamp_that_the_output_would_not_keep_moves_into_the_header(timestamp):
    sent, _ = relay_one(record(timestamp=timestamp))

    assert sent.timestamp == 0
    assert sent.note == {"verdict": "ham", "timestamp": timestamp}


def test_dead_letter_keeps_the_record_and_gains_its_origin():
    message = record(key=b"k", headers=[("a", b"1")])

    sent, diverted = relay_one(message, DEAD, b'{"verdict":"dead","cause":"invalid_json"}')

    assert (sent.topic, sent.key, sent.value, sent.headers[0]) == ("dead", b"k", b"v", ("a", b"1"))
    origin = {"topic": "in", "partition": 5, "offset": 7, "timestamp": NOW}
    assert sent.note == {"verdict": "dead", "cause": "invalid_json", "origin": origin}
    assert diverted == {}


@pytest.mark.parametrize("part", ["value", "key", "header value", "header name"])
def test_every_part_of_a_record_counts_towards_its_size(part):
    parts = {
        "value": {"value": b"x" * 950},
        "key": {"key": b"x" * 950},
        "header value": {"headers": [("a", b"x" * 950)]},
        "header name": {"headers": [("é" * 475, None)]},
    }

    sent, diverted = relay_one(record(**parts[part]))

    assert (sent.topic, diverted) == ("dead", {0: "record_too_large"})
    assert "omitted" not in sent.note


def test_record_too_large_for_the_dead_topic_leaves_its_origin_there():
    sent, _ = relay_one(record(b"x" * 3000, key=b"k", headers=[("a", b"1")]))

    assert (sent.topic, sent.key, sent.value, len(sent.headers)) == ("dead", None, None, 1)
    assert sent.note["omitted"] == ["key", "value", "headers"]
    assert sent.note["origin"]["offset"] == 7


def test_full_queue_delays_a_record_and_sends_it_once():
    sent, _ = relay_one(record(), refusals=3)

    assert sent.value == b"v"


def test_offsets_advance_past_each_partitions_last_record():
    offsets = {9: 1}
    places = [(0, 4), (0, 5), (1, 2), (0, 8)]

    assert advance([record(partition=p, offset=o) for p, o in places], offsets)
    assert offsets == {0: 9, 1: 3, 9: 1}


def test_error_item_never_advances_an_offset():
    offsets = {}

    assert not advance([record(error=KafkaError(KafkaError._TRANSPORT))], offsets)
    assert offsets == {}
