"""A held or dead record, with what the worker noted in its `smsift` header."""

from collections.abc import Mapping
from operator import methodcaller
from typing import NamedTuple

import msgspec
from confluent_kafka import Message

from smsift.worker.relay import HEADER


class Origin(msgspec.Struct, frozen=True):
    timestamp: int = -1


class Note(msgspec.Struct, frozen=True):
    verdict: str
    score: float | None = None
    model: str = ""
    reasons: tuple[str, ...] = ()
    cause: str = ""
    omitted: tuple[str, ...] = ()
    origin: Origin = Origin()
    timestamp: int = -1  # The input's, where the output topic would not have taken it.


class Letter(NamedTuple):
    message: Message
    note: Note

    @property
    def place(self) -> str:
        return f"{self.message.partition()}:{self.message.offset()}"

    @property
    def sent_ms(self) -> int:
        """When the message was first sent, as far as anything tells."""
        times = (self.message.timestamp()[1], self.note.timestamp, self.note.origin.timestamp)
        return min((each for each in times if each >= 0), default=0)

    def new_header(self, verdict: Mapping[str, object], action: str) -> bytes:
        """Add where the record comes from, and its first timestamp if it has lost that."""
        fields = {**verdict, action: self.place}
        if self.sent_ms != self.message.timestamp()[1]:
            fields["timestamp"] = self.sent_ms
        return msgspec.json.encode(fields)


# Called directly, the client may leave its error on a key that is not UTF-8 for later code to hit.
_headers_of = methodcaller("headers")
_decode_note = msgspec.json.Decoder(Note).decode


def open_letter(message: Message) -> Letter | None:
    """Return None for a record that no worker wrote."""
    try:
        header = dict(_headers_of(message) or ()).get(HEADER)
        return Letter(message, _decode_note(header)) if header else None
    except (SystemError, UnicodeDecodeError, msgspec.DecodeError, RecursionError):
        return None
