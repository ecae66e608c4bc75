"""The two ways to make outputs and input offsets count: together, or one after the other."""

import threading
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial

import structlog
from confluent_kafka import (
    Consumer,
    KafkaError,
    KafkaException,
    Message,
    Producer,
    TopicPartition,
)

from smsift.errors import SmsiftError
from smsift.kafka import clients
from smsift.worker.health import Health
from smsift.worker.outputs import describe_outputs
from smsift.worker.relay import Relay
from smsift.worker.settings import WorkerSettings
from smsift.worker.start import raise_first_error

TUNING = {
    # A commit sends what is waiting at once, so lingering delays nothing.
    "linger.ms": 20,
    # The broker often turns a transaction away while it finishes the one before.
    "retry.backoff.ms": 2,
    "retry.backoff.max.ms": 250,
    "reconnect.backoff.max.ms": 1000,
}
# Readers wait this long for a killed worker's transaction, and up to 10 s for the broker's sweep.
TRANSACTION_TIMEOUT_MS = 7000
DELIVERY_TIMEOUT_MS = 30_000
OVERRUN_SECONDS = 2.0

log = structlog.get_logger()


class Outbox(ABC):
    """Every method may raise KafkaException, after which `abort` or `renew` must follow."""

    def __init__(self, settings: WorkerSettings, health: Health) -> None:
        self._settings = settings
        self._health = health
        self.producer: Producer
        self._relay: Relay

    def open(self) -> None:
        """Make a producer for the outputs as they are now."""
        outputs = describe_outputs(self._settings)
        limits = outputs.producer_limits()
        queue = {"queue.buffering.max.kbytes": limits.pop("queue.buffering.max.kbytes")}
        config = self._config(TUNING | queue | clients.producer_config(self._settings, **limits))
        self.producer = clients.connect(Producer, config)
        self._relay = Relay(self.producer, outputs, self._wait_for_room)

    def renew(self) -> None:
        """Replace a producer that has failed for good, or whose topics may have changed."""
        # After a fatal error, every call on a producer raises it again.
        with suppress(KafkaException):
            self.producer.purge(blocking=False)
            self.serve()
        while True:
            try:
                return self.open()
            except Refused:
                raise
            except SmsiftError as error:
                log.warning("waiting for Kafka", cause=str(error))
                self._health.trouble = str(error)
                self._health.pause(1)

    def send(self, messages: list[Message], routes: bytes, headers: list[bytes]) -> dict[int, str]:
        return self._relay.send(messages, routes, headers)

    def serve(self) -> None:
        """Let the client hand over its delivery reports and its log."""
        self.producer.poll(0)

    @abstractmethod
    def begin(self) -> None: ...

    @abstractmethod
    def commit(self, positions: list[TopicPartition], consumer: Consumer) -> None: ...

    @abstractmethod
    def abort(self) -> None: ...

    @abstractmethod
    def _config(self, common: clients.Config) -> clients.Config: ...

    def _wait_for_room(self) -> None:
        self._health.beat()
        self.producer.flush(0.01)


class ExactlyOnce(Outbox):
    def __init__(self, settings: WorkerSettings, health: Health) -> None:
        super().__init__(settings, health)
        # Kept across renewals, so that each new producer settles what the last left open.
        self._id = f"{settings.group}-worker-{uuid.uuid4().hex}"

    def open(self) -> None:
        super().open()
        self._stuck: KafkaException | None = None
        log.info("starting transactions", transactional_id=self._id)
        try:
            self._health.insist(self.producer.init_transactions)
        except KafkaException as error:
            raise Refused(f"transactions cannot start: {clients.describe(error)}") from None

    def begin(self) -> None:
        self.producer.begin_transaction()

    def send(self, messages: list[Message], routes: bytes, headers: list[bytes]) -> dict[int, str]:
        with self._naming_the_cause():
            return super().send(messages, routes, headers)

    def commit(self, positions: list[TopicPartition], consumer: Consumer) -> None:
        membership = consumer.consumer_group_metadata()
        # Without a member id the broker could not tell that the partitions have a new owner.
        if not consumer.memberid():
            raise KafkaException(KafkaError(KafkaError._ASSIGNMENT_LOST))
        send_offsets = partial(self.producer.send_offsets_to_transaction, positions, membership)
        with self._naming_the_cause():
            self._health.insist(partial(self._within_timeout, send_offsets))
            self._health.insist(self.producer.commit_transaction)

    def abort(self) -> None:
        if self._stuck:
            raise self._stuck  # The next producer aborts this one's transaction.
        self._health.insist(self.producer.abort_transaction)

    @contextmanager
    def _naming_the_cause(self) -> Iterator[None]:
        try:
            yield
        except KafkaException as error:
            if error.args[0].code() == KafkaError._STATE:
                # That says only that the transaction has failed. Trying to begin one says why.
                self.begin()
            raise

    def _within_timeout(self, call: Callable[[float], None], timeout: float) -> None:
        """Sending offsets can block for ever once the group's coordinator has died.

        The client ignores the timeout then, so the call is left behind with its producer.
        """
        outcome: Future[None] = Future()

        def attempt() -> None:
            try:
                call(timeout)
                outcome.set_result(None)
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=attempt, name="offsets", daemon=True).start()
        try:
            outcome.result(timeout + OVERRUN_SECONDS)
        except TimeoutError:
            cause = "the group's coordinator did not take the offsets"
            self._stuck = KafkaException(KafkaError(KafkaError._TIMED_OUT, cause))
            raise self._stuck from None

    def _config(self, common: clients.Config) -> clients.Config:
        timeout = {"transaction.timeout.ms": TRANSACTION_TIMEOUT_MS}
        return timeout | common | {"transactional.id": self._id}


class AtLeastOnce(Outbox):
    def begin(self) -> None:
        self._failures: list[KafkaError] = []

    def commit(self, positions: list[TopicPartition], consumer: Consumer) -> None:
        self._health.insist(self._flush)
        if self._failures:
            raise KafkaException(self._failures[0])
        raise_first_error(consumer.commit(offsets=positions, asynchronous=False))

    def abort(self) -> None:
        self.producer.purge(in_flight=False)
        self._health.insist(self._flush)

    def _flush(self, timeout: float) -> None:
        if self.producer.flush(timeout):
            raise KafkaException(KafkaError(KafkaError._TIMED_OUT, retriable=True))

    def _note_failure(self, error: KafkaError, _: Message) -> None:
        self._failures.append(error)

    def _config(self, common: clients.Config) -> clients.Config:
        reports = {"on_delivery": self._note_failure, "delivery.report.only.error": True}
        return {"message.timeout.ms": DELIVERY_TIMEOUT_MS} | common | reports


class Refused(SmsiftError):
    """The broker will not let this worker produce, however often it asks."""


def open_outbox(settings: WorkerSettings, health: Health) -> Outbox:
    kind = ExactlyOnce if settings.delivery == "exactly-once" else AtLeastOnce
    outbox = kind(settings, health)
    outbox.open()
    return outbox
