import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.records import EXAMPLES, gateway_settings, header, message, rulings

from smsift.kernels.tokenizer import MAX_TEXT_BYTES
from smsift.worker.causes import CAUSES, Unreadable
from smsift.worker.envelope import RecordReader
from smsift.worker.judge import DEAD, HAM, SPAM, field_names
from smsift.worker.record_settings import JudgeSettings

BAD_VALUES = {
    "null": (None, "null_value"),
    "empty": (b"", "empty_value"),
    "cut short": (b'{"text": "hel', "invalid_json"),
    "bare text": (b"hello", "invalid_json"),
    "trailing bytes": (b'{"text": "a"} x', "invalid_json"),
    "latin-1": (b'{"text": "caf\xe9"}', "invalid_utf8"),
    "high surrogate": (rb'{"text": "a\ud83d"}', "lone_surrogate"),
    "low surrogate": (rb'{"text": "\ude00 and more"}', "lone_surrogate"),
    "number": (b'{"text": 482913}', "text_not_string"),
    "huge number": (b'{"text": 1e999}', "text_not_string"),
    "null text": (b'{"text": null}', "text_not_string"),
    "list text": (b'{"text": ["a"]}', "text_not_string"),
    "deep text": (b'{"text":' + b"[" * 200_000 + b"]" * 200_000 + b"}", "nested_too_deeply"),
    "deep field": (b'{"a":' * 100_000 + b"1" + b"}" * 100_000, "nested_too_deeply"),
    "deep list": (b"[" * 200_000 + b"]" * 200_000, "nested_too_deeply"),
    "other field": (b'{"body": "a"}', "no_text_field"),
    "no object": (b'"a"', "no_text_field"),
    "long": ({"text": "a" * (MAX_TEXT_BYTES + 1)}, "text_too_long"),
    "long in bytes": ({"text": "码" * (MAX_TEXT_BYTES // 3 + 1)}, "text_too_long"),
    "schema id": (b'\0\0\0\0\x2a{"text": "a"}', "schema_registry"),
    "schema guid": (b"\1" + bytes(range(200, 216)) + b"\x02a", "schema_registry"),
}


@pytest.mark.parametrize(("value", "cause"), BAD_VALUES.values(), ids=BAD_VALUES)
def test_bad_record_is_dead_by_name_and_leaves_its_neighbours_alone(value, cause):
    records = [message({"text": "p=0.1"}), message(value), message({"text": "p=0.95"})]

    ruled = rulings(JudgeSettings(), records)

    assert list(ruled.routes) == [HAM, DEAD, SPAM]
    assert json.loads(ruled.headers[1]) == {"verdict": "dead", "cause": cause}
    assert ruled.causes == {1: cause}
    assert ruled.scores[[0, 2]].tolist() == [0.1, 0.95]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (None, "null_value"),
        (b"caf\xe9", "invalid_utf8"),
        (b"\xed\xa0\xbd", "invalid_utf8"),
        (b"a" * (MAX_TEXT_BYTES + 1), "text_too_long"),
        (b"\0\0\0\0\x2a\x0ahello", "schema_registry"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_plain_value_is_dead_by_name(value, cause):
    assert header(value, value_format="plain")["cause"] == cause


def test_text_of_exactly_the_limit_is_scored():
    assert header({"text": "a" * MAX_TEXT_BYTES})["verdict"] == "ham"


def test_schema_id_in_a_header_names_the_framing():
    record = message(b"\x0ahello\x80\x01", headers=[("__value_schema_id", b"\1" + bytes(16))])

    assert header(record)["cause"] == "schema_registry"


def test_bad_bytes_in_a_field_that_is_not_read_do_not_hold_the_message():
    assert header(b'{"name": "Ren\xe9", "text": "hello"}')["verdict"] == "ham"


def test_reading_one_bad_record_raises_its_cause():
    with pytest.raises(Unreadable, match="invalid_json"):
        RecordReader(JudgeSettings()).read(message(b"{"))


def test_field_names_are_paths_and_leave_out_keys_that_are_data():
    value = {"Body": "a", "n": 1, "messages": [{"text": "b"}], "names": {"+447700900123": "Jo"}}

    assert field_names(json.dumps(value).encode()) == ["Body", "messages[].text"]
    assert field_names(b"{") == field_names(None) == []


def test_every_cause_is_documented():
    page = (EXAMPLES.parent / "docs" / "records.md").read_text(encoding="utf-8")

    assert [cause for cause in CAUSES if f"`{cause}`" not in page] == []


KEYS = st.sampled_from(
    ["text", "Body", "body", "message", "messages", "binary", "hex", "dataCoding", "esmClass"]
    + ["from", "type", "parameters", "TemplateParam", "ContentVariables", "AccountSid"]
    + ["short_message", "data_coding", "esm_class"]
)
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text('08ab{}[]"1', max_size=6)
DOCUMENTS = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


@pytest.mark.parametrize("gateway", sorted(path.stem for path in EXAMPLES.glob("gateways/*")))
@settings(max_examples=60, deadline=None, derandomize=True)
@given(values=st.lists(st.dictionaries(KEYS, DOCUMENTS, max_size=4) | st.binary(), max_size=4))
def test_any_value_gets_one_route_and_one_json_header(gateway, values):
    ruled = rulings(gateway_settings(gateway), [message(value) for value in values])

    verdicts = [json.loads(each)["verdict"] for each in ruled.headers]
    assert verdicts == [("ham", "spam", "dead")[route] for route in ruled.routes]
    assert len(verdicts) == len(values)
    assert set(ruled.causes.values()) <= set(CAUSES)
