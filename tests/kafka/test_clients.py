import time
from dataclasses import replace

import pytest
from support.cluster import free_port

from smsift.errors import InputError, SmsiftError
from smsift.kafka import clients
from smsift.kafka.settings import KafkaSettings


def with_properties(properties):
    return KafkaSettings(brokers=f"127.0.0.1:{free_port()}", kafka=properties)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("enable.auto.commit", "true"),
        ("isolation.level", "read_uncommitted"),
        ("auto.offset.reset", "latest"),
        ("topic.auto.offset.reset", "earliest"),
        ("enable.idempotence", "false"),
        ("acks", "1"),
        ("transactional.id", "shared"),
        ("group.id", "other"),
    ],
)
def test_property_that_would_break_delivery_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=name):
        clients.producer_config(with_properties({name: value}))


def test_property_that_agrees_with_the_guarantee_is_accepted():
    assert clients.producer_config(with_properties({"acks": "all"}))["acks"] == "all"


def test_users_properties_beat_defaults_but_not_the_callers_overrides():
    settings = with_properties({"client.id": "mine", "linger.ms": "7"})

    config = clients.producer_config(settings, linger_ms=1)

    assert (config["client.id"], config["linger.ms"]) == ("mine", 1)


def test_mistyped_property_is_named_without_its_value():
    with pytest.raises(InputError, match=r"sasl\.pasword") as refusal:
        clients.producer(with_properties({"sasl.pasword": "hunter2"}))

    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("content", [b"p w", b"p w\n", b"p w\r\n", b"\xef\xbb\xbfp w\n"])
def test_secret_is_read_from_its_file_without_the_line_end(tmp_path, content):
    (tmp_path / "secret").write_bytes(content)
    settings = with_properties({"sasl.password.file": str(tmp_path / "secret")})

    config = clients.consumer_config(settings)

    assert config["sasl.password"] == "p w"
    assert "sasl.password.file" not in config


def test_secret_put_where_its_path_belongs_is_not_repeated():
    with pytest.raises(InputError, match=r"sasl\.password\.file") as refusal:
        clients.consumer_config(with_properties({"sasl.password.file": "hunter2"}))

    assert "hunter2" not in str(refusal.value)


def test_unreachable_broker_is_named_with_the_cause(monkeypatch):
    monkeypatch.setattr(clients, "CONNECT_SECONDS", 1.0)
    settings = with_properties({})

    with pytest.raises(SmsiftError, match=f"cannot reach Kafka at {settings.brokers}.*refused"):
        clients.require_topics(settings, ["any"])


def test_missing_topic_is_named_and_not_created_by_asking(kafka):
    wrong = replace(kafka, prefix=f"{kafka.prefix}-typo")
    for _ in range(2):
        with pytest.raises(SmsiftError, match=f"no topic {wrong.topics.input} at"):
            clients.require_topics(wrong, [kafka.topics.ham, wrong.topics.input])
        time.sleep(0.3)
