import json
import subprocess
import sys

from support.kafka import flags, produce, read_committed, sms
from support.records import HAM_TEXT


def check(kafka, *arguments):
    command = [sys.executable, "-m", "smsift", "check", *flags(kafka), *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_sound_set_up_passes_and_nothing_is_written(kafka):
    produce(kafka, [sms(HAM_TEXT)] * 5)

    result = check(kafka)

    assert (result.returncode, result.stderr) == (0, "")
    assert all(line.startswith("ok") for line in result.stdout.splitlines())
    assert "5 ham, 0 spam, 0 unreadable" in result.stdout
    assert read_committed(kafka, kafka.topics.ham) == []


def test_wrong_text_field_is_explained_without_quoting_a_message(kafka):
    produce(kafka, [json.dumps({"message": {"body": HAM_TEXT}}).encode()] * 5)

    result = check(kafka)

    assert result.returncode == 1
    assert "(found: message.body)" in result.stdout
    assert "482913" not in result.stdout + result.stderr
    assert check(kafka, "--text-field", "message.body").returncode == 0


def test_every_problem_is_listed_in_one_run(kafka, tmp_path):
    produce(kafka, [{"value": b"\0\0\0\0\1avro", "timestamp": 1000}])

    result = check(kafka, "--model", str(tmp_path / "absent.smsift"))

    assert "schema_registry" in result.stdout
    assert result.stderr == "smsift: not ready: fix the model, group, input as shown\n"


def test_missing_topics_come_with_the_command_that_makes_them(bare_kafka):
    result = check(bare_kafka)

    assert result.returncode == 1
    assert "smsift topics create" in result.stdout
