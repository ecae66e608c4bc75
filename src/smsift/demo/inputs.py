"""Turn texts, or the user's file, into input records."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from smsift.errors import InputError
from smsift.training.corpus import read_corpus

MAX_FILE_BYTES = 64 * 2**20
MAX_LINES = 1_000_000
MAX_RECORD_BYTES = 900_000
TABLE_SUFFIXES = (".csv", ".tsv")
JSON_LINE = re.compile(r'\{\s*"')
JSON_DOCUMENT = re.compile(r'(?:\[\s*)?\{\s*"')
LABELLED_LINE = re.compile(r'^\W?(?:ham|spam)"?[\t,;|]|[\t,;|]"?(?:ham|spam)"?$', re.IGNORECASE)


class Messages(NamedTuple):
    values: list[bytes]
    shown: Sequence[str]
    spam: Sequence[bool] | None = None  # Their labels, where the file has any.
    own_format: bool = False  # The values are the user's records, as they were.


def as_messages(texts: Sequence[str], spam: Sequence[bool] | None = None) -> Messages:
    return Messages([msgspec.json.encode({"text": text}) for text in texts], texts, spam)


def read_messages(path: Path, encoding: str) -> Messages:
    """Read JSON records, a labelled file, or one text a line."""
    lines = _lines(path, encoding)
    if JSON_DOCUMENT.match("".join(lines[:3])) and not JSON_LINE.match(lines[0]):
        raise InputError(f"{path} is one JSON document; the demo takes one record a line")
    if any(JSON_LINE.match(line) for line in lines[:5]):
        messages = Messages([line.encode() for line in lines], lines, own_format=True)
    elif path.suffix.lower() in TABLE_SUFFIXES or any(map(LABELLED_LINE.search, lines[:5])):
        corpus = read_corpus([path], encoding)
        messages = as_messages(corpus.texts, corpus.spam.tolist())
    else:
        messages = as_messages(lines)
    for number, value in enumerate(messages.values, 1):
        if len(value) > MAX_RECORD_BYTES:
            raise InputError(f"{path}: message {number} is over {MAX_RECORD_BYTES:,} bytes")
    return messages


def _lines(path: Path, encoding: str) -> list[str]:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES or content.count(b"\n") > MAX_LINES:
        raise InputError(
            f"{path} is over the demo's limit of {MAX_FILE_BYTES >> 20} MiB and {MAX_LINES:,} "
            "lines; smsift classify takes any size"
        )
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"--encoding: {encoding} is not a text encoding") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{path}, line {line}: not {encoding}; set --encoding") from None
    if "\0" in text:
        raise InputError(f"{path} is not {encoding} text; save it as text, or set --encoding")
    if not (lines := [line.strip() for line in re.split(r"[\r\n]", text) if line.strip()]):
        raise InputError(f"{path} holds no message")
    return lines
