"""Under `group.protocol=consumer`, the broker tells a member only once to give a partition up."""

import time
from contextlib import closing

from confluent_kafka import Consumer
from support.kafka import client_config, wait_until

from faults import testbed
from faults.pipeline import Pipeline


def newcomer_to(pipeline):
    """Connect a consumer past the proxy, so that it joins at once when it subscribes."""
    options = {"group.id": pipeline.settings.group, "group.protocol": "consumer"}
    consumer = Consumer(client_config(pipeline.settings, **options) | {"enable.auto.commit": False})
    consumer.list_topics(timeout=30)
    return closing(consumer)


def test_partitions_move_on_when_the_reply_that_revoked_them_is_lost(local_kafka):
    with (
        testbed.Testbed(stock_timeouts=False, size=1) as cluster,
        Pipeline(cluster, "consumer", rate=50) as pipeline,
    ):
        pipeline.start_worker()
        pipeline.settle()

        with newcomer_to(pipeline) as newcomer:
            with cluster.network.unanswered():
                newcomer.subscribe([pipeline.settings.topics.input])
                time.sleep(3)
            wait_until(lambda: newcomer.poll(0.1) or newcomer.assignment(), timeout=60)

        pipeline.settle()
        assert not pipeline.exits
