"""Tell from the broker's offsets when a group has finished."""

from contextlib import closing

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from support.kafka import PATIENCE, client_config, wait_until


def _observer(settings, isolation):
    options = {"group.id": settings.group, "enable.auto.commit": False}
    return closing(Consumer(client_config(settings, **options, **{"isolation.level": isolation})))


def _ends(consumer, topic):
    numbers = sorted(consumer.list_topics(topic, PATIENCE).topics[topic].partitions)
    latest = [TopicPartition(topic, number, -1) for number in numbers]
    return consumer.offsets_for_times(latest, PATIENCE)


def committed_offsets(consumer, partitions):
    """Ask until the group has a coordinator, which a new or restarted broker takes time over."""

    def answered():
        try:
            return consumer.committed(partitions, PATIENCE)
        except KafkaException as error:
            if error.args[0].code() != KafkaError.NOT_COORDINATOR:
                raise
        return None

    return wait_until(answered)


def wait_until_consumed(settings, timeout=PATIENCE):
    """Wait until the group has committed the whole input, which must hold no transactions."""
    with _observer(settings, "read_uncommitted") as consumer:
        ends = _ends(consumer, settings.topics.input)

        def input_is_consumed():
            committed = committed_offsets(consumer, ends)
            return all(max(c.offset, 0) >= e.offset for c, e in zip(committed, ends, strict=True))

        wait_until(input_is_consumed, timeout, interval=0.3)


def wait_until_decided(settings):
    """Wait until no open transaction hides the end of an output from a reader."""
    topics = (settings.topics.ham, settings.topics.spam, settings.topics.dead)
    with (
        _observer(settings, "read_committed") as careful,
        _observer(settings, "read_uncommitted") as eager,
    ):

        def outputs_are_decided():
            pairs = (zip(_ends(careful, each), _ends(eager, each), strict=True) for each in topics)
            return all(stable.offset == end.offset for pair in pairs for stable, end in pair)

        wait_until(outputs_are_decided, interval=0.3)
