"""Write one transaction to a topic of one partition, as feedback and models are."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from confluent_kafka import KafkaError, KafkaException, Message, Producer

from smsift.errors import SmsiftError
from smsift.kafka import clients
from smsift.kafka.reading import find_spans
from smsift.kafka.settings import KafkaSettings

PARTITION = 0
TRANSACTION_SECONDS = 120
_FENCING = (
    KafkaError._FENCED,
    KafkaError.PRODUCER_FENCED,
    KafkaError.INVALID_PRODUCER_EPOCH,
    KafkaError.INVALID_TXN_STATE,
)


class FencedError(SmsiftError):
    """Another process began to write the same topic, and this one's writes were undone."""


@contextmanager
def sole_writer(settings: KafkaSettings, topic: str, **overrides: object) -> Iterator[Producer]:
    """Commit what the block produces, or nothing.

    All writers of a topic share one transactional id. Starting aborts whatever an earlier writer,
    alive or killed, left open, and bars it from committing. So what the block reads of the topic
    is still true at its commit.
    """
    tuning = {"transaction_timeout_ms": TRANSACTION_SECONDS * 1000, "compression_type": "lz4"}
    producer = clients.producer(settings, transactional_id=f"smsift-{topic}", **tuning | overrides)
    try:
        producer.list_topics(topic, timeout=clients.REQUEST_SECONDS)
        producer.init_transactions(2 * clients.REQUEST_SECONDS)
        producer.begin_transaction()
        try:
            yield producer
            producer.commit_transaction(TRANSACTION_SECONDS)
        except BaseException as error:
            if not _is_fencing(error):
                _abort(producer)
            raise
    except KafkaException as error:
        if _is_fencing(error):
            raise FencedError(f"another process is writing topic {topic}; try again") from None
        raise SmsiftError(f"topic {topic} cannot be written: {clients.describe(error)}") from None


def write(
    producer: Producer, topic: str, records: Iterable[tuple[bytes | None, bytes | None]]
) -> range:
    """Send (key, value) pairs, wait until the broker has them, and return their offsets."""
    offsets: list[int] = []
    failures: list[KafkaError] = []

    def note(error: KafkaError | None, record: Message) -> None:
        if error:
            failures.append(error)
        else:
            offsets.append(record.offset() or 0)

    for key, value in records:
        while True:
            try:
                producer.produce(topic, value, key, PARTITION, on_delivery=note)
                break
            except BufferError:
                producer.poll(0.1)
    if producer.flush(TRANSACTION_SECONDS):
        raise SmsiftError(f"topic {topic} cannot be written: the broker does not answer")
    if failures:
        raise KafkaException(failures[0])
    return range(min(offsets), max(offsets) + 1) if offsets else range(0)


def await_readable(settings: KafkaSettings, topic: str, offset: int) -> None:
    """A commit returns just before readers can see it; the next command must not miss it."""
    deadline = time.monotonic() + clients.REQUEST_SECONDS
    with suppress(SmsiftError):
        while find_spans(settings, topic)[PARTITION].stop <= offset and time.monotonic() < deadline:
            time.sleep(0.02)


def _abort(producer: Producer) -> None:
    """Abort, and raise the producer's fatal error if it has one.

    Only this call names that error. Producing reports a bare "fatal error", and flushing may
    bury it in a SystemError by running more callbacks after it.
    """
    try:
        producer.abort_transaction(clients.REQUEST_SECONDS)
    except KafkaException as error:
        if error.args[0].fatal():
            raise


def _is_fencing(error: BaseException) -> bool:
    return isinstance(error, KafkaException) and error.args[0].code() in _FENCING
