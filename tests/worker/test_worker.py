"""`smsift worker` as a process, on a real broker. Crashes and outages are in tests/faults."""

import json
import time
from contextlib import closing
from urllib.request import ProxyHandler, build_opener

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource, NewPartitions
from prometheus_client.parser import text_string_to_metric_families
from support.kafka import Worker, produce, read_committed, sms, verdict_of, wait_until
from support.records import HAM_TEXT, SPAM_TEXT

from smsift.kafka import clients
from smsift.kafka.topics import create_topic, create_topics, topic_configs
from smsift.worker.start import committed

HOUR_MS = 3_600_000


def event(worker, name):
    def logged():
        assert worker.running, worker.output
        return [each for each in worker.events if each["event"] == name]

    return wait_until(logged)[-1]


def scrape(worker):
    address = f"http://127.0.0.1:{event(worker, 'listening')['port']}/metrics"
    text = build_opener(ProxyHandler({})).open(address).read().decode()
    families = text_string_to_metric_families(text)
    return {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}


def group_offsets(kafka):
    with closing(clients.consumer(kafka)) as consumer:
        found = committed(consumer, kafka.topics.input, range(3), 30)
    return {each.partition: each.offset for each in found}


def configure(kafka, topic, name, value):
    entry = ConfigEntry(name, value, incremental_operation=AlterConfigOpType.SET)
    admin = clients.admin(kafka)
    change = ConfigResource("topic", topic, incremental_configs=[entry])
    admin.incremental_alter_configs([change])[change].result()
    wait_until(lambda: topic_configs(kafka, [topic])[topic][name] == value)


@pytest.mark.parametrize("delivery", ["exactly-once", "at-least-once"])
def test_records_reach_their_topics_unchanged_and_are_counted(kafka, delivery):
    stamp = int(time.time() * 1000) - 60_000
    parts = {"key": b"+15550100", "partition": 2, "timestamp": stamp, "headers": [("trace", b"1")]}
    values = {"ham": sms(HAM_TEXT), "spam": sms(SPAM_TEXT), "dead": b"{"}
    produce(kafka, [{"value": value, **parts} for value in values.values()])

    with Worker(kafka, "--delivery", delivery) as worker:
        for verdict, value in values.items():
            (out,) = read_committed(kafka, getattr(kafka.topics, verdict), at_least=1)
            assert (out.key(), out.value(), out.partition()) == (b"+15550100", value, 2)
            assert (out.timestamp()[1], out.headers()[0]) == (stamp, ("trace", b"1"))
            assert verdict_of(out)["verdict"] == verdict
        wait_until(lambda: scrape(worker).get(("smsift_dead_letters_total", "invalid_json")))
        wait_until(lambda: scrape(worker).get(("smsift_lag_messages", "2")) == 0)
        metrics = scrape(worker)
        assert worker.stop() == 0
        assert all(json.loads(line) for line in worker.output.splitlines())
        assert "482913" not in worker.output and "5550100" not in worker.output

    assert [metrics["smsift_messages_total", "false", verdict] for verdict in values] == [1, 1, 1]
    assert metrics["smsift_score_count",] == 2
    assert metrics["smsift_ready",] == 1
    assert group_offsets(kafka) == {2: 3}


def test_second_worker_shares_the_partitions_and_takes_all_after_a_clean_stop(kafka):
    def send(first):
        numbers = range(first, first + 30)
        produce(kafka, [{"value": sms(HAM_TEXT, n=n), "partition": n % 3} for n in numbers])

    with Worker(kafka) as first, Worker(kafka) as second:
        shares = lambda: [scrape(w)["smsift_assigned_partitions",] for w in (first, second)]  # noqa: E731
        wait_until(lambda: sorted(shares()) == [1, 2])
        send(0)
        assert first.stop() == 0
        send(30)
        out = read_committed(kafka, kafka.topics.ham, at_least=60)

    assert sorted(json.loads(each.value())["n"] for each in out) == list(range(60))


def test_wrong_text_field_commits_nothing_and_names_the_fields_found(kafka):
    records = [json.dumps({"Body": HAM_TEXT, "To": "+15550100"}).encode()] * 50
    produce(kafka, records)

    with Worker(kafka) as worker:
        event(worker, "holding records until one has the text field")
        produce(kafka, records)
        assert worker.wait() == 2
        assert "set --text-field (found: Body, To)" in worker.output

    assert group_offsets(kafka) == {}
    assert read_committed(kafka, kafka.topics.dead) == []


def test_held_records_become_dead_letters_once_one_has_the_text_field(kafka):
    produce(kafka, [{"value": b'{"ping":1}', "partition": 0}] * 99)

    with Worker(kafka) as worker:
        event(worker, "holding records until one has the text field")
        produce(kafka, [{"value": sms(HAM_TEXT), "partition": 1}])
        dead = read_committed(kafka, kafka.topics.dead, at_least=99)
        assert worker.stop() == 0

    assert [verdict_of(each)["origin"]["offset"] for each in dead] == list(range(99))
    assert group_offsets(kafka) == {0: 99, 1: 1}


def test_timestamps_that_the_output_would_refuse_or_delete_lose_no_record(bare_kafka):
    kafka, now = bare_kafka, int(time.time() * 1000)
    create_topic(
        kafka, kafka.topics.input, 1, {"message.timestamp.after.max.ms": str(99 * HOUR_MS)}
    )
    create_topic(kafka, kafka.topics.ham, 1, {"retention.ms": str(10 * HOUR_MS)})
    create_topics(kafka)
    stamps = [now - 20 * HOUR_MS, now + 5 * HOUR_MS]
    produce(kafka, [{"value": sms(HAM_TEXT), "timestamp": stamp} for stamp in stamps])

    with Worker(kafka, "--start", "earliest"):
        out = read_committed(kafka, kafka.topics.ham, at_least=2)

    assert [verdict_of(each)["timestamp"] for each in out] == stamps
    assert all(now <= each.timestamp()[1] < now + HOUR_MS for each in out)


@pytest.mark.parametrize("delivery", ["exactly-once", "at-least-once"])
def test_size_limit_lowered_under_a_running_worker_loses_no_record(kafka, delivery):
    values = [sms(HAM_TEXT, pad="x" * size) for size in range(4600, 5100, 5)]

    with Worker(kafka, "--delivery", delivery) as worker:
        event(worker, "assigned")
        configure(kafka, kafka.topics.ham, "max.message.bytes", "5000")
        produce(kafka, [{"value": value, "partition": 0} for value in values])
        wait_until(lambda: group_offsets(kafka) == {0: len(values)})
        dead = read_committed(kafka, kafka.topics.dead, at_least=1)
        ham = read_committed(kafka, kafka.topics.ham, at_least=1)

    out = [each.value() for each in ham + dead]
    assert (out if delivery == "exactly-once" else list(dict.fromkeys(out))) == values
    assert {verdict_of(each)["cause"] for each in dead} == {"record_too_large"}


def test_worker_whose_producer_is_fenced_makes_another_and_doubles_nothing(kafka):
    with Worker(kafka) as worker:
        produce(kafka, [sms(HAM_TEXT, n=0)])
        wait_until(lambda: group_offsets(kafka))
        own_id = event(worker, "starting transactions")["transactional_id"]
        clients.producer(kafka, transactional_id=own_id).init_transactions(60)
        produce(kafka, [sms(HAM_TEXT, n=1)])
        event(worker, "aborted")
        out = read_committed(kafka, kafka.topics.ham, at_least=2)
        assert worker.stop() == 0

    assert sorted(json.loads(each.value())["n"] for each in out) == [0, 1]


def test_commit_that_hangs_in_the_client_is_redone_by_another_producer(kafka):
    hanging_once = """
import time
from smsift.worker import outbox
hangs = [3600]
class Producer(outbox.Producer):
    def send_offsets_to_transaction(self, *arguments):
        self.flush()
        time.sleep(hangs.pop() if hangs else 0)
        super().send_offsets_to_transaction(*arguments)
outbox.Producer = Producer
import smsift.__main__
"""
    produce(kafka, [sms(HAM_TEXT)])

    with Worker(kafka, program=("-c", hanging_once)) as worker:
        assert "coordinator" in event(worker, "aborted")["cause"]
        assert len(read_committed(kafka, kafka.topics.ham, at_least=1)) == 1
        assert worker.stop() == 0


@pytest.mark.parametrize("protocol", ["classic", "consumer"])
def test_worker_with_no_partition_left_for_it_is_ready(bare_kafka, protocol):
    create_topics(bare_kafka, partitions=1)
    option = f"--kafka=group.protocol={protocol}"

    with Worker(bare_kafka, option) as first:
        wait_until(lambda: first.partitions)
        with Worker(bare_kafka, option) as spare:
            wait_until(lambda: scrape(spare)["smsift_ready",], timeout=30)
            assert not spare.partitions


def test_worker_held_up_past_its_poll_interval_joins_again_and_doubles_nothing(kafka):
    slow_once = """
import time
from smsift.worker.judge import Judge
delays, rule = [5], Judge.rule
Judge.rule = lambda *arguments: time.sleep(delays.pop() if delays else 0) or rule(*arguments)
import smsift.__main__
"""
    produce(kafka, [sms(HAM_TEXT)])
    options = "--kafka=group.protocol=consumer", "--kafka=max.poll.interval.ms=2000"

    with Worker(kafka, *options, program=("-c", slow_once)) as worker:
        event(worker, "lost")
        wait_until(lambda: sum(group_offsets(kafka).values()) == 1)
        assert worker.stop() == 0
    assert len(read_committed(kafka, kafka.topics.ham)) == 1


def test_refused_writes_fail_readiness_with_the_cause_until_they_are_taken_again(kafka):
    with Worker(kafka) as worker:
        event(worker, "assigned")
        # A compacted topic refuses records without a key.
        configure(kafka, kafka.topics.ham, "cleanup.policy", "compact")
        produce(kafka, [sms(HAM_TEXT, n=n) for n in range(20_000)])
        wait_until(lambda: scrape(worker)["smsift_aborts_total",] >= 3)
        assert scrape(worker)["smsift_ready",] == 0
        configure(kafka, kafka.topics.ham, "cleanup.policy", "delete")
        out = read_committed(kafka, kafka.topics.ham, at_least=20_000)
        wait_until(lambda: scrape(worker)["smsift_ready",])
        assert "Erroneous state" not in worker.output

    assert sorted(json.loads(each.value())["n"] for each in out) == list(range(20_000))


def test_partition_added_later_is_read_from_its_beginning(kafka):
    with Worker(kafka, "--start", "latest", "--kafka=topic.metadata.refresh.interval.ms=500") as w:
        event(w, "assigned")
        admin = clients.admin(kafka)
        admin.create_partitions([NewPartitions(kafka.topics.input, 5)])[kafka.topics.input].result()
        wait_until(lambda: clients.require_topics(kafka, kafka.topics[:1])[kafka.topics.input] == 5)
        produce(kafka, [{"value": sms(HAM_TEXT), "partition": 4}])

        (out,) = read_committed(kafka, kafka.topics.ham, at_least=1)

    assert out.partition() == 4 % 3


def test_offset_past_the_end_stops_the_worker_rather_than_reset(kafka):
    with closing(clients.consumer(kafka)) as consumer:
        consumer.commit(offsets=[TopicPartition(kafka.topics.input, 1, 500)], asynchronous=False)

    with Worker(kafka) as worker:
        assert worker.wait() == 1
        assert f"outside {kafka.topics.input} partition 1" in worker.output


def test_missing_topics_are_named(bare_kafka):
    with Worker(bare_kafka) as worker:
        assert worker.wait() == 1
        assert f"smsift: no topic {bare_kafka.topics.input}" in worker.output
        assert "Traceback" not in worker.output


def test_worker_runs_without_the_training_package(kafka):
    barred = "import sys; sys.modules['smsift.training'] = None; import smsift.__main__"
    produce(kafka, [sms(HAM_TEXT)])

    with Worker(kafka, program=("-c", barred)):
        assert len(read_committed(kafka, kafka.topics.ham, at_least=1)) == 1
