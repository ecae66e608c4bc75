import time

import pytest
from confluent_kafka import KafkaError, KafkaException, TopicPartition
from support.kafka import produce, wait_until

from smsift.errors import SmsiftError
from smsift.kafka import clients
from smsift.kafka.reading import END, find_spans, offsets_at, read_spans, read_topic


def values(settings, **selection):
    return sorted(each.value() for each in read_topic(settings, settings.topics.input, **selection))


def test_aborted_and_open_transactions_are_left_out(kafka):
    topic = kafka.topics.input
    producer = clients.producer(kafka, transactional_id=kafka.group)
    producer.init_transactions()
    for value, end in [
        (b"kept", producer.commit_transaction),
        (b"aborted", producer.abort_transaction),
        (b"open", None),
    ]:
        producer.begin_transaction()
        producer.produce(topic, value, partition=0)
        producer.flush()
        if end:
            end()

    assert values(kafka) == [b"kept"]
    producer.commit_transaction()
    assert wait_until(lambda: values(kafka) == [b"kept", b"open"])


def test_reading_can_start_at_an_offset_a_time_or_near_the_end(kafka):
    now = time.time()
    ages = {b"a": 300, b"b": 200, b"c": 100}
    produce(
        kafka,
        [
            {"value": v, "partition": 1, "timestamp": int(now - age) * 1000}
            for v, age in ages.items()
        ],
    )

    assert values(kafka, offsets={1: 1}) == [b"b", b"c"]
    assert values(kafka, since=now - 150) == [b"c"]
    assert values(kafka, since=now) == []
    assert values(kafka, last=2) == [b"b", b"c"]


def test_records_written_after_the_spans_were_found_are_not_read(kafka):
    produce(kafka, [{"value": b"before", "partition": 0}])
    spans = find_spans(kafka, kafka.topics.input)
    produce(kafka, [{"value": b"after", "partition": 0}])

    batches = read_spans(kafka, kafka.topics.input, spans)

    assert [each.value() for batch in batches for each in batch] == [b"before"]


def test_look_up_rides_out_the_loss_of_a_broker():
    class Flaky:
        failures = 2

        def offsets_for_times(self, wanted, timeout):
            if self.failures:
                self.failures -= 1
                raise KafkaException(KafkaError(KafkaError._TRANSPORT))
            return [TopicPartition("any", 0, 7)]

    assert offsets_at(Flaky(), "any", [0], END) == {0: 7}


def test_span_that_the_topic_does_not_hold_is_an_error(kafka):
    with pytest.raises(SmsiftError, match=f"topic {kafka.topics.input} cannot be read"):
        list(read_spans(kafka, kafka.topics.input, {0: range(5, 9)}))
