from typing import NamedTuple

from confluent_kafka import Message

from smsift.worker.batch import Batch
from smsift.worker.record_settings import RecordSettings

class Record(NamedTuple):
    texts: list[str]
    sender: str | None
    tenant: str | None

class RecordReader:
    def __init__(self, settings: RecordSettings) -> None: ...
    def read(self, message: Message) -> Record: ...
    def read_batch(self, messages: list[Message]) -> Batch: ...
