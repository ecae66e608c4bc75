"""The faults. Each takes a pipeline and a random source, and undoes itself before it returns.

A pipeline has two workers before and after each one.
"""

import signal
import time

from support.kafka import wait_until

from faults.pipeline import RECOVERY_SECONDS


def sigkill(pipeline, chance):
    """Kill a worker, and start another as an orchestrator would."""
    pipeline.retire(victim(pipeline, chance)).kill()
    time.sleep(chance.uniform(0, 2))
    pipeline.start_worker()


def clean_stop(pipeline, chance):
    pipeline.retire(victim(pipeline, chance)).stop()
    pipeline.start_worker()


def short_pause(pipeline, chance):
    process = pipeline.workers[victim(pipeline, chance)].process
    process.send_signal(signal.SIGSTOP)
    time.sleep(chance.uniform(0.5, 3))
    process.send_signal(signal.SIGCONT)


def pause_past_session_timeout(pipeline, chance):
    """Wake a worker that still believes it owns partitions which the group has given away."""
    name = victim(pipeline, chance)
    process = pipeline.workers[name].process
    process.send_signal(signal.SIGSTOP)
    wait_until(lambda: pipeline.others_own_everything(name), RECOVERY_SECONDS, interval=0.5)
    time.sleep(chance.uniform(0, 4))
    process.send_signal(signal.SIGCONT)


def scale_1_4_1(pipeline, chance):
    _shrink_to_one(pipeline, chance)
    for _ in range(3):
        pipeline.start_worker()
        time.sleep(chance.uniform(0, 1))
    wait_until(lambda: len(pipeline.busy_workers()) == 4, RECOVERY_SECONDS, interval=0.5)
    time.sleep(chance.uniform(0, 2))
    _shrink_to_one(pipeline, chance)
    pipeline.start_worker()


def rolling_restart(pipeline, chance):
    for _ in range(2):
        _join(pipeline)
        time.sleep(chance.uniform(0, 1))
        pipeline.retire(next(iter(pipeline.workers))).stop()


def full_producer_queue(pipeline, chance):
    """Hand partitions to a worker whose queue holds a small part of one batch."""
    name = _join(pipeline, {"queue.buffering.max.messages": "20"})
    time.sleep(chance.uniform(3, 6))
    pipeline.retire(name if name in pipeline.workers else victim(pipeline, chance)).stop()


def output_refuses_writes(pipeline, chance):
    topics = pipeline.settings.topics
    topic = chance.choice([topics.ham, topics.spam, topics.dead])
    pipeline.testbed.deny_writes(topic)
    time.sleep(chance.uniform(2, 5))
    pipeline.testbed.allow_writes(topic)


def kill_any_broker(pipeline, chance):
    _kill_broker(pipeline.testbed, chance.choice(pipeline.testbed.brokers), chance)


def kill_group_coordinator(pipeline, chance):
    broker = pipeline.testbed.coordinator("__consumer_offsets", pipeline.settings.group)
    _kill_broker(pipeline.testbed, broker, chance)


def kill_transaction_coordinator(pipeline, chance):
    events = wait_until(lambda: pipeline.workers.get(victim(pipeline, chance))).events
    *_, name = (each["transactional_id"] for each in events if "transactional_id" in each)
    broker = pipeline.testbed.coordinator("__transaction_state", name)
    _kill_broker(pipeline.testbed, broker, chance)


def network_reset(pipeline, chance):
    with pipeline.testbed.network.reset():
        time.sleep(chance.uniform(0.2, 4))


def network_frozen(pipeline, chance):
    with pipeline.testbed.network.frozen():
        time.sleep(chance.uniform(1, 15))


def replies_lost(pipeline, chance):
    with pipeline.testbed.network.deaf():
        time.sleep(chance.uniform(0.2, 2))


def victim(pipeline, chance):
    return chance.choice(wait_until(pipeline.busy_workers, RECOVERY_SECONDS, interval=0.5))


def _join(pipeline, properties=None):
    name = pipeline.start_worker(properties)

    def joined_or_replaced():
        return name in pipeline.busy_workers() or name not in pipeline.workers

    wait_until(joined_or_replaced, RECOVERY_SECONDS, interval=0.5)
    return name


def _shrink_to_one(pipeline, chance):
    while len(pipeline.workers) > 1:
        pipeline.retire(chance.choice(list(pipeline.workers))).stop()


def _kill_broker(testbed, broker, chance):
    broker.kill()
    time.sleep(chance.uniform(0, 5))
    broker.start()
    broker.wait_ready()
    # Kafka itself promises nothing if a second replica dies before the first has caught up.
    wait_until(testbed.in_sync, RECOVERY_SECONDS, interval=1)


# Faults of one list come one after another; the lists overlap.
WORKER_FAULTS = [
    sigkill,
    clean_stop,
    short_pause,
    pause_past_session_timeout,
    scale_1_4_1,
    rolling_restart,
    full_producer_queue,
]
TOPIC_FAULTS = [output_refuses_writes]
BROKER_FAULTS = [kill_any_broker, kill_group_coordinator, kill_transaction_coordinator]
NETWORK_FAULTS = [network_reset, network_frozen, replies_lost]

# A long storm has each of these so many times, as they are over quickly.
REPEATS = {
    sigkill: 3,
    clean_stop: 3,
    short_pause: 8,
    output_refuses_writes: 14,
    network_reset: 14,
    replies_lost: 14,
}
