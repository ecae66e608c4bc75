"""How long recovery takes, and how much memory a backlog takes. Nothing else may be going wrong."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from support.kafka import Worker
from support.offsets import wait_until_consumed

from faults import injections, traffic
from faults.pipeline import resident_bytes
from smsift.kafka.topics import create_topics

ENDINGS = {"sigkill": Worker.kill, "clean_stop": Worker.stop}


def recovery_seconds(campaign, pipeline, repeats, seed):
    """End one of two workers, and time until fresh records flow on every partition."""
    chance = random.Random(seed)
    seconds = {name: [] for name in ENDINGS}
    for name in list(ENDINGS) * repeats:
        time.sleep(chance.uniform(0, 3))
        worker = pipeline.retire(injections.victim(pipeline, chance))
        campaign.note(name, pipeline)
        started = time.monotonic()
        ENDINGS[name](worker)
        pipeline.wait_for_fresh_traffic()
        seconds[name].append(time.monotonic() - started)
        pipeline.start_worker()
        pipeline.settle()
    return seconds


def backlog_memory(source, timeout):
    """Give a new group's one worker the whole input of `source`; sample its resident bytes."""
    settings = replace(source, prefix="backlog", group="backlog", input_topic=source.topics.input)
    create_topics(settings, partitions=traffic.PARTITIONS)
    samples = []
    arguments = ["--start", "earliest", "--input-topic", source.topics.input]
    with Worker(settings, *arguments) as worker, ThreadPoolExecutor() as pool:
        consumed = pool.submit(wait_until_consumed, settings, timeout)
        while not consumed.done():
            time.sleep(0.25)
            samples.append(resident_bytes(worker))
        consumed.result()
    return samples
