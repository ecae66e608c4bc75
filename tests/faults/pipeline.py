"""One set of topics with its feeder, its supervised workers and a reader downstream."""

import itertools
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import psutil
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition
from support.kafka import Worker, client_config, wait_until

from faults import traffic
from faults.testbed import WORKER_LOGIN
from smsift.kafka.settings import KafkaSettings

RECOVERY_SECONDS = 300


class Downstream:
    """Follows the ham topic as a sender would, to tell when traffic flows."""

    def __init__(self, settings):
        self.newest = [-1] * traffic.PARTITIONS
        self.last_arrival = 0.0
        options = {"group.id": "downstream", "enable.auto.commit": False}
        options |= {"isolation.level": "read_committed", "fetch.queue.backoff.ms": 10}
        self._consumer = Consumer(client_config(settings, **options))
        numbers = range(traffic.PARTITIONS)
        topic = settings.topics.ham
        self._consumer.assign([TopicPartition(topic, each, OFFSET_BEGINNING) for each in numbers])
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def close(self):
        self._closed.set()
        self._thread.join()
        self._consumer.close()

    def _follow(self):
        while not self._closed.is_set():
            batch = self._consumer.consume(10_000, 0.1)
            for partition, last in {m.partition(): m for m in batch if not m.error()}.items():
                self.newest[partition] = traffic.number_of(last)
                self.last_arrival = time.monotonic()


class Pipeline:
    """Like an orchestrator, it starts a worker again when one exits of its own accord."""

    def __init__(self, testbed, protocol, rate):
        self.testbed, self.protocol = testbed, protocol
        self.settings = KafkaSettings(brokers=testbed.address, prefix=protocol, group=protocol)
        traffic.prepare_topics(self.settings)
        self.feeder = traffic.Feeder(self.settings, rate)
        self.downstream = Downstream(self.settings)
        self.workers = {}
        self.exits = Counter()
        self.crashes = []
        self.peak_bytes = 0
        self._names = (f"worker-{n}" for n in itertools.count(1))
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)

    def __enter__(self):
        self._supervisor.start()
        self.feeder.start(lambda: max(self.downstream.newest))
        return self

    def __exit__(self, *exception):
        self._closed.set()
        self._supervisor.join()
        self.feeder.stop()
        self.downstream.close()
        for name in list(self.workers):
            self.retire(name).kill()

    def start_worker(self, properties=None):
        with self._lock:
            assert not self._closed.is_set()
            name = next(self._names)
            kafka = {"client.id": name, "group.protocol": self.protocol}
            kafka |= WORKER_LOGIN | (properties or {})
            settings = replace(self.settings, brokers=self.testbed.proxy_address, kafka=kafka)
            self.workers[name] = Worker(settings, "--start", "earliest")
        return name

    def retire(self, name):
        """Take a worker out of supervision, so that a fault may end it."""
        with self._lock:
            worker = self.workers.pop(name)
        if "Traceback" in (output := worker.output):
            self.crashes.append(output[-2000:])
        return worker

    def busy_workers(self):
        return sorted(name for name, partitions in self._owned().items() if partitions)

    def others_own_everything(self, name):
        others = [partitions for other, partitions in self._owned().items() if other != name]
        return len(set().union(*others)) == traffic.PARTITIONS

    def flowing(self):
        return time.monotonic() - self.downstream.last_arrival < 1

    def wait_for_fresh_traffic(self):
        """Return once every partition has delivered a record that was sent after this call."""
        mark = self.feeder.sent

        def every_partition_flows():
            assert not self.crashes, self.crashes[0]
            return min(self.downstream.newest) >= mark

        wait_until(every_partition_flows, RECOVERY_SECONDS)

    def settle(self):
        def every_worker_is_busy():
            return len(self.busy_workers()) == len(self.workers)

        wait_until(every_worker_is_busy, RECOVERY_SECONDS, interval=0.5)
        self.wait_for_fresh_traffic()

    def _owned(self):
        assert not self.crashes, self.crashes[0]
        return {name: worker.partitions for name, worker in list(self.workers.items())}

    def _supervise(self):
        while not self._closed.wait(1):
            with self._lock:
                for name, worker in list(self.workers.items()):
                    if worker.running:
                        self.peak_bytes = max(self.peak_bytes, resident_bytes(worker))
                    else:
                        self._note_exit(self.retire(name))
                        self.start_worker()

    def _note_exit(self, worker):
        last_line = worker.output.strip().rpartition("\n")[2]
        self.exits[last_line[:160]] += 1
        print(f"{self.protocol}: a worker exited: {last_line}", flush=True)
        if worker.process.returncode != 1:
            self.crashes.append(f"exit code {worker.process.returncode}: {last_line}")


def resident_bytes(worker):
    with suppress(psutil.Error):
        return psutil.Process(worker.process.pid).memory_info().rss
    return 0
