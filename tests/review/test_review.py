import csv
import json
import time

import pytest
from confluent_kafka.admin import AdminClient
from support.kafka import client_config, flags, produce, sms

from smsift import cli


def judged(value, score=0.0, verdict="ham", **more):
    header = json.dumps({"verdict": verdict, "score": score})
    return {"value": value, "headers": [("smsift", header)], **more}


@pytest.fixture
def sheet(tmp_path):
    return tmp_path / "review.csv"


@pytest.fixture
def review(kafka, sheet):
    def run(*arguments):
        assert cli.main(["review", *flags(kafka), "-o", str(sheet), *arguments]) == 0
        with sheet.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return run


def test_copies_in_both_topics_become_one_row_for_each_template(kafka, review, sheet):
    codes = [judged(sms(f"Your code is {482900 + n}", by="Acme"), 0.25) for n in range(40)]
    lures = [judged(sms("Win at prize.example/aBcDeF", by="X"), 0.75, "spam")] * 3
    produce(kafka, [*codes, lures[0]], kafka.topics.ham)  # As in shadow mode.
    produce(kafka, lures, kafka.topics.spam)

    rows = review("--sender-field", "by")

    assert [list(row.values())[1:] for row in rows] == [
        ["40", "Acme", "0.2500", "0", ""],
        ["4", "X", "0.7500", "4", ""],
    ]
    assert "4829" not in sheet.read_text() and "aBcDeF" not in sheet.read_text()
    admin = AdminClient(client_config(kafka))
    groups = admin.list_consumer_groups().result(60).valid
    assert kafka.group not in [group.group_id for group in groups]


def test_records_without_a_scored_text_are_passed_over(kafka, review, capsys):
    odd = [sms("no header"), judged(sms("unscored"), None), judged(sms(" ")), judged(b"{")]
    odd.append({"value": sms("foreign"), "headers": [("smsift", b"\xff")]})
    released = '{"verdict":"ham","score":0.9,"released":"0:7"}'
    odd.append({"value": sms("held before"), "headers": [("smsift", released)]})
    produce(kafka, [*odd, judged(sms("hello"))], kafka.topics.ham)

    assert [row["example"] for row in review()] == ["hello"]
    assert "1 records cannot be read" in capsys.readouterr().err


def test_each_text_of_a_record_gets_its_own_row(kafka, review):
    produce(kafka, [judged(b'{"parts": ["one", "two"]}')], kafka.topics.ham)

    assert {row["example"] for row in review("--text-field", "parts[]")} == {"one", "two"}


def test_window_is_bounded_by_age_and_by_count(kafka, review):
    earlier = int((time.time() - 7200) * 1000)
    old = [judged(sms("old"), timestamp=earlier, partition=0)] * 5
    produce(kafka, [*old, *[judged(sms("new"), partition=0)] * 5], kafka.topics.ham)

    def counts(*arguments):
        return {row["example"]: row["count"] for row in review("--force", *arguments)}

    assert counts("--since", "1h") == {"new": "5"}
    assert counts("--limit", "7") == {"new": "5", "old": "2"}


def test_labelled_template_is_not_asked_about_again_unless_withdrawn(kafka, review, sheet):
    produce(kafka, [judged(sms("Code 4821"), 0.4), judged(sms("hello"))], kafka.topics.ham)
    review()
    sheet.write_bytes(sheet.read_bytes().replace(b',""\r\n', b",ham\r\n", 1))
    assert cli.main(["feedback", *flags(kafka), str(sheet)]) == 0

    assert [row["example"] for row in review("--force")] == ["hello"]
    assert len(review("--force", "--include-labelled")) == 2
    assert cli.main(["feedback", *flags(kafka), "--withdraw", "0"]) == 0
    assert len(review("--force")) == 2


def test_no_sheet_is_written_when_there_is_nothing_to_show(kafka, sheet, capsys):
    command = ["review", *flags(kafka), "-o", str(sheet)]
    assert cli.main(command) == 1
    assert "no scored message" in capsys.readouterr().err

    produce(kafka, [judged(b'{"Body": "hello"}')], kafka.topics.ham)

    assert cli.main(command) == 2
    assert "--text-field" in capsys.readouterr().err and not sheet.exists()


def test_sheet_that_may_hold_labels_is_not_replaced(bare_kafka, sheet, capsys):
    sheet.write_text("an afternoon's work")

    assert cli.main(["review", *flags(bare_kafka), "-o", str(sheet)]) == 2
    assert "--force" in capsys.readouterr().err and sheet.read_text() == "an afternoon's work"


@pytest.mark.parametrize("wrong", ["--since=24", "--rows=0", "--limit=0"])
def test_wrong_option_is_named(bare_kafka, sheet, wrong, capsys):
    assert cli.main(["review", *flags(bare_kafka), "-o", str(sheet), wrong]) == 2
    assert wrong.split("=")[0] in capsys.readouterr().err
