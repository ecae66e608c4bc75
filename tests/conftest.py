"""Fixtures that every area shares: a real broker, a set of topics on it, and the corpora."""

import os
import uuid
from pathlib import Path

import pytest
from support.cluster import KAFKA_VERSION, KafkaUnavailable, QuickCluster, kafka_jars
from support.kafka import delete_topics

from smsift.kafka.settings import KafkaSettings

CORPORA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def _ignore_the_shells_settings():
    """A developer's SMSIFT_BROKERS must never point a test at a live cluster."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("SMSIFT_") and not name.startswith("SMSIFT_TEST_"):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def brokers(request):
    """The address of a real Kafka: the one named, else a container, else a local JVM."""
    if address := os.environ.get("SMSIFT_TEST_BROKERS"):
        yield address
    elif _docker_answers():
        from support.container import kafka_container

        with kafka_container(KAFKA_VERSION) as address:
            yield address
    else:
        request.getfixturevalue("local_kafka")
        with QuickCluster() as cluster:
            yield cluster.address


@pytest.fixture(scope="session")
def local_kafka():
    """Required by tests that start brokers of their own. In CI, none of them may be skipped."""
    try:
        kafka_jars()
    except KafkaUnavailable as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture
def bare_kafka(brokers):
    """Settings with a prefix and a group of this test's own, and no topics yet."""
    name = f"test-{uuid.uuid4().hex[:12]}"
    yield KafkaSettings(brokers=brokers, prefix=name, group=name)
    delete_topics(brokers, prefix=name)


@pytest.fixture
def kafka(bare_kafka):
    """The same, with every topic created. The input has three partitions."""
    from smsift.kafka.topics import create_topics

    create_topics(bare_kafka, partitions=3)
    return bare_kafka


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora, which is not part of the repository."""
    if not (CORPORA / "SMSSpamCollection").exists():
        pytest.skip(f"the public corpora are not in {CORPORA}")
    return CORPORA


def _docker_answers():
    import docker

    try:
        return docker.from_env(timeout=5).ping()
    except (docker.errors.DockerException, OSError):
        return False
