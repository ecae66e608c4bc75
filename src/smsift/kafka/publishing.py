"""Change the model topic. Chunks, catalog and pruning commit together or not at all."""

import random
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

import msgspec
from confluent_kafka import Producer
from msgspec.structs import replace

from smsift.errors import InputError, ModelError, SmsiftError
from smsift.kafka import model_topic
from smsift.kafka.catalog import (
    CATALOG_KEY,
    CHUNK_BYTES,
    Catalog,
    Entry,
    NewerCatalogError,
    Provenance,
)
from smsift.kafka.model_topic import load_model, read_catalog
from smsift.kafka.reading import find_spans
from smsift.kafka.settings import KafkaSettings
from smsift.kafka.transactions import PARTITION, FencedError, await_readable, sole_writer, write
from smsift.kernels.model import Model

ATTEMPTS = 6

# Given the present catalog, and a function that stores a model's chunks, make the next catalog.
Store = Callable[[Model], Entry]
Change = Callable[[Catalog, Store], Catalog]


class SupersededError(SmsiftError):
    """The catalog is no longer the one that a retraining job started from."""

    def __init__(self, catalog: Catalog) -> None:
        super().__init__("the model topic changed while this job ran")
        self.catalog = catalog


def publish_by_hand(settings: KafkaSettings, model: Model) -> Catalog:
    """Make a model active, and the root of later retraining."""
    return _apply(settings, lambda catalog, store: catalog.adding(store(model)), repair=True)


def publish_retrained(
    settings: KafkaSettings, model: Model, *, seen: Catalog, made_from: Provenance
) -> Catalog:
    """Make a model active, unless anything has changed since the job read `seen`."""

    def change(catalog: Catalog, store: Store) -> Catalog:
        if catalog != seen or catalog.suspended:
            raise SupersededError(catalog)
        stored = catalog.entry(model.id)
        root = stored.root if stored and stored.by_hand else seen.root
        return catalog.adding(replace(store(model), root=root, made_from=made_from))

    return _apply(settings, change)


def activate(settings: KafkaSettings, id_prefix: str) -> Catalog:
    """Make a stored model active. Going back suspends the job, which would undo it."""

    def change(catalog: Catalog, _: Store) -> Catalog:
        model_id = catalog.find(id_prefix)
        load_model(settings, catalog, model_id)
        back = bool(catalog.models) and model_id not in (catalog.models[-1].id, catalog.active)
        return replace(catalog.activating(model_id), suspended=catalog.suspended or back)

    return _apply(settings, change, repair=True)


def roll_back(settings: KafkaSettings) -> Catalog:
    """Restore the model that was active before, and suspend publishing by the job."""
    # Chosen once, so that neither a retry nor a job that slips in changes the target.
    seen = read_catalog(settings)
    if not seen.earlier:
        raise SmsiftError("there is no earlier model to roll back to; see smsift models list")
    target = seen.earlier[-1]

    def change(catalog: Catalog, _: Store) -> Catalog:
        load_model(settings, catalog, target)
        return catalog.rolled_back_to(target)

    return _apply(settings, change)


def resume(settings: KafkaSettings) -> Catalog:
    """Let the job publish again."""
    return _apply(settings, lambda catalog, _: replace(catalog, suspended=False))


def withdraw_feedback(settings: KafkaSettings, first: int, last: int) -> Catalog:
    """Have the job ignore these offsets. Kept here, where those who send labels cannot write."""
    end = find_spans(settings, settings.topics.feedback)[PARTITION].stop
    if last >= end:
        raise InputError(f"topic {settings.topics.feedback} ends before offset {end}")
    return _apply(settings, lambda catalog, _: catalog.withdrawing(first, last))


def restore_feedback(settings: KafkaSettings, first: int, last: int) -> Catalog:
    return _apply(settings, lambda catalog, _: catalog.restoring(first, last))


def _apply(settings: KafkaSettings, change: Change, *, repair: bool = False) -> Catalog:
    model_topic.require_lasting_topic(settings)
    for attempt in range(1, ATTEMPTS):
        try:
            return _apply_once(settings, change, repair)
        except FencedError:
            time.sleep(random.uniform(0.2, 1.0) * attempt)
    return _apply_once(settings, change, repair)


def _apply_once(settings: KafkaSettings, change: Change, repair: bool) -> Catalog:
    topic = settings.topics.models
    with sole_writer(settings, topic) as producer:
        before, intact = _present(settings, repair)
        after = change(before, lambda model: _store(producer, topic, model))
        if after == before and intact:
            return before
        pruned = [entry for entry in before.models if not after.entry(entry.id)]
        write(producer, topic, [(key, None) for entry in pruned for key in entry.keys])
        after = replace(after, revision=before.revision + 1)
        offset = write(producer, topic, [(CATALOG_KEY, msgspec.json.encode(after))]).start
    await_readable(settings, topic, offset)
    return after


def _present(settings: KafkaSettings, repair: bool) -> tuple[Catalog, bool]:
    """Return the catalog and True; or, to repair a damaged one, the last good one and False."""
    try:
        return read_catalog(settings), True
    except ModelError as error:
        if not repair or isinstance(error, NewerCatalogError):
            raise
    for record in model_topic.catalog_records(settings, model_topic.stored_offsets(settings)):
        with suppress(ModelError):
            return model_topic.decode_record(record), False
    return Catalog(), False


def _store(producer: Producer, topic: str, model: Model) -> Entry:
    data = model.to_bytes()
    chunks = [data[start : start + CHUNK_BYTES] for start in range(0, len(data), CHUNK_BYTES)]
    now = datetime.now(UTC).isoformat(timespec="seconds")
    entry = Entry(
        id=model.id, size=len(data), chunks=len(chunks), offset=0, published=now, root=model.id
    )
    offset = write(producer, topic, zip(entry.keys, chunks, strict=True)).start
    return replace(entry, offset=offset)
