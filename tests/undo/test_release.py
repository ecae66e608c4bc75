import json
import subprocess
import sys
import time

from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient
from support.kafka import (
    client_config,
    flags,
    produce,
    read_committed,
    sms,
    verdict_of,
    wait_until,
)
from support.offsets import wait_until_decided

from smsift.kafka.topics import create_topic, create_topics

CODE = "Acme: 482913 is your login code. Do not share it."
SCAM = "You won $900! prize.example/?code=482913"


def held(n, text=CODE, *, age=0, partition=0, note=None, **fields):
    header = {"verdict": "spam", "score": 0.9, "model": "ab12", "reasons": ["words"]} | (note or {})
    return {
        "value": sms(text, n=n, **fields),
        "key": b"+15550100",
        "partition": partition,
        "timestamp": int((time.time() - age) * 1000),
        "headers": [("trace", None), ("trace", b"\xff"), ("smsift", json.dumps(header))],
    }


def hold(kafka, records):
    produce(kafka, records, kafka.topics.spam)


def released(kafka):
    return [json.loads(each.value())["n"] for each in read_committed(kafka, kafka.topics.ham)]


def test_released_record_is_unchanged_but_for_its_verdict(kafka, smsift):
    record = held(0, partition=2, age=60)
    hold(kafka, [record])

    output = smsift("release", "--all")

    (message,) = read_committed(kafka, kafka.topics.ham)
    assert (message.key(), message.value()) == (record["key"], record["value"])
    assert (message.partition(), message.timestamp()[1]) == (2, record["timestamp"])
    assert message.headers()[:-1] == record["headers"][:-1]
    assert verdict_of(message).items() >= {"verdict": "ham", "released": "2:0"}.items()
    assert output == f"Sent 1 to {kafka.topics.ham} from {kafka.topics.spam}.\n"


def test_each_choice_picks_its_own_records_and_several_narrow_each_other(kafka, smsift):
    hold(
        kafka,
        [
            held(0, shop="acme"),
            held(1, SCAM, shop="acme", note={"reasons": ["bad-shop"]}),
            held(2, CODE.replace("482913", "771204"), note={"model": "cd34"}),
            held(3, SCAM),
        ],
    )

    def offsets(*choice):
        *rows, _ = smsift("release", "--dry-run", *choice).splitlines()
        return [int(row.split()[0].removeprefix("0:")) for row in rows]

    assert offsets("--at", "0:0", "--at", "0:2-9") == [0, 2, 3]
    assert offsets("--like", CODE) == [0, 2]
    assert offsets("--reason", "bad-shop") == [1]
    assert offsets("--held-by", "CD") == [2]
    assert offsets("--sender-field", "shop", "--sender", "acme") == [0, 1]
    assert offsets("--tenant-field", "shop", "--tenant", "acme", "--like", CODE) == [0]
    assert offsets("--now-ham") == offsets("--now-ham", "--shadow") == [0, 2]


def test_dry_run_sends_nothing_shows_no_text_and_holds_nothing_back(kafka, smsift):
    hold(kafka, [held(0)])

    output = smsift("release", "--all", "--dry-run")

    assert "Would send 1 to" in output and "482913" not in output and "5550100" not in output
    assert released(kafka) == []
    assert "Sent 1 to" in smsift("release", "--all")


def test_overlapping_choices_send_nothing_twice_whatever_the_group(kafka, smsift):
    hold(kafka, [held(n) for n in range(6)])

    smsift("release", "--at", "0:3-4")
    smsift("release", "--at", "0:1-3", "--group", "another")
    output = smsift("release", "--all")

    assert released(kafka) == [3, 4, 1, 2, 0, 5]
    assert "Skipped 4: sent before." in output


def test_old_records_wait_for_a_longer_max_age(kafka, smsift):
    restamped = held(3, note={"timestamp": int((time.time() - 7200) * 1000)})
    hold(kafka, [held(0, age=7200), held(1), held(2, age=7200), restamped])

    output = smsift("release", "--all")

    assert released(kafka) == [1]
    assert "Skipped 2: older than --max-age" in output and "older than 1h were not read" in output
    smsift("release", "--all", "--max-age", "3h")
    assert released(kafka) == [1, 0, 2, 3]


def test_aborted_and_foreign_records_are_never_released(kafka, smsift):
    producer = Producer(client_config(kafka, **{"transactional.id": kafka.group}))
    producer.init_transactions()
    producer.begin_transaction()
    producer.produce(kafka.topics.spam, **held(0))
    producer.flush()
    producer.abort_transaction()
    hold(kafka, [sms(CODE, n=1), {"value": sms(CODE, n=2), "headers": {"smsift": "["}}, held(3)])
    wait_until_decided(kafka)

    output = smsift("release", "--all")

    assert released(kafka) == [3]
    assert "Skipped 2: not written by a worker." in output


def test_offsets_of_a_recreated_spam_topic_do_not_count_as_sent(kafka, smsift):
    hold(kafka, [held(0, age=5)])
    smsift("release", "--all")
    admin = AdminClient(client_config(kafka))
    admin.delete_topics([kafka.topics.spam])[kafka.topics.spam].result()
    wait_until(lambda: any(each.created for each in create_topics(kafka)))
    hold(kafka, [held(1)])

    smsift("release", "--all")

    assert released(kafka) == [0, 1]


def test_runs_that_race_or_are_killed_send_each_record_once(kafka, smsift):
    count = 20_000
    hold(kafka, (held(n) for n in range(count)))
    command = [sys.executable, "-m", "smsift", "release", "--all", *flags(kafka)]

    killed = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    read_committed(kafka, kafka.topics.ham, at_least=1)
    killed.kill()
    killed.wait()
    rivals = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(3)]
    for rival in rivals:
        errors = rival.communicate()[1]
        assert rival.returncode == 0 or (rival.returncode == 1 and errors.count("\n") == 1), errors
    smsift("release", "--all")

    assert released(kafka) == list(range(count))


def test_ledger_that_would_forget_is_refused(kafka, smsift):
    hold(kafka, [held(0)])
    create_topic(kafka, f"{kafka.topics.spam}.released", 1, {"retention.ms": "3600000"})

    assert "set retention.ms=-1" in smsift("release", "--all", exit_code=1)
    assert released(kafka) == []


def test_unclear_choice_is_refused_in_one_line(kafka, smsift):
    hold(kafka, [held(0)])
    complaints = {
        (): "choose what to release",
        ("--all", "--reason", "words"): "choose what to release",
        ("--held-by", ""): "--held-by cannot be empty",
        ("--sender", "acme"): "needs --sender-field",
        ("--at", "417"): "PARTITION:OFFSET",
        ("--at", "0:5-2"): "PARTITION:OFFSET",
        ("--at", "7:0"): "holds nothing at 7:0",
        ("--all", "--max-age", "10"): "a number and a unit",
    }

    for arguments, complaint in complaints.items():
        (line,) = smsift("release", *arguments, exit_code=2).splitlines()
        assert complaint in line
    assert released(kafka) == []
