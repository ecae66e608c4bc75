"""Fixtures of the check_*.py files, which scripts/check-deploy runs."""

import os
import shutil
import uuid
from contextlib import closing
from pathlib import Path

import pytest

from deploy.image import build
from deploy.manifests import DEPLOY, from_compose
from deploy.stack import ComposeKafka, Stack
from smsift.kafka.settings import KafkaSettings


@pytest.fixture(scope="session")
def image(tmp_path_factory):
    """What the image holds. SMSIFT_TEST_IMAGE names a folder that keeps it between runs."""
    folder = Path(os.environ.get("SMSIFT_TEST_IMAGE") or tmp_path_factory.mktemp("image"))
    if not (folder / "bin" / "smsift").exists():
        folder.mkdir(exist_ok=True)
        build(folder)
    return folder


@pytest.fixture(scope="session")
def compose_kafka():
    with ComposeKafka() as cluster:
        yield cluster


@pytest.fixture
def stack(image, compose_kafka):
    """The broker, once Compose's `topics` service has finished."""
    name = f"test-{uuid.uuid4().hex[:12]}"
    kafka = KafkaSettings(brokers=compose_kafka.address, prefix=name, group=name)
    with closing(Stack(image, kafka)) as stack:
        assert stack.start(from_compose("topics")).wait() == 0
        yield stack


@pytest.fixture
def settings(tmp_path):
    """A copy of Compose's settings folder, for files that a container is to read."""
    return shutil.copytree(DEPLOY / "settings", tmp_path / "settings")
