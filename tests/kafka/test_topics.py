from dataclasses import replace

import pytest
from support.kafka import flags

from smsift.cli import main
from smsift.errors import InputError
from smsift.kafka.settings import KafkaSettings
from smsift.kafka.topics import create_topic, create_topics, refuse_bad_names, topic_configs


def test_outputs_follow_an_existing_inputs_partitions_and_size_limit(bare_kafka):
    topics = bare_kafka.topics
    create_topic(bare_kafka, topics.input, 2, {"max.message.bytes": "200000"})

    states = create_topics(bare_kafka, partitions=9)

    assert [(each.partitions, each.created) for each in states] == [
        (2, False),
        *[(2, True)] * 3,
        *[(1, True)] * 2,
    ]
    configs = topic_configs(bare_kafka, topics)
    assert configs[topics.ham]["max.message.bytes"] == str(200000 + 65536)
    assert configs[topics.spam]["retention.ms"] == str(30 * 86400 * 1000)
    assert configs[topics.dead]["retention.ms"] == str(30 * 86400 * 1000)
    assert configs[topics.feedback]["retention.ms"] == "-1"
    assert configs[topics.models]["cleanup.policy"] == "compact"


def test_second_run_creates_nothing_and_finds_nothing_wrong(kafka):
    assert not any(each.created or each.faults or each.advice for each in create_topics(kafka))


def test_existing_topic_that_would_lose_records_is_reported_and_left_alone(bare_kafka, capsys):
    topics = bare_kafka.topics
    create_topic(bare_kafka, topics.ham, 1, {"cleanup.policy": "compact"})
    create_topic(bare_kafka, topics.models, 1, {})

    code = main(["topics", "create", *flags(bare_kafka), "--partitions", "2"])

    out, err = capsys.readouterr()
    assert code == 1
    assert "set cleanup.policy=delete" in out and "set cleanup.policy=compact" in out
    assert "it has 1 partitions and the input has 2" in out
    assert topics.ham in err and topics.models in err
    assert topic_configs(bare_kafka, [topics.ham])[topics.ham]["cleanup.policy"] == "compact"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ham_topic": "sms.outbound"}, "both the input and the ham topic"),
        ({"spam_topic": "sms.ham"}, "both the ham and the spam topic"),
        ({"input_topic": "^sms.*"}, "--input-topic"),
    ],
)
def test_topic_in_two_roles_or_with_an_illegal_name_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        refuse_bad_names(replace(KafkaSettings(), **change).topics)
