"""The whole UCI corpus through two workers, one of which is killed on the way."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from confluent_kafka import Producer
from support.kafka import (
    PATIENCE,
    Worker,
    client_config,
    read_committed,
    sms,
    verdict_of,
    wait_until,
)
from support.offsets import wait_until_consumed, wait_until_decided


def classify(lines):
    command = [sys.executable, "-m", "smsift", "classify", "--json", "-"]
    output = subprocess.run(command, input=b"\n".join(lines), capture_output=True, check=True)
    return [json.loads(line)["verdict"] for line in output.stdout.splitlines()]


def trickle(settings, records):
    producer = Producer(client_config(settings, **{"enable.idempotence": True}))
    for key, value in records:
        producer.produce(settings.topics.input, value, key)
        time.sleep(0.001)
    assert producer.flush(PATIENCE) == 0


def test_uci_comes_out_once_in_order_with_the_verdicts_of_classify(kafka, corpora):
    rows = (corpora / "SMSSpamCollection").read_bytes().splitlines()
    lines = [row.split(b"\t", 1)[1] for row in rows]
    records = [(b"%d" % (n % 50), sms(line.decode(), n=n)) for n, line in enumerate(lines)]

    with Worker(kafka) as doomed, Worker(kafka) as survivor, ThreadPoolExecutor() as pool:
        wait_until(lambda: doomed.partitions and survivor.partitions)
        sending = pool.submit(trickle, kafka, records)
        read_committed(kafka, kafka.topics.ham, at_least=1000)
        doomed.kill()
        with Worker(kafka):
            sending.result()
            wait_until_consumed(kafka)
            wait_until_decided(kafka)

    found = []
    for route in ("ham", "spam", "dead"):
        newest = {}
        for message in read_committed(kafka, getattr(kafka.topics, route)):
            n = json.loads(message.value())["n"]
            assert n > newest.get(message.key(), -1)
            assert verdict_of(message)["verdict"] == route
            newest[message.key()] = n
            found.append((n, (message.key(), message.value()), route))
    assert len(records) == 5574
    assert sorted(found) == list(zip(range(5574), records, classify(lines), strict=True))
