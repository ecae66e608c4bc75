"""Send chosen records of the spam or the dead topic on, each at most once whoever asks."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, Protocol, cast

from confluent_kafka import Producer

from smsift import durations
from smsift.kafka.reading import Spans, find_spans, read_spans
from smsift.kafka.topics import refuse_bad_names
from smsift.kafka.transactions import sole_writer, write
from smsift.worker.outputs import Outputs, describe_outputs
from smsift.worker.relay import Relay
from smsift.worker.undo import ledger
from smsift.worker.undo.letters import Letter, open_letter
from smsift.worker.undo.places import Places
from smsift.worker.undo.settings import UndoSettings

# If this process is killed, the sender's live traffic waits so long behind its transaction.
TRANSACTION_TIMEOUT_MS = 10_000
ROUTE_NAMES = ("ham", "spam")
ALREADY_SENT, TOO_OLD, FOREIGN = "sent before", "older than --max-age", "not written by a worker"


class Send(NamedTuple):
    letter: Letter
    route: int
    header: bytes


class Job(Protocol):
    source: str
    ledger: str
    verdict: str  # What the worker noted on each record of the source.

    def choose(self, letters: list[Letter], skipped: Counter[str]) -> list[Letter]:
        """Keep those that the user asked for."""

    def route(self, letters: list[Letter], skipped: Counter[str]) -> list[Send]:
        """Say where each goes, or count why it stays."""


# Sends a batch, and returns by index why some of it could not go.
Courier = Callable[[list[Send]], dict[int, str]]


class Resender:
    """The counts hold what is committed, also after `run` has raised."""

    def __init__(self, settings: UndoSettings, job: Job) -> None:
        refuse_bad_names(settings.topics)
        self._settings, self._job = settings, job
        self._places = Places(settings.at)
        self._oldest = time.time() - durations.seconds(settings.max_age, "--max-age")
        self.sent: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()
        self.older_unread = False

    def run(self, on_sent: Callable[[Send], None]) -> None:
        settings, job = self._settings, self._job
        spans = self._spans()
        with self._courier() as deliver:
            # Only now that any other run is barred does the ledger stay as it is read.
            done = ledger.read_ledger(settings, job.ledger, spans)
            for letters in self._letters(spans):
                chosen = job.choose(letters, self.skipped)
                due = [each for each in chosen if self._is_due(each, done)]
                sends = job.route(due, self.skipped)
                refused = deliver(sends) if sends else {}
                self.skipped.update(f"still {cause}" for cause in refused.values())
                for send in (each for index, each in enumerate(sends) if index not in refused):
                    self.sent[ROUTE_NAMES[send.route]] += 1
                    on_sent(send)

    def _spans(self) -> Spans:
        source = self._job.source
        stored = find_spans(self._settings, source)
        if self._settings.at:
            return self._places.narrow(stored, source)
        recent = find_spans(self._settings, source, since=self._oldest)
        self.older_unread = any(span and recent[p].start > span.start for p, span in stored.items())
        return recent

    def _letters(self, spans: Spans) -> Iterator[list[Letter]]:
        for batch in read_spans(self._settings, self._job.source, spans):
            named = [each for each in batch if self._places.include(*ledger.entry_of(each)[:2])]
            opened = filter(None, map(open_letter, named))
            letters = [each for each in opened if each.note.verdict == self._job.verdict]
            self.skipped += Counter({FOREIGN: len(named) - len(letters)})
            yield letters

    def _is_due(self, letter: Letter, done: set[ledger.Entry]) -> bool:
        if ledger.entry_of(letter.message) in done:
            self.skipped[ALREADY_SENT] += 1
        elif letter.sent_ms < self._oldest * 1000:
            self.skipped[TOO_OLD] += 1
        else:
            return True
        return False

    @contextmanager
    def _courier(self) -> Iterator[Courier]:
        outputs = describe_outputs(self._settings)
        if self._settings.dry_run:
            yield partial(_relay, _relay_to(None, outputs))
            return
        topic = self._job.ledger
        ledger.create_ledger(self._settings, topic)
        limits = {key.replace(".", "_"): size for key, size in outputs.producer_limits().items()}
        with sole_writer(
            self._settings, topic, transaction_timeout_ms=TRANSACTION_TIMEOUT_MS, **limits
        ) as producer:
            relay = _relay_to(producer, outputs)

            def deliver(sends: list[Send]) -> dict[int, str]:
                refused = _relay(relay, sends)
                gone = [s.letter.message for index, s in enumerate(sends) if index not in refused]
                if gone:
                    write(producer, topic, [(None, ledger.encode_entries(gone))])
                    producer.commit_transaction()
                    producer.begin_transaction()
                return refused

            yield deliver


class _Outlet:
    """Stands before the producer, so that what fits no output stays where it is, and only there."""

    def __init__(self, producer: Producer | None, outputs: Outputs) -> None:
        self._producer, self._dead = producer, outputs.dead.topic

    def produce(self, topic: str, *arguments: Any) -> None:
        if self._producer is not None and topic != self._dead:
            self._producer.produce(topic, *arguments)

    def wait_for_room(self) -> None:
        if self._producer is not None:
            self._producer.flush(0.01)


def _relay_to(producer: Producer | None, outputs: Outputs) -> Relay:
    outlet = _Outlet(producer, outputs)
    return Relay(cast(Producer, outlet), outputs, outlet.wait_for_room)


def _relay(relay: Relay, sends: list[Send]) -> dict[int, str]:
    messages = [send.letter.message for send in sends]
    return relay.send(messages, bytes(s.route for s in sends), [s.header for s in sends])
