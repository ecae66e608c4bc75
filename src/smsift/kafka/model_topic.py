"""Read the model topic: the catalog, the models, and each change as it comes."""

from collections.abc import Iterator

from confluent_kafka import Consumer, KafkaError, Message, TopicPartition

from smsift.errors import ModelError, SmsiftError
from smsift.kafka import clients
from smsift.kafka.catalog import CATALOG_KEY, CHUNK_BYTES, STARTER, Catalog, Entry, decode_catalog
from smsift.kafka.reading import find_spans, read_spans
from smsift.kafka.settings import KafkaSettings
from smsift.kafka.topics import topic_configs
from smsift.kafka.transactions import PARTITION
from smsift.kernels.model import MAX_MODEL_BYTES, Model


def require_lasting_topic(settings: KafkaSettings) -> None:
    """Refuse a model topic that is missing, or whose retention would delete the active model."""
    topic = settings.topics.models
    clients.require_topics(settings, [topic])
    config = topic_configs(settings, [topic])[topic]
    limited = any(config.get(name) != "-1" for name in ("retention.ms", "retention.bytes"))
    if "delete" in config.get("cleanup.policy", "") and limited:
        raise SmsiftError(
            f"topic {topic} would delete the active model; set its cleanup.policy=compact"
        )


def read_catalog(settings: KafkaSettings) -> Catalog:
    """Read the present catalog. It is the empty one only if nothing was ever published."""
    return _newest_catalog(settings, stored_offsets(settings))


def stored_offsets(settings: KafkaSettings) -> range:
    return find_spans(settings, settings.topics.models)[PARTITION]


def catalog_records(settings: KafkaSettings, stored: range) -> Iterator[Message]:
    """Yield the catalog records, newest first, reading little more than the topic's tail."""
    window = 2  # A change ends with the catalog and the transaction's marker.
    while stored:
        stored, tail = stored[:-window], stored[-window:]
        yield from reversed(
            [each for each in _records(settings, tail) if each.key() == CATALOG_KEY]
        )
        window *= 4


def load_model(settings: KafkaSettings, catalog: Catalog, model_id: str) -> Model:
    """Fetch and check a model. ModelError means that it is bad; any other, that Kafka failed."""
    if model_id == STARTER:
        return Model.starter()
    try:
        entry = catalog.entry(model_id)
        if entry is None:
            raise ModelError("the catalog does not list it")
        model = Model.from_bytes(_model_bytes(settings, entry))
        if model.id != model_id:
            raise ModelError("its chunks hold another model")
    except ModelError as error:
        raise ModelError(f"model {model_id} in topic {settings.topics.models}: {error}") from None
    return model


class CatalogFollower:
    """Holds the last good catalog, and a fetch open at the topic's end for the next."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._consumer: Consumer | None = None
        stored = stored_offsets(settings)
        self.catalog = _newest_catalog(settings, stored)
        self._listen(stored.stop)

    def wait(self, seconds: float) -> Catalog:
        """Return the newest catalog, waiting up to `seconds` if nothing has changed."""
        if self._consumer is None:
            return self._find_place_again()
        newest = None
        while (record := self._consumer.poll(seconds if newest is None else 0)) is not None:
            error = record.error()
            if error and error.code() != KafkaError.GROUP_AUTHORIZATION_FAILED:
                self.close()
                topic = self._settings.topics.models
                raise SmsiftError(f"topic {topic} cannot be read: {clients.describe(error)}")
            if not error and record.key() == CATALOG_KEY:
                newest = record
        if newest is not None:
            self.catalog = decode_record(newest)
        return self.catalog

    def close(self) -> None:
        if self._consumer is not None:
            self._consumer.close()
            self._consumer = None

    def _listen(self, offset: int) -> None:
        self._consumer = clients.consumer(
            self._settings, fetch_wait_max_ms=500, fetch_min_bytes=1, enable_partition_eof=False
        )
        self._consumer.assign([TopicPartition(self._settings.topics.models, PARTITION, offset)])

    def _find_place_again(self) -> Catalog:
        stored = stored_offsets(self._settings)
        try:
            found = _newest_catalog(self._settings, stored)
        except ModelError:
            self._listen(stored.stop)
            raise
        self._listen(stored.stop)
        # A topic that was deleted and made again is no reason to fall back to the starter.
        if found.revision:
            self.catalog = found
        return self.catalog


def decode_record(record: Message) -> Catalog:
    return decode_catalog(record.value(), f"{record.topic()} offset {record.offset()}")


def _newest_catalog(settings: KafkaSettings, stored: range) -> Catalog:
    if (record := next(catalog_records(settings, stored), None)) is not None:
        return decode_record(record)
    if stored.start or next(_records(settings, stored), None) is not None:
        raise ModelError(
            f"topic {settings.topics.models} has held records but has no catalog; check "
            "--models-topic, then run smsift models publish FILE or smsift models activate starter"
        )
    return Catalog()


def _model_bytes(settings: KafkaSettings, entry: Entry) -> bytes:
    if entry.size > MAX_MODEL_BYTES:
        raise ModelError(f"it has {entry.size} bytes, and the limit is {MAX_MODEL_BYTES}")
    if entry.chunks != -(-entry.size // CHUNK_BYTES):
        raise ModelError("its size and its number of chunks disagree")
    stored = stored_offsets(settings)
    hinted = range(max(entry.offset, stored.start), min(entry.offset + entry.chunks, stored.stop))
    for offsets in (hinted, stored):
        chunks = dict.fromkeys(entry.keys, b"")
        for record in _records(settings, offsets):
            if (key := record.key()) in chunks:
                chunks[key] = record.value() or b""
        if all(chunks.values()):
            return b"".join(chunks.values())
    missing = sum(not chunk for chunk in chunks.values())
    raise ModelError(f"{missing} of its {entry.chunks} chunks are missing")


def _records(settings: KafkaSettings, offsets: range) -> Iterator[Message]:
    for batch in read_spans(settings, settings.topics.models, {PARTITION: offsets}):
        yield from batch
