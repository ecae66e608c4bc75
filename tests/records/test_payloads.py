import base64

import pytest
from support.records import message

from smsift.errors import InputError
from smsift.worker.causes import Unreadable
from smsift.worker.envelope import RecordReader
from smsift.worker.record_settings import RecordSettings

DECLARED = {
    "payload_field": ["bytes"],
    "payload_encoding": "hex",
    "data_coding_field": "coding",
    "esm_class_field": "esm",
}


def texts(payload, coding, esm=None, **options):
    reader = RecordReader(RecordSettings(**DECLARED | options))
    return reader.read(message({"bytes": payload, "coding": coding, "esm": esm})).texts


@pytest.mark.parametrize(
    ("payload", "coding", "text"),
    [
        ("48690001025b7f", 0, "Hi@£$Äà"),
        ("1b651b281b291b141b3c1b3d1b3e1b401b2f", 0, "€{}^[~]|\\"),
        ("481b691b", 0, "Hi"),
        ("48 69", 1, "Hi"),
        ("a3e9", 3, "£é"),
        ("b4d0", 6, "Да"),
        ("9a8c8bc17801", 8, "验证码"),
        ("d83dde00", "8", "😀"),
        ("0048d83d", "0x08", "H\ufffd"),
        ("4869", 0xF0, "Hi"),
        ("0048", 0x18, "H"),
        ("", 0, ""),
    ],
)
def test_payload_is_read_as_its_data_coding_says(payload, coding, text):
    assert texts(payload, coding) == [text]


def test_base64_payload_is_read():
    payload = base64.b64encode("验证码".encode("utf-16-be")).decode()

    assert texts(payload, 8, payload_encoding="base64") == ["验证码"]


def test_default_alphabet_says_what_data_coding_0_means():
    assert texts("a3", 0, default_alphabet="latin-1") == ["£"]


@pytest.mark.parametrize(
    ("payload", "esm", "text"),
    [
        ("E8329BFD4697D9EC37", 0, "hellohello"),
        ("31D98C56B3DD00", 0, "1234567"),
        ("31D98C56B3DD70", 0, "12345678"),
        ("050003CC0201D06536FB0D", 0x40, "hello"),
    ],
)
def test_packed_septets_are_unpacked(payload, esm, text):
    assert texts(payload, 0, esm, default_alphabet="gsm-packed") == [text]


@pytest.mark.parametrize("udh", ["050003110201", "06080412340201", "0B05040B8423F00003110B01"])
def test_user_data_header_is_skipped_whatever_it_holds(udh):
    assert texts(udh + "00480069", 8, esm=0x43) == ["Hi"]


def test_nothing_is_skipped_unless_esm_class_says_so():
    assert texts("014869", 0, esm=3) == ["£Hi"]


@pytest.mark.parametrize("coding", [2, 4, 0xF5])
def test_binary_payload_has_no_text(coding):
    assert texts("ff00", coding) == []


@pytest.mark.parametrize(
    ("payload", "coding", "esm", "cause"),
    [
        ("hello", 0, 0, "invalid_payload"),
        ("486", 0, 0, "invalid_payload"),
        ("48e9", 0, 0, "invalid_payload"),
        ("004800", 8, 0, "invalid_payload"),
        ("0500", 0, 0x40, "invalid_payload"),
        (4869, 0, 0, "invalid_payload"),
        ("4869", 0, "yes", "invalid_payload"),
        ("4869", 5, 0, "unknown_data_coding"),
        ("4869", None, 0, "unknown_data_coding"),
        ("4869", [0], 0, "unknown_data_coding"),
    ],
)
def test_payload_that_does_not_fit_its_declaration_is_never_guessed(payload, coding, esm, cause):
    with pytest.raises(Unreadable, match=cause):
        texts(payload, coding, esm)


def test_setting_supplies_the_data_coding_that_a_record_lacks():
    assert texts("0048", None, data_coding=8) == ["H"]
    assert texts("48", 1, data_coding=8) == ["H"]


def test_payload_in_the_text_field_is_read_only_as_a_payload():
    assert texts("4869", 0, text_field=["bytes"]) == ["Hi"]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"payload_encoding": None}, "needs payload-encoding"),
        ({"data_coding_field": None}, "needs data-coding"),
        ({"data_coding": 5}, "5 is not supported"),
        ({"payload_field": []}, "need payload-field"),
    ],
)
def test_incomplete_declaration_is_refused_at_the_start(change, complaint):
    with pytest.raises(InputError, match=complaint):
        RecordReader(RecordSettings(**DECLARED | change))
