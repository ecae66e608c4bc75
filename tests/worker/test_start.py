import time
from contextlib import closing
from dataclasses import asdict

import pytest
from confluent_kafka import KafkaError, KafkaException, TopicPartition
from support.kafka import produce, sms, wait_until

from smsift.errors import InputError, SmsiftError
from smsift.kafka import clients
from smsift.worker.settings import WorkerSettings
from smsift.worker.start import committed, plan_start, settle_start


def starting(kafka, start=None):
    return WorkerSettings(**asdict(kafka), start=start)


def fill(kafka, minutes_old, partitions=(0, 0, 1)):
    stamp = int(time.time() - 60 * minutes_old) * 1000
    produce(kafka, [{"value": sms("hi"), "partition": p, "timestamp": stamp} for p in partitions])


def commit(kafka, group, offsets):
    places = [TopicPartition(kafka.topics.input, *place) for place in offsets.items()]
    with closing(clients.consumer(kafka, group_id=group)) as consumer:
        consumer.commit(offsets=places, asynchronous=False)


def test_new_group_takes_a_fresh_backlog_from_the_beginning(kafka):
    fill(kafka, minutes_old=50)

    assert plan_start(starting(kafka)) == (True, "the beginning", {})


def test_start_waits_for_a_coordinator_that_is_moving(kafka, monkeypatch):
    codes = [KafkaError.COORDINATOR_LOAD_IN_PROGRESS, KafkaError.NOT_COORDINATOR]

    def refused_at_first(*arguments):
        if codes:
            raise KafkaException(KafkaError(codes.pop()))
        return committed(*arguments)

    monkeypatch.setattr("smsift.worker.start.committed", refused_at_first)

    assert plan_start(starting(kafka)) == (True, "the beginning", {})
    assert not codes


def test_new_group_asks_before_sending_or_skipping_old_records(kafka):
    fill(kafka, minutes_old=70, partitions=[2])
    fill(kafka, minutes_old=0, partitions=[0, 1, 2])

    with pytest.raises(InputError, match=r"--start earliest.*latest.*group:NAME"):
        plan_start(starting(kafka))
    assert plan_start(starting(kafka, "earliest")).offsets == {}


def test_latest_is_chosen_once_so_a_restart_skips_nothing(kafka):
    fill(kafka, minutes_old=70)
    assert settle_start(starting(kafka, "latest")).offsets == {0: 2, 1: 1, 2: 0}
    fill(kafka, minutes_old=0)

    assert plan_start(starting(kafka, "latest")) == (True, "its committed offsets", {})


def test_group_that_has_handled_records_ignores_start(kafka):
    fill(kafka, minutes_old=70)
    commit(kafka, kafka.group, {0: 1})

    assert plan_start(starting(kafka, "latest")) == (False, "its committed offsets", {})


def test_takeover_copies_the_offsets_of_the_group_before(kafka):
    fill(kafka, minutes_old=70)
    commit(kafka, f"{kafka.group}-old", {0: 1, 1: 1})

    assert settle_start(starting(kafka, f"group:{kafka.group}-old")).offsets == {0: 1, 1: 1}


def test_takeover_from_a_mistyped_group_is_refused(kafka):
    with pytest.raises(InputError, match="has no offsets"):
        plan_start(starting(kafka, f"group:{kafka.group}-typo"))


def test_takeover_does_not_guess_about_old_records_that_the_group_never_read(kafka):
    fill(kafka, minutes_old=70)
    commit(kafka, f"{kafka.group}-old", {0: 1})

    with pytest.raises(InputError, match="partition 1"):
        plan_start(starting(kafka, f"group:{kafka.group}-old"))


def test_takeover_from_a_sender_that_still_runs_is_refused(kafka):
    old = f"{kafka.group}-old"
    commit(kafka, old, {0: 0, 1: 0, 2: 0})
    with closing(clients.consumer(kafka, group_id=old)) as sender:
        sender.subscribe([kafka.topics.input])
        wait_until(lambda: sender.poll(0) or sender.assignment())

        with pytest.raises(InputError, match="still reading"):
            plan_start(starting(kafka, f"group:{old}"))


def test_offset_whose_records_have_expired_is_an_error(kafka):
    fill(kafka, minutes_old=0)
    commit(kafka, kafka.group, {0: 1})
    admin = clients.admin(kafka)
    for deletion in admin.delete_records([TopicPartition(kafka.topics.input, 0, 2)]).values():
        deletion.result()

    with pytest.raises(SmsiftError, match=f"outside {kafka.topics.input} partition 0"):
        plan_start(starting(kafka, "earliest"))


@pytest.mark.parametrize("start", ["oldest", "group:", "group"])
def test_unknown_start_is_refused(start):
    with pytest.raises(InputError, match="--start"):
        WorkerSettings(start=start).refuse_bad_values()
