"""What a test does on either side of smsift: produce, run a worker, read what was committed.

These use the client directly, so that smsift's own Kafka code never vouches for itself.
"""

import json
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Producer
from confluent_kafka import TopicPartition as Partition
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource

PATIENCE = 90


def wait_until(condition, timeout=PATIENCE, interval=0.1):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition.__qualname__} was still false after {timeout} s")
        time.sleep(interval)
    return value


def client_config(settings, **overrides):
    return {"bootstrap.servers": settings.brokers, "log_level": 0, **settings.kafka, **overrides}


def sms(text, **fields):
    """Encode an input value."""
    return json.dumps({"text": text, **fields}).encode()


def produce(settings, records, topic=None):
    """Write to the input topic. A record is a value, or a dict of `Producer.produce` arguments."""
    failures = []
    producer = Producer(
        client_config(settings)
        | {"enable.idempotence": True, "message.max.bytes": 16 << 20}
        | {"on_delivery": lambda error, _: error and failures.append(error)}
    )
    for count, record in enumerate(records, 1):
        arguments = record if isinstance(record, dict) else {"value": record}
        producer.produce(topic or settings.topics.input, **arguments)
        if count % 50_000 == 0:
            producer.flush(PATIENCE)
    assert producer.flush(PATIENCE) == 0 and not failures, failures[:1]


def stream_committed(settings, topic):
    """Yield every committed message that `topic` holds now, in order within each partition."""
    options = {"group.id": "test-reader", "enable.auto.commit": False}
    options |= {"isolation.level": "read_committed", "enable.partition.eof": True}
    options |= {"fetch.wait.max.ms": 20, "fetch.queue.backoff.ms": 10}
    consumer = Consumer(client_config(settings, **options))
    try:
        unread = set(wait_until(lambda: _partitions(consumer, topic)))
        consumer.assign([Partition(topic, number, OFFSET_BEGINNING) for number in unread])
        deadline = time.monotonic() + PATIENCE
        while unread:
            assert time.monotonic() < deadline, f"reading {topic} stalled"
            for message in consumer.consume(5000, 0.05):
                if not (error := message.error()):
                    yield message
                elif error.code() == KafkaError._PARTITION_EOF:
                    unread.discard(message.partition())
                else:
                    raise KafkaException(error)
                deadline = time.monotonic() + PATIENCE
    finally:
        consumer.close()


def _partitions(client, topic):
    return client.list_topics(topic, PATIENCE).topics[topic].partitions


def read_committed(settings, topic, at_least=0):
    """List the committed messages of `topic`, waiting until there are `at_least` that many."""
    messages = []

    def enough_messages():
        messages[:] = stream_committed(settings, topic)
        return len(messages) >= at_least

    wait_until(enough_messages, interval=0.3)
    return messages


def verdict_of(message):
    """Decode the one `smsift` header of an output."""
    (header,) = [value for key, value in message.headers() if key == "smsift"]
    return json.loads(header)


def delete_topics(brokers, prefix):
    admin = AdminClient({"bootstrap.servers": brokers, "log_level": 0})
    names = [name for name in admin.list_topics(timeout=PATIENCE).topics if name.startswith(prefix)]
    for deletion in admin.delete_topics(names).values() if names else ():
        deletion.result(PATIENCE)


def limit_size(settings, topic, limit):
    """Set a topic's `max.message.bytes`, and wait until a broker reports it."""
    admin = AdminClient(client_config(settings))
    name = "max.message.bytes"
    entry = ConfigEntry(name, str(limit), incremental_operation=AlterConfigOpType.SET)
    resource = ConfigResource("topic", topic, incremental_configs=[entry])
    admin.incremental_alter_configs([resource])[resource].result(PATIENCE)
    wait_until(
        lambda: admin.describe_configs([resource])[resource].result()[name].value == str(limit)
    )


def flags(settings):
    """Spell `settings` as command-line arguments."""
    arguments = ["--brokers", settings.brokers, "--prefix", settings.prefix]
    arguments += ["--group", settings.group]
    return arguments + [f"--kafka={key}={value}" for key, value in settings.kafka.items()]


class Worker:
    """`smsift worker` in a process of its own. Leaving its `with` block kills it."""

    def __init__(self, settings, *arguments, env=None, program=("-m", "smsift")):
        self._output = tempfile.NamedTemporaryFile(prefix="smsift-worker-")  # noqa: SIM115
        command = [sys.executable, *program, "worker", *flags(settings), *map(str, arguments)]
        self.process = subprocess.Popen(
            command, env=env, stdin=subprocess.DEVNULL, stdout=self._output, stderr=self._output
        )

    @property
    def output(self):
        """All that it has written to stdout and stderr."""
        return Path(self._output.name).read_text(errors="replace")

    @property
    def events(self):
        """Its JSON log lines."""
        lines = self.output.split("\n")[:-1]
        return [json.loads(line) for line in lines if line.startswith("{")]

    @property
    def partitions(self):
        """The partitions that it owns, by its own log."""
        owned = set()
        for event in self.events:
            if event.get("event") == "assigned":
                owned.update(event["partitions"])
            elif event.get("event") in ("revoked", "lost"):
                owned.difference_update(event["partitions"])
        return owned

    @property
    def running(self):
        return self.process.poll() is None

    def wait(self, timeout=PATIENCE):
        """Return its exit code."""
        return self.process.wait(timeout)

    def stop(self):
        """Send SIGTERM and return its exit code."""
        self.process.send_signal(signal.SIGTERM)
        with self:
            return self.wait()

    def kill(self):
        self.process.kill()
        self.wait()

    def __enter__(self):
        return self

    def __exit__(self, error_type, *_):
        self.kill()
        if error_type:
            print(self.output[-5000:], file=sys.stderr)
