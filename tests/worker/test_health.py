from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from confluent_kafka import KafkaError, KafkaException
from prometheus_client import CollectorRegistry

from smsift.errors import SmsiftError
from smsift.worker import health as health_module
from smsift.worker.endpoints import serve
from smsift.worker.health import Abandoned, Health

TIMEOUT = KafkaException(KafkaError(KafkaError._TIMED_OUT, retriable=True))


def status(port, path):
    try:
        return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}{path}").status
    except HTTPError as error:
        return error.code


def working():
    health = Health()
    health.beat()
    health.in_group = True
    return health


def probes(health):
    with serve("127.0.0.1", 0, CollectorRegistry(), health) as port:
        return status(port, "/healthz"), status(port, "/readyz")


def test_starting_worker_is_alive_but_not_ready():
    assert probes(Health()) == (200, 503)


def test_stuck_loop_fails_both_probes(monkeypatch):
    health = working()
    assert probes(health) == (200, 200)
    monkeypatch.setattr(health_module, "STUCK_SECONDS", 0)

    assert probes(health) == (503, 503)


def test_waiting_for_kafka_fails_readiness_only_and_only_while_it_lasts():
    health, seen = working(), []

    def commit(timeout):
        seen.append(probes(health))
        if len(seen) < 2:
            raise TIMEOUT

    health.insist(commit)

    assert [*seen, probes(health)] == [(200, 200), (200, 503), (200, 200)]


def test_stop_ends_the_wait_for_kafka():
    health = working()

    def commit(timeout):
        health.stopping = True
        raise TIMEOUT

    with pytest.raises(Abandoned):
        health.insist(commit)


def test_two_workers_share_a_host_unless_told_to_use_one_port():
    arguments = CollectorRegistry(), Health()
    with (
        serve("127.0.0.1", None, *arguments) as first,
        serve("127.0.0.1", None, *arguments) as second,
    ):
        assert first != second
        with (
            pytest.raises(SmsiftError, match="--metrics-port"),
            serve("127.0.0.1", first, *arguments),
        ):
            pass
