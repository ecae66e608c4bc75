from collections.abc import Callable

from confluent_kafka import Message, Producer

from smsift.worker.outputs import Outputs

HEADER: str

def advance(items: list[Message], offsets: dict[int, int]) -> bool: ...

class Relay:
    def __init__(
        self, producer: Producer, outputs: Outputs, wait_for_room: Callable[[], object]
    ) -> None: ...
    def send(
        self, messages: list[Message], routes: bytes, headers: list[bytes]
    ) -> dict[int, str]: ...
