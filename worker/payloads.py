"""Turn an SMPP payload into text, as its data_coding and esm_class declare."""

import base64
import codecs
import re

from smsift.errors import InputError
from smsift.worker.causes import Unreadable
from smsift.worker.record_settings import RecordSettings

HAS_USER_DATA_HEADER = 0x40

_GSM = (
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞ\x1bÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
    "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
)
_GSM_ESCAPED = dict(zip("\nΛ()/<=>¡e\x1b", "\f^{}\\[~]|€ ", strict=True))
_GSM_ESCAPE = re.compile("\x1b(.?)", re.DOTALL)


def _alphabets(default: str) -> dict[int, str | None]:
    """Map each data_coding to its alphabet, or to None for binary."""
    gsm = "gsm-packed" if default == "gsm-packed" else "gsm"
    ucs2 = "utf-16-be"
    table = {0: default, 1: "ascii", 2: None, 3: "latin-1", 4: None, 8: ucs2}
    table |= {6: "iso8859-5", 7: "iso8859-8"}
    # GSM 03.38's groups for message classes, such as flash, and for waiting indicators.
    for first, count, alphabet in [
        (0x10, 4, gsm),
        (0x14, 4, None),
        (0x18, 4, ucs2),
        (0xC0, 32, gsm),
        (0xE0, 16, ucs2),
        (0xF0, 4, gsm),
        (0xF4, 4, None),
    ]:
        table |= dict.fromkeys(range(first, first + count), alphabet)
    return table


class PayloadDecoder:
    def __init__(self, settings: RecordSettings) -> None:
        self._alphabets = _alphabets(settings.default_alphabet)
        self._data_coding = settings.data_coding
        self._to_bytes = bytes.fromhex if settings.payload_encoding == "hex" else _from_base64
        if settings.payload_encoding is None:
            raise InputError("payload-field needs payload-encoding: hex or base64")
        if settings.data_coding is None and settings.data_coding_field is None:
            raise InputError("payload-field needs data-coding-field or data-coding")
        if settings.data_coding is not None and settings.data_coding not in self._alphabets:
            raise InputError(f"data-coding {settings.data_coding} is not supported")

    def decode(self, payload: object, data_coding: object, esm_class: object) -> str | None:
        """Return a payload's text, or None if it is binary."""
        try:
            declared = self._data_coding if data_coding is None else data_coding
            alphabet = self._alphabets[_octet(declared)]
        except (KeyError, ValueError):
            raise Unreadable("unknown_data_coding") from None
        if alphabet is None:
            return None
        if not isinstance(payload, str):
            raise Unreadable("invalid_payload")
        try:
            data = self._to_bytes(payload)
            has_header = esm_class is not None and _octet(esm_class) & HAS_USER_DATA_HEADER
            return _text(data, _header_size(data) if has_header and data else 0, alphabet)
        except ValueError:
            raise Unreadable("invalid_payload") from None


def _from_base64(payload: str) -> bytes:
    return base64.b64decode("".join(payload.split()), validate=True)


def _octet(value: object) -> int:
    if isinstance(value, str):
        return int(value, 16 if value[:2].lower() == "0x" else 10)
    if type(value) is not int:
        raise ValueError("not a number")
    return value


def _header_size(data: bytes) -> int:
    """The first byte counts all of the header's elements, whichever they are."""
    if data[0] >= len(data):
        raise ValueError("the header is longer than the payload")
    return data[0] + 1


def _text(data: bytes, header_size: int, alphabet: str) -> str:
    if alphabet == "gsm-packed":
        # Fill bits after the header put the text on a septet's boundary.
        return _gsm_text(_septets(data)[(header_size * 8 + 6) // 7 :])
    body = data[header_size:]
    if alphabet == "gsm":
        return _gsm_text(body)
    if alphabet == "utf-16-be" and len(body) % 2 == 0:
        # A long message may be cut between the two halves of an emoji.
        return codecs.utf_16_be_decode(body, "replace", True)[0]
    return body.decode(alphabet)


def _septets(data: bytes) -> bytes:
    blocks = (int.from_bytes(data[start : start + 7], "little") for start in range(0, len(data), 7))
    septets = bytes(block >> shift & 0x7F for block in blocks for shift in range(0, 56, 7))
    septets = septets[: len(data) * 8 // 7]
    # Seven spare bits at the end are padding, not an @.
    return septets.removesuffix(b"\0") if len(data) % 7 == 0 else septets


def _gsm_text(septets: bytes) -> str:
    text = codecs.charmap_decode(septets, "strict", _GSM)[0]
    if "\x1b" not in text:
        return text
    # Phones show an unknown escape as the character after it.
    return _GSM_ESCAPE.sub(lambda escape: _GSM_ESCAPED.get(escape[1], escape[1]), text)
