"""Each example configuration, on records in its vendor's shape, with the starter model."""

import json

import pytest
from support.records import EXAMPLES, gateway_settings, message, rulings
from support.records import HAM_TEXT as HAM
from support.records import SPAM_TEXT as SPAM

from smsift import Model
from smsift.worker.envelope import RecordReader

PART = "05 00 03 11 02 01 "  # The header of the first of two parts.
CODE = json.dumps({"code": "482913"})
PRIZE = json.dumps({"1": "You won $900!", "2": "prize.example/?code=482913"})


def ucs2(text):
    return text.encode("utf-16-be").hex(" ")


def infobip_binary(payload, coding, esm=0):
    return {"binary": {"hex": payload, "dataCoding": coding, "esmClass": esm}}


CASES = {
    "twilio": [
        ({"To": "+15005550006", "From": "Acme", "Body": HAM}, "ham"),
        ({"Body": SPAM, "MediaUrl": ["https://a.example/1.png"]}, "spam"),
        ({"MediaUrl": ["https://a.example/1.png"]}, "unscored"),
        ({"ContentSid": "HX1", "ContentVariables": CODE}, "ham"),
        ({"ContentSid": "HX1", "ContentVariables": PRIZE}, "spam"),
        ({"ContentSid": "HX1"}, "unscored"),
        ({"messageSid": "SM1", "body": SPAM}, "spam"),
        ({"messageSid": "SM1"}, "unscored"),
        ({"To": "+15005550006"}, "dead"),
    ],
    "vonage": [
        ({"from": "Acme", "text": HAM}, "ham"),
        ({"type": "unicode", "text": SPAM}, "spam"),
        ({"type": "binary", "body": "0011ff", "udh": "06050415811581"}, "unscored"),
        ({"type": "text", "body": HAM}, "dead"),
    ],
    "sinch": [
        ({"to": ["46700000000"], "body": HAM}, "ham"),
        ({"body": "Your code is ${c}", "parameters": {"c": {"46700000000": "482913"}}}, "ham"),
        ({"body": "Hi ${a}", "parameters": {"a": {"46700000000": SPAM, "default": "Jo"}}}, "spam"),
        ({"type": "mt_binary", "body": "AAEC", "udh": "00"}, "unscored"),
        ({"type": "mt_media", "body": {"url": "https://a.example/1.png"}}, "unscored"),
        ({"type": "mt_media", "body": {"url": "https://a.example/", "message": SPAM}}, "spam"),
        ({"to": ["46700000000"]}, "dead"),
    ],
    "infobip": [
        ({"messages": [{"text": HAM}, {"text": HAM}]}, "ham"),
        ({"messages": [{"text": HAM}, {"text": SPAM}, {"text": HAM}]}, "spam"),
        ({"messages": [{"sender": "Acme", "content": {"text": SPAM}}]}, "spam"),
        ({"messages": [{"text": HAM}, infobip_binary(PART + ucs2(SPAM), 8, 64)]}, "spam"),
        ({"messages": [infobip_binary("ff", 4), infobip_binary(ucs2(HAM), 8)]}, "ham"),
        ({"messages": [infobip_binary("0f c2 4a", 4)]}, "unscored"),
        ({"messages": []}, "dead"),
    ],
    "aliyun": [
        ({"SignName": "阿里云", "TemplateCode": "SMS_1", "TemplateParam": CODE}, "ham"),
        ({"TemplateCode": "SMS_1", "TemplateParam": PRIZE}, "spam"),
        ({"ContentCode": "SMS_1", "ContentParam": PRIZE}, "spam"),
        ({"TemplateCode": "SMS_1"}, "unscored"),
        ({"TemplateCode": "SMS_1", "TemplateParam": "{}"}, "unscored"),
        ({"TemplateCode": "SMS_1", "TemplateParam": "{code"}, "dead"),
    ],
    "smpp": [
        ({"short_message": HAM.encode().hex(), "data_coding": 0, "esm_class": 0}, "ham"),
        ({"short_message": PART + ucs2(SPAM), "data_coding": 8, "esm_class": 64}, "spam"),
        ({"short_message": "", "message_payload": ucs2(SPAM), "data_coding": 8}, "spam"),
        ({"short_message": "ff00", "data_coding": 4}, "unscored"),
        ({"short_message": {"udh": [], "message": SPAM}, "data_coding": 1}, "spam"),
        ({"short_message": {"message": {"type": "Buffer", "data": [255]}}}, "unscored"),
        ({"short_message": "4869"}, "dead"),
    ],
}


def test_every_example_has_cases():
    assert {path.stem for path in EXAMPLES.glob("gateways/*.toml")} == set(CASES)


@pytest.mark.parametrize("gateway", CASES)
def test_example_gives_its_vendors_records_their_verdicts(gateway):
    values, expected = zip(*CASES[gateway], strict=True)

    ruled = rulings(gateway_settings(gateway), list(map(message, values)), Model.starter())

    headers = map(json.loads, ruled.headers)
    got = tuple("unscored" if each.get("unscored") else each["verdict"] for each in headers)
    assert got == expected


@pytest.mark.parametrize(
    ("gateway", "value", "tenant"),
    [
        ("twilio", {"Body": "a", "MessagingServiceSid": "Acme", "AccountSid": "AC1"}, "AC1"),
        ("twilio", {"body": "a", "from": "Acme", "accountSid": "AC1"}, "AC1"),
        ("vonage", {"text": "a", "from": "Acme", "account-ref": "shop"}, "shop"),
        ("sinch", {"body": "a", "from": "Acme"}, None),
        ("infobip", {"messages": [{"sender": "Acme", "content": {"text": "a"}}]}, None),
        ("aliyun", {"SignName": "Acme", "TemplateParam": '{"x": "a"}'}, None),
        ("smpp", {"short_message": "61", "data_coding": 0, "source_addr": "Acme"}, "esme"),
    ],
)
def test_example_finds_the_sender_and_tenant(gateway, value, tenant):
    record = message(value, headers=[("system_id", b"esme")])

    assert RecordReader(gateway_settings(gateway)).read(record) == (["a"], "Acme", tenant)


@pytest.mark.parametrize(
    "variables",
    [
        {"code": "0042"},
        {"code": 482913},
        {"code": "A7K9QZ"},
        {"name": "张三", "phone": "13800138000", "due": "$900"},
    ],
)
def test_variables_that_hold_codes_and_figures_are_ham(variables):
    record = message({"TemplateCode": "SMS_1", "TemplateParam": json.dumps(variables)})

    ruled = rulings(gateway_settings("aliyun"), [record], Model.starter())

    assert ruled.tally == {("ham", False): 1}
