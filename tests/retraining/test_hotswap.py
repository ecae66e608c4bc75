import os
from contextlib import closing
from dataclasses import replace

import msgspec
import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from structlog.testing import capture_logs
from support.kafka import PATIENCE, client_config, delete_topics, produce, wait_until
from support.retraining import variant

from smsift import Model, ModelError, SmsiftError
from smsift.kafka import clients, model_topic, publishing
from smsift.kafka.catalog import CATALOG_KEY, CHUNK_BYTES, Catalog, Entry
from smsift.kafka.topics import create_topics
from smsift.kernels.modelfile import MAX_MODEL_BYTES, PREAMBLE
from smsift.worker import hotswap
from smsift.worker.hotswap import open_model_source


def records_of(model_id, data, *, without_chunk=None, **claims):
    """Lay a model out as a publisher would, with none of a publisher's checks."""
    chunks = [data[start : start + CHUNK_BYTES] for start in range(0, len(data), CHUNK_BYTES)]
    fields = {"size": len(data), "chunks": len(chunks), "offset": 0, "published": ""}
    entry = Entry(id=model_id, root=model_id, **fields)
    records = [{"key": key, "value": chunk} for key, chunk in zip(entry.keys, chunks, strict=True)]
    if without_chunk is not None:
        del records[without_chunk]
    catalog = Catalog(
        revision=9, active=model_id, models=(msgspec.structs.replace(entry, **claims),)
    )
    return [*records, {"key": CATALOG_KEY, "value": msgspec.json.encode(catalog)}]


def corrupt(data):
    return data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]


def in_next_format(data):
    magic, version, checksum = PREAMBLE.unpack_from(data)
    return PREAMBLE.pack(magic, version + 1, checksum) + data[PREAMBLE.size :]


BAD = {
    "corrupt": (lambda m: records_of(m.id, corrupt(m.to_bytes())), "checksum"),
    "partial": (lambda m: records_of(m.id, m.to_bytes(), without_chunk=1), "missing"),
    "newer model": (lambda m: records_of(m.id, in_next_format(m.to_bytes())), "format"),
    "another model": (lambda m: records_of("0" * 16, m.to_bytes()), "another model"),
    "too large": (lambda m: records_of(m.id, b"x", size=MAX_MODEL_BYTES + 1), "limit"),
    "newer catalog": (lambda m: [{"key": CATALOG_KEY, "value": b'{"format": 2}'}], "format 2"),
    "damaged catalog": (lambda m: [{"key": CATALOG_KEY, "value": b"\xff"}], "damaged"),
    "empty catalog": (lambda m: [{"key": CATALOG_KEY, "value": b'{"format": 1}'}], "damaged"),
    "deleted catalog": (lambda m: [{"key": CATALOG_KEY, "value": None}], "damaged"),
}


def serves(source, model):
    return wait_until(lambda: source.current.id == model.id, interval=0.02)


def test_starter_serves_only_when_nothing_was_published_and_says_so(kafka):
    with capture_logs() as events, closing(open_model_source(kafka, None)) as source:
        assert source.current.id == Model.starter().id
    assert "no model was ever published" in str(events)

    publishing.publish_by_hand(kafka, model := variant(1))
    with closing(open_model_source(kafka, None)) as source:
        assert source.current.id == model.id


@pytest.mark.parametrize("kind", BAD)
def test_bad_model_is_refused_by_running_and_new_workers_alike(kafka, kind):
    records, cause = BAD[kind]
    good = variant(1)
    publishing.publish_by_hand(kafka, good)
    with capture_logs() as events, closing(open_model_source(kafka, None)) as source:
        produce(kafka, records(variant(2)), kafka.topics.models)

        (refusal,) = wait_until(lambda: [e for e in events if e["event"] == "model_refused"])
        assert cause in refusal["cause"]
        with pytest.raises(ModelError, match=cause):
            open_model_source(kafka, None)
        assert (source.current.id, source.refused) == (good.id, 1)

        produce(kafka, records_of((later := variant(3)).id, later.to_bytes()), kafka.topics.models)
        assert serves(source, later)


def test_model_that_kafka_failed_to_deliver_is_fetched_again(kafka, monkeypatch):
    failures = [SmsiftError("the broker is away")]

    def load_model(*arguments):
        if failures:
            raise failures.pop()
        return model_topic.load_model(*arguments)

    with closing(open_model_source(kafka, None)) as source:
        monkeypatch.setattr(hotswap, "load_model", load_model)
        monkeypatch.setattr(hotswap, "RETRY_SECONDS", 0.1)
        publishing.publish_by_hand(kafka, model := variant(1))

        assert serves(source, model)
        assert (failures, source.refused) == ([], 0)


def test_worker_outlives_its_model_topic_and_follows_the_new_one(kafka):
    publishing.publish_by_hand(kafka, variant(0))
    publishing.publish_by_hand(kafka, old := variant(1))
    with closing(open_model_source(kafka, None)) as source:
        with capture_logs() as events:
            delete_topics(kafka.brokers, prefix=kafka.topics.models)
            wait_until(
                lambda: clients.cluster(kafka, kafka.topics).topics[kafka.topics.models].error
            )
            create_topics(kafka)
            wait_until(lambda: any(each["event"] == "model_unreachable" for each in events))
        assert source.current.id == old.id

        publishing.publish_by_hand(kafka, new := variant(2))
        assert serves(source, new)


def test_missing_topic_never_counts_as_empty(bare_kafka):
    with pytest.raises(SmsiftError, match=f"no topic {bare_kafka.topics.models}"):
        open_model_source(bare_kafka, None)


def test_topic_of_other_records_never_counts_as_empty(kafka):
    produce(kafka, [{"key": b"k", "value": b"v"}], kafka.topics.models)

    with pytest.raises(ModelError, match="no catalog"):
        open_model_source(kafka, None)


def test_topic_whose_records_were_deleted_never_counts_as_empty(kafka):
    emptied = replace(kafka, models_topic=kafka.topics.feedback)
    publishing.publish_by_hand(emptied, variant(1))
    admin = AdminClient(client_config(kafka))
    (deletion,) = admin.delete_records([TopicPartition(emptied.topics.models, 0, -1)]).values()
    deletion.result(PATIENCE)

    with pytest.raises(ModelError, match="no catalog"):
        open_model_source(emptied, None)


@pytest.mark.parametrize("policy", ["delete", "compact,delete"])
def test_topic_that_would_delete_the_active_model_is_refused(bare_kafka, policy):
    admin = AdminClient(client_config(bare_kafka))
    topic = NewTopic(bare_kafka.topics.models, 1, config={"cleanup.policy": policy})
    admin.create_topics([topic])[topic.topic].result(PATIENCE)
    wait_until(lambda: not admin.list_topics(topic.topic, PATIENCE).topics[topic.topic].error)

    with pytest.raises(SmsiftError, match="would delete the active model"):
        open_model_source(bare_kafka, None)


def test_pinned_file_is_followed_through_damage_removal_and_a_symlink_swap(tmp_path):
    first, second, third = (variant(number) for number in range(3))
    first.save(pinned := tmp_path / "model")
    with closing(open_model_source(None, pinned)) as source:
        second.save(pinned)
        assert serves(source, second)

        (tmp_path / "bad").write_bytes(corrupt(first.to_bytes()))
        os.replace(tmp_path / "bad", pinned)
        wait_until(lambda: source.refused == 1)
        pinned.unlink()
        wait_until(lambda: source.refused == 2)
        assert source.current.id == second.id

        third.save(tmp_path / "third")
        pinned.symlink_to(tmp_path / "third")
        assert serves(source, third)
