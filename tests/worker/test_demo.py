import os
import re
import subprocess
import sys

import pytest
from support.cluster import free_port
from support.records import HAM_TEXT, SPAM_TEXT

from smsift.demo.inputs import read_messages
from smsift.errors import InputError


def demo(*arguments):
    # A user's own broker settings must not reach the demo.
    env = os.environ | {"COLUMNS": "200", "SMSIFT_BROKERS": f"127.0.0.1:{free_port()}"}
    command = [sys.executable, "-m", "smsift", "demo", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=env)


def test_demo_filters_retrains_and_swaps_with_no_set_up():
    result = demo()

    assert (result.returncode, result.stderr) == (0, "")
    assert re.search(rf"sms\.ham .*{re.escape(HAM_TEXT)}", result.stdout)
    assert re.search(rf"sms\.spam .*{re.escape(SPAM_TEXT)}", result.stdout)
    assert re.search(r"sms\.dead .*invalid_json", result.stdout)
    assert "messages a second" in result.stdout
    before, after = re.findall(r"[Mm]odel (\w{16}).* holds (\d+) of (\d+)", result.stdout)
    assert before[0] != after[0]
    assert int(before[1]) / int(before[2]) < int(after[1]) / int(after[2])


def test_file_larger_than_the_embedded_broker_keeps_comes_out_whole(tmp_path):
    path = tmp_path / "messages.txt"
    path.write_text(f"{HAM_TEXT}{' ' * 1000}.\n" * 25_000 + f"[bold]{SPAM_TEXT}\x1b[2J\n")

    result = demo(path)

    assert "25,001 in; 25,000 ham, 1 spam, 0 dead out." in result.stdout
    assert "[bold]You won" in result.stdout and "\x1b" not in result.stdout


def test_records_without_the_text_field_are_explained(tmp_path):
    path = tmp_path / "records.jsonl"
    path.write_text('{"Body": "hello"}\n' * 150)

    result = demo(path)

    assert result.returncode == 2
    assert "set --text-field (found: Body)" in result.stderr


@pytest.mark.parametrize(
    ("name", "content", "labels"),
    [
        ("plain.txt", "\ufeffone, two\r\n\r\nthree\r\n", None),
        ("collection", "ham\tone, two\nspam\tthree\n", [False, True]),
        ("sheet.csv", 'Text,Label\n"one, two",ham\nthree,spam\n', [False, True]),
    ],
)
def test_file_gives_its_texts_and_any_labels(tmp_path, name, content, labels):
    (tmp_path / name).write_bytes(content.encode())

    messages = read_messages(tmp_path / name, "utf-8")

    assert (messages.shown, messages.spam) == (["one, two", "three"], labels)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n \n", "holds no message"),
        (b'[\n{"text": "hi"}\n]', "one record a line"),
        (b"ok\ncaf\xe9\n", "line 2: not utf-8; set --encoding"),
    ],
)
def test_unusable_file_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "messages.txt").write_bytes(content)

    with pytest.raises(InputError, match=cause):
        read_messages(tmp_path / "messages.txt", "utf-8")
