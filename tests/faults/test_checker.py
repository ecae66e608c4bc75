"""The checker passes the real worker, and names what a worker that is broken on purpose does."""

from pathlib import Path

import pytest
from support.kafka import Worker, read_committed
from support.offsets import wait_until_consumed, wait_until_decided

from faults import traffic
from faults.checker import audit

COUNT = traffic.ODD_EVERY * len(traffic.ODD_RECORDS)


@pytest.fixture
def feeder(bare_kafka):
    traffic.prepare_topics(bare_kafka)
    feeder = traffic.Feeder(bare_kafka, rate=0)
    feeder.finish(at_least=COUNT)
    return feeder


def broken_worker(settings, bug):
    return Worker(settings, program=[str(Path(__file__).with_name("broken_worker.py")), bug])


def violations_after(worker, settings, feeder):
    with worker:
        wait_until_consumed(settings)
        worker.stop()
    wait_until_decided(settings)
    return audit(settings, COUNT, feeder.epoch_ms).violations


def test_sound_worker_passes_with_every_kind_of_bad_record(bare_kafka, feeder):
    assert violations_after(Worker(bare_kafka), bare_kafka, feeder) == {}


@pytest.mark.parametrize(
    ("bug", "violation"),
    [
        ("Drops", "lost"),
        ("Alters", "changed"),
        ("Misroutes", "misrouted"),
        ("Delays", "out of order"),
    ],
)
def test_one_mishandled_record_is_named(bare_kafka, feeder, bug, violation):
    found = violations_after(broken_worker(bare_kafka, bug), bare_kafka, feeder)

    assert found[violation] == [600]


def test_worker_that_leaves_offsets_out_of_its_transactions_doubles_messages(bare_kafka, feeder):
    hams = [n for n in range(COUNT) if traffic.record(n).route == "ham"]
    with broken_worker(bare_kafka, "ForgetsOffsets") as worker:
        read_committed(bare_kafka, bare_kafka.topics.ham, at_least=len(hams))
        worker.stop()

    found = violations_after(Worker(bare_kafka), bare_kafka, feeder)

    assert set(found["doubled"]) >= set(hams)
