"""Open a labelled file, and choose its reader by what it holds, never by its name."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from smsift.errors import InputError
from smsift.training.labelled.fields import Example
from smsift.training.labelled.json_lines import read_json_array, read_json_lines
from smsift.training.labelled.tables import read_table

MAX_FILE_BYTES = 512 * 2**20
# Zip (xlsx, ods), the older Excel format, and gzip.
_PACKED = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")


def read_examples(path: Path, encoding: str) -> Iterator[Example]:
    data = _as_utf8(_read(path), encoding, path)

    def lines() -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")

    if re.match(rb'\s*\{\s*["}]', data):
        examples = read_json_lines(lines(), path)
    elif re.match(rb"\s*\[\s*\{", data):
        examples = read_json_array(data, path)
    else:
        examples = read_table(lines, path)
    first = next(examples, None)
    if first is None:
        raise InputError(f"{path} has no labelled messages")
    yield first
    yield from examples


def _read(path: Path) -> bytes:
    too_large = InputError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB; split it")
    content = io.BytesIO()
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large
        with path.open("rb") as file:
            # A pipe has no size to ask for.
            while block := file.read(2**20):
                content.write(block)
                if content.tell() > MAX_FILE_BYTES:
                    raise too_large
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    data = content.getvalue()
    if data.startswith(_PACKED):
        raise InputError(f"{path} is a workbook or an archive; save or unpack it as CSV in UTF-8")
    return data


def _as_utf8(data: bytes, encoding: str, path: Path) -> bytes:
    advice = "name its encoding with --encoding, such as latin-1, cp1252 or utf-16"
    try:
        recoded = data.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError:
        raise InputError("--encoding names no text encoding; try latin-1 or utf-16") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{path}, line {line}: the file is not {encoding}; {advice}") from None
    if b"\0" in recoded[:4]:
        raise InputError(f"{path}, line 1: the file is not {encoding} text; {advice}")
    return recoded
