"""The alerts and the dashboard's queries, on a real Prometheus that scrapes real workers."""

import math
import shutil
import signal
from contextlib import ExitStack, closing

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition
from support.kafka import client_config, produce, read_committed, sms, wait_until

from deploy.manifests import dashboard_queries, from_compose
from deploy.stack import HAM, SPAM, Prometheus, get


@pytest.fixture
def watch(stack, tmp_path):
    """Start Prometheus on some workers, send a little ham, and see that no alert is active."""
    with ExitStack() as cleanup:

        def start(*workers):
            ports = [worker.port for worker in workers]
            prometheus = cleanup.enter_context(closing(Prometheus(tmp_path, ports)))
            prometheus.wait_for_scrapes()
            prometheus.wait_for_alerts("SmsiftNoTraffic")
            produce(stack.kafka, [sms(HAM)] * 100)
            prometheus.wait_for_alerts()
            return prometheus

        yield start


def test_every_dashboard_query_draws_a_number(stack, watch):
    prometheus = watch(stack.worker(), stack.worker())

    produce(stack.kafka, [sms(HAM), sms(SPAM), b"{"])

    wait_until(lambda: prometheus.query("smsift_dead_letters_total"))
    for query in dashboard_queries():
        values = [float(series["value"][1]) for series in prometheus.query(query)]
        assert values and all(map(math.isfinite, values)), query


def test_unreadable_records_warn_and_many_of_them_page(stack, watch):
    prometheus = watch(stack.worker())

    produce(stack.kafka, [b"{"])
    prometheus.wait_for_alerts("SmsiftDeadLetters")
    produce(stack.kafka, [b"{"] * 20)
    prometheus.wait_for_alerts("SmsiftDeadLetters", "SmsiftManyDeadLetters")


def test_a_flood_of_spam_pages(stack, watch):
    prometheus = watch(stack.worker())

    produce(stack.kafka, [sms(SPAM)] * 100)

    prometheus.wait_for_alerts("SmsiftHoldingSurge")


def test_transaction_markers_are_lag_to_keda_but_no_backlog_to_the_alert(stack, watch):
    prometheus = watch(stack.worker())
    topic = stack.kafka.topics.input
    producer = Producer(client_config(stack.kafka, **{"transactional.id": topic}))
    producer.init_transactions(60)

    for count, end in [(1, producer.commit_transaction), (5000, producer.abort_transaction)]:
        producer.begin_transaction()
        for _ in range(count):
            producer.produce(topic, sms(HAM), partition=0)
        producer.flush(60)
        end(60)

    read_committed(stack.kafka, stack.kafka.topics.ham, at_least=101)
    with closing(Consumer(client_config(stack.kafka, **{"group.id": stack.kafka.group}))) as group:
        (place,) = group.committed([TopicPartition(topic, 0)], 60)
        wait_until(lambda: group.get_watermark_offsets(place, 60)[1] - place.offset == 5002)
    wait_until(lambda: prometheus.query("sum(smsift_messages_total) == 101"))
    wait_until(lambda: prometheus.query("max(max_over_time(smsift_lag_messages[5s])) <= 1"))
    prometheus.wait_for_alerts()


def test_an_output_that_refuses_writes_pages(stack, watch, compose_kafka):
    prometheus = watch(stack.worker())

    compose_kafka.deny_writes(stack.kafka.topics.ham)
    produce(stack.kafka, [sms(HAM)] * 5000)

    prometheus.wait_for_alerts("SmsiftDown", "SmsiftWorkerStalled", "SmsiftBacklog", "SmsiftAborts")


def test_bad_model_and_policy_files_warn(image, stack, watch, settings):
    shutil.copy(next(image.rglob("starter.smsift")), settings / "model")
    (settings / "policy").write_text("# No rules yet.\n")
    container = from_compose("worker")._replace(settings=settings)
    pinned = stack.worker(container, model="/etc/smsift/model", policy="/etc/smsift/policy")
    prometheus = watch(stack.worker(), pinned)

    (settings / "policy").write_text("not TOML")
    prometheus.wait_for_alerts("SmsiftPolicyRefused")
    (settings / "model").write_text("not a model")
    prometheus.wait_for_alerts("SmsiftPolicyRefused", "SmsiftModelRefused")
    stack.report_missed_spam(settings)
    stack.smsift("retrain")
    prometheus.wait_for_alerts("SmsiftPolicyRefused", "SmsiftModelRefused", "SmsiftModelsDiffer")


def test_a_worker_that_keeps_dying_warns(stack, watch):
    steady, dying = stack.worker(), stack.worker()
    prometheus = watch(steady, dying)

    for _ in range(3):
        dying.signal(signal.SIGKILL)
        wait_until(lambda: "SmsiftWorkerOut" in prometheus.active_alerts())
        dying = stack.worker(port=dying.port)
        wait_until(lambda: "SmsiftWorkerOut" not in prometheus.active_alerts())

    prometheus.wait_for_alerts("SmsiftWorkerRestarting")


def test_a_broker_outage_pages_but_restarts_no_worker(stack, watch, compose_kafka):
    worker = stack.worker()
    prometheus = watch(worker)
    (broker,) = compose_kafka.brokers

    broker.kill()
    try:
        wait_until(lambda: "SmsiftDown" in prometheus.active_alerts())
        assert get(worker.port, "/healthz")[0] == 200
    finally:
        broker.start()
        broker.wait_ready()

    wait_until(lambda: "SmsiftDown" not in prometheus.active_alerts())
