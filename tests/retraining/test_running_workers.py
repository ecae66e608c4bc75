"""The whole loop, with real workers on real Kafka."""

import itertools
import os
import statistics
import threading
import time
from contextlib import contextmanager
from datetime import datetime

import msgspec
import psutil
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient
from support.kafka import (
    PATIENCE,
    Worker,
    client_config,
    produce,
    read_committed,
    sms,
    stream_committed,
    verdict_of,
    wait_until,
)
from support.offsets import committed_offsets
from support.retraining import campaign, start, summary_of, variant

from smsift import Model
from smsift.kafka import publishing
from smsift.kafka.catalog import CATALOG_KEY
from smsift.kafka.feedback import send_feedback

PARTITIONS = 3
SWAPS = 100
# Set it far above what the machine can do for a run at full load.
MESSAGES_A_SECOND = int(os.environ.get("SMSIFT_TEST_SWAP_RATE", 2000))


def activations(worker):
    return [event for event in worker.events if event["event"] == "model_active"]


def await_model(workers, model_id):
    def all_serve_it():
        assert all(worker.running for worker in workers)
        return all([e["model"] for e in activations(w)][-1:] == [model_id] for w in workers)

    wait_until(all_serve_it, interval=0.02)


def await_sharing(kafka):
    admin = AdminClient(client_config(kafka))

    def both_own_partitions():
        members = admin.describe_consumer_groups([kafka.group])[kafka.group].result().members
        return sum(bool(each.assignment.topic_partitions) for each in members) == 2

    wait_until(both_own_partitions, interval=0.3)


def verdicts(kafka, texts, key):
    """Send the texts over every partition, and return the (verdict, model) pairs that they get."""
    records = [{"value": sms(text), "key": key} for text in texts]
    produce(kafka, [record | {"partition": n % PARTITIONS} for n, record in enumerate(records)])

    def all_are_out():
        outputs = [read_committed(kafka, topic) for topic in (kafka.topics.ham, kafka.topics.spam)]
        found = [verdict_of(each) for each in itertools.chain(*outputs) if each.key() == key]
        return len(found) == len(texts) and {(each["verdict"], each["model"]) for each in found}

    return wait_until(all_are_out)


def test_two_workers_catch_a_reported_campaign_until_it_is_rolled_back(kafka):
    reported, starter = campaign(50, seed=1), Model.starter().id
    fresh = sorted(set(campaign(40, seed=2)) - set(reported))
    with Worker(kafka) as one, Worker(kafka) as two:
        await_sharing(kafka)
        assert verdicts(kafka, fresh, b"before") == {("ham", starter)}
        assert "using_starter_model" in one.output

        send_feedback(kafka, [(text, True) for text in reported])
        code, summary = summary_of(start(kafka, "retrain"))
        assert (code, summary["outcome"]) == (0, "published"), summary
        await_model([one, two], summary["model"])
        assert verdicts(kafka, fresh, b"after") == {("spam", summary["model"])}

        assert start(kafka, "models", "rollback").wait(PATIENCE) == 0
        await_model([one, two], starter)
        assert verdicts(kafka, fresh, b"rolled back") == {("ham", starter)}


@contextmanager
def traffic(kafka):
    """Send numbered messages while the block runs. Yields a list that then holds their count."""
    stop, total = threading.Event(), []
    producer = Producer(client_config(kafka) | {"enable.idempotence": True, "linger.ms": 20})
    value = sms("Acme: 482913 is your login code. Do not share it.")

    def send():
        sent, started = 0, time.monotonic()
        while not stop.wait(0.01):
            due = min(sent + 20_000, int((time.monotonic() - started) * MESSAGES_A_SECOND))
            for number in range(sent, due):
                producer.produce(kafka.topics.input, value, b"%d" % number, number % PARTITIONS)
            producer.flush(PATIENCE)
            sent = due
        total.append(sent)

    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield total
    finally:
        stop.set()
        sender.join()


def committed(kafka):
    consumer = Consumer(client_config(kafka) | {"group.id": kafka.group})
    partitions = [TopicPartition(kafka.topics.input, number) for number in range(PARTITIONS)]
    try:
        return sum(max(0, each.offset) for each in committed_offsets(consumer, partitions))
    finally:
        consumer.close()


def test_hundred_swaps_under_load_lose_and_double_nothing_and_memory_stays_flat(kafka):
    models = [variant(number) for number in range(3)]
    for model in models:
        catalog = publishing.publish_by_hand(kafka, model)
    # Written directly, which lets swaps follow each other faster than any command could.
    pointer = Producer(client_config(kafka))
    memory, delays = [], []
    with Worker(kafka) as worker:
        with traffic(kafka) as total:
            wait_until(lambda: committed(kafka))
            for model in itertools.islice(itertools.cycle(models), SWAPS):
                published = time.time()
                value = msgspec.json.encode(catalog.activating(model.id))
                pointer.produce(kafka.topics.models, value, CATALOG_KEY)
                await_model([worker], model.id)
                swapped = datetime.fromisoformat(activations(worker)[-1]["time"])
                delays.append(swapped.timestamp() - published)
                memory.append(psutil.Process(worker.process.pid).memory_info().rss)
        wait_until(lambda: committed(kafka) == total[0], interval=0.5)
        assert len(activations(worker)) == SWAPS + 1

    following, named = list(range(PARTITIONS)), set()
    for message in stream_committed(kafka, kafka.topics.ham):
        assert int(message.key()) == following[message.partition()]
        following[message.partition()] += PARTITIONS
        named.add(verdict_of(message)["model"])
    assert sum(number // PARTITIONS for number in following) == total[0]
    assert named == {model.id for model in models}
    early, late = statistics.median(memory[20:40]), statistics.median(memory[-20:])
    print(f"{total[0]:,} messages; {early / 1e6:.0f} then {late / 1e6:.0f} MB; ", end="")
    print(f"swap delay median {statistics.median(delays):.2f} s, worst {max(delays):.2f} s")
    # Keeping each model would add 60 of them between the two readings.
    assert late - early < 15 * len(models[0].to_bytes())
