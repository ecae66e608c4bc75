import pytest
from support.records import header, message

from smsift.errors import InputError
from smsift.worker.envelope import RecordReader
from smsift.worker.record_settings import RecordSettings


def read(value, parts=None, **options):
    return RecordReader(RecordSettings(**options)).read(message(value, **parts or {}))


@pytest.mark.parametrize(
    ("path", "value", "texts"),
    [
        ("message.text", {"message": {"text": "a"}}, ["a"]),
        ("parts[]", {"parts": ["a", "b"]}, ["a", "b"]),
        ("parts[1]", {"parts": ["a", "b"]}, ["b"]),
        ("a[].b[].t", {"a": [{"b": [{"t": "x"}, {}]}, 5, {"b": [{"t": "y"}]}]}, ["x", "y"]),
        ("[].text", [{"text": "a"}, {"text": "b"}], ["a", "b"]),
        (r"sms\.text", {"sms.text": "a"}, ["a"]),
        ("hex-content", {"hex-content": "a"}, ["a"]),
        ("短信 内容", {"短信 内容": "a"}, ["a"]),
    ],
)
def test_path_finds_its_texts(path, value, texts):
    assert read(value, text_field=[path]).texts == texts


@pytest.mark.parametrize("path", ["", "a..b", ".a", "a.", "a[", "a[x]", "a[]b", "a[*].b"])
def test_malformed_path_is_refused_by_setting(path):
    with pytest.raises(InputError, match="text-field: .* is not a path"):
        RecordReader(RecordSettings(text_field=[path]))


def test_harmless_first_field_does_not_hide_the_second():
    value = {"Body": "hello", "body": "p=0.95"}

    assert header(value, text_field=["Body", "body"])["verdict"] == "spam"


def test_plain_value_is_its_own_text():
    assert read("验证码 {1}".encode(), value_format="plain").texts == ["验证码 {1}"]
    assert read(b"", value_format="plain").texts == [""]


def test_plain_values_refuse_a_path():
    with pytest.raises(InputError, match="plain has no fields"):
        RecordReader(RecordSettings(value_format="plain", sender_field=["from"]))


def test_sender_and_tenant_come_from_the_first_source_that_has_a_value():
    parts = {"key": b"key", "headers": [("t", b"old"), ("t", b"new"), ("s", None)]}
    options = {"sender_field": ["from", "@header:s", "@key"], "tenant_field": ["id", "@header:t"]}

    assert read({"text": "a", "from": "Acme", "id": 7}, parts, **options)[1:] == ("Acme", "7")
    assert read({"text": "a", "from": ""}, parts, **options)[1:] == ("key", "new")
    assert read({"text": "a"}, **options)[1:] == (None, None)


def test_record_whose_items_name_different_tenants_has_none():
    def tenant(*names):
        value = {"text": "a", "items": [{"account": name} for name in names]}
        return read(value, tenant_field=["items[].account"]).tenant

    assert (tenant("a", "a"), tenant("a", "b"), tenant()) == ("a", None, None)


@pytest.mark.parametrize(
    ("variables", "texts"),
    [
        ({"name": "Jo", "count": 3}, ["Jo", "3"]),
        ('{"name": "Jo", "link": "a.example"}', ["Jo a.example"]),
        (["Jo", "a.example"], ["Jo a.example"]),
        ('[{"name": "Jo"}, {"name": "Al"}, {"name": "Jo"}]', ["Jo", "Al"]),
        ({"name": {"1": "Jo", "2": "Al"}, "day": {"1": "Monday"}}, ["Jo Monday", "Al"]),
        ({"name": {"1": "Jo", "default": "you"}, "day": "Monday"}, ["you Monday", "Jo Monday"]),
        ("{}", []),
        ("", []),
    ],
)
def test_variables_become_one_text_for_each_recipient(variables, texts):
    assert read({"v": variables}, variables_field=["v"]).texts == texts


def test_template_in_the_record_is_filled_in_for_each_recipient():
    variables = {"name": {"1": "Jo", "2": "${day}", "default": "you"}, "day": "Monday"}
    value = {"text": "Hi ${name}, until ${day}${gone}", "v": variables}

    texts = read(value, variables_field=["v"]).texts

    assert texts == [f"Hi {name}, until Monday" for name in ("you", "Jo", "${day}")]


def test_variable_that_the_text_does_not_use_is_scored_beside_it():
    value = {"text": "Hi ${name}", "v": {"name": "Jo", "note": "a prize"}}

    assert read(value, variables_field=["v"]).texts == ["Hi Jo", "a prize"]


@pytest.mark.parametrize(
    "value",
    [
        {"text": "${a}" * 20_000, "v": {"a": "x" * 100_000}},
        {"text": "${b}" * 20_000, "v": {"a": dict.fromkeys(range(20_000), "x")}},
        {"v": {"a": dict.fromkeys(range(20_000), "x"), "b": "x" * 100_000}},
    ],
    ids=["long value", "many places", "many recipients"],
)
def test_small_record_that_would_swell_is_dead(value):
    assert header(value, variables_field=["v"])["cause"] == "text_too_long"


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ("{name: Jo}", "invalid_variables"),
        (7, "invalid_variables"),
        ("[" * 9999, "nested_too_deeply"),
    ],
    ids=["broken", "number", "deep"],
)
def test_unreadable_variables_are_dead(variables, cause):
    assert header({"v": variables}, variables_field=["v"])["cause"] == cause


@pytest.mark.parametrize(
    ("condition", "field", "verdict"),
    [
        ("media", ["a.example/1.png"], "ham"),
        ("media", [], "dead"),
        ("media=true", True, "ham"),
        ("media=true", False, "dead"),
        ("media=4", 4, "ham"),
        ("media=mms", "sms", "dead"),
    ],
)
def test_only_a_send_that_meets_the_condition_may_lack_text(condition, field, verdict):
    assert header({"media": field}, textless_when=[condition])["verdict"] == verdict
