import json

import pytest
from support.kafka import produce

from smsift import cli
from smsift.kafka.feedback import FeedbackCounts, Label, read_feedback, send_feedback
from smsift.kafka.model_topic import read_catalog
from smsift.kernels.tokenizer import MAX_TEXT_BYTES
from smsift.training.retraining import labels
from smsift.training.retraining.labels import COPIES_PER_TEMPLATE, gather


def feedback(kafka, *arguments):
    where = ["--brokers", kafka.brokers, "--prefix", kafka.prefix]
    return cli.main(["feedback", *map(str, arguments), *where])


def in_force(kafka, counts=None):
    withdrawn = read_catalog(kafka).withdrawn
    corpus = gather(read_feedback(kafka, withdrawn, counts or FeedbackCounts())).corpus
    return dict(zip(corpus.texts, corpus.spam.tolist(), strict=True))


def test_file_is_loaded_and_its_offsets_are_told(kafka, tmp_path, capsys):
    sheet = tmp_path / "labels.csv"
    sheet.write_text("label,text\nham,See you at 5\nspam,Win big now\n")

    assert feedback(kafka, sheet) == 0

    assert "1 ham and 1 spam" in (output := capsys.readouterr().out) and "offsets 0-1" in output
    assert in_force(kafka) == {"See you at 5": False, "Win big now": True}


def test_file_with_a_bad_row_sends_nothing(kafka, tmp_path):
    sheet = tmp_path / "labels.csv"
    sheet.write_text("label,text\nham,See you at 5\nmaybe,Win big now\n")

    assert feedback(kafka, sheet) == 2
    assert in_force(kafka) == {}


def test_later_label_wins_until_it_is_withdrawn(kafka):
    send_feedback(kafka, [("See you at 5", False)])
    bad = send_feedback(kafka, [("See you at 5", True), ("Lunch is ready", True)])
    assert in_force(kafka) == {"See you at 5": True, "Lunch is ready": True}

    assert feedback(kafka, "--withdraw", f"{bad[0]}-{bad[-1]}") == 0
    assert in_force(kafka) == {"See you at 5": False}

    assert feedback(kafka, "--restore", bad[-1]) == 0
    assert in_force(kafka) == {"See you at 5": False, "Lunch is ready": True}


@pytest.mark.parametrize("offsets", ["0-99", "1-0", "first"])
def test_range_that_is_wrong_or_reaches_future_labels_is_refused(kafka, offsets):
    send_feedback(kafka, [("See you at 5", False)])

    assert feedback(kafka, "--withdraw", offsets) == 2
    assert read_catalog(kafka).withdrawn == ()


def test_malformed_records_are_counted_by_cause_and_the_rest_are_used(kafka):
    values = [
        None,
        b'{"text": "\xff", "label": "ham"}',
        b'{"text": 5, "label": "ham"}',
        b'{"text": "Hello", "label": "unsure"}',
        b'{"text": " ", "label": "ham"}',
        json.dumps({"text": "x" * (MAX_TEXT_BYTES + 1), "label": "ham"}).encode(),
        b'{"text": "Win big", "label": "SPAM", "by": "desk"}',
    ]
    produce(kafka, values, kafka.topics.feedback)
    counts = FeedbackCounts()

    assert in_force(kafka, counts) == {"Win big": True}
    assert (counts.records, counts.malformed) == (7, 6)
    assert counts.malformed_at == {
        "not_json": [0, 1],
        "wrong_fields": [2],
        "unknown_label": [3],
        "empty_text": [4],
        "text_too_long": [5],
    }


def test_campaign_of_100_000_copies_does_not_drown_the_rest():
    copies = [Label(f"Claim prize {100_000 + n} today", True, "", n) for n in range(100_000)]

    corpus = gather([[Label("See you at 5", False, "", 0)], copies]).corpus

    assert (corpus.spam.sum(), len(corpus)) == (COPIES_PER_TEMPLATE, COPIES_PER_TEMPLATE + 1)


def test_templates_labelled_longest_ago_go_first_when_over_the_limit(monkeypatch):
    monkeypatch.setattr(labels, "MAX_LABELS", 2)
    texts = ["apples are in", "bread is baked", "cheese has come", "apples are in"]

    found = gather([[Label(text, False, "", n) for n, text in enumerate(texts)]])

    assert (set(found.corpus.texts), found.forgotten) == ({"cheese has come", "apples are in"}, 1)
