from unittest.mock import Mock

import pytest
from confluent_kafka import KafkaError, KafkaException

from smsift.worker.health import Health
from smsift.worker.outbox import ExactlyOnce


@pytest.mark.parametrize("call", ["send_offsets_to_transaction", "commit_transaction"])
def test_write_refused_in_the_middle_of_a_commit_is_named_as_its_cause(call):
    """A real broker wins this race too seldom for a test."""
    outbox = ExactlyOnce(Mock(group="workers"), Health())
    outbox.producer = Mock()
    getattr(outbox.producer, call).side_effect = KafkaException(KafkaError(KafkaError._STATE))
    refusal = KafkaException(KafkaError(KafkaError.INVALID_RECORD))
    outbox.producer.begin_transaction.side_effect = refusal

    with pytest.raises(KafkaException) as raised:
        outbox.commit([], Mock())

    assert raised.value is refusal
