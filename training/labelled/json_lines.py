"""JSON Lines, or one JSON array, of objects with a text and a label."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import msgspec

from smsift.errors import InputError
from smsift.training.labelled.fields import Example, RowError, checked_example, find_columns

_columns_of = lru_cache(maxsize=64)(find_columns)


def read_json_lines(lines: Iterable[str], path: Path) -> Iterator[Example]:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            yield _example(msgspec.json.decode(line))
        except (msgspec.DecodeError, RecursionError):
            raise InputError(f"{path}, line {number}: expected one whole JSON object") from None
        except RowError as error:
            raise error.at(f"{path}, line {number}") from None


def read_json_array(data: bytes, path: Path) -> Iterator[Example]:
    try:
        records = msgspec.json.decode(data)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None
    for number, record in enumerate(records, 1):
        try:
            yield _example(record)
        except RowError as error:
            raise error.at(f"{path}, item {number}") from None


def _example(record: object) -> Example:
    columns = _columns_of(tuple(record)) if isinstance(record, dict) else None
    if columns is None or not isinstance(record, dict):
        raise RowError('expected an object with "text" and "label"')
    values = list(record.values())
    text, label = values[columns.text], values[columns.label]
    if not isinstance(text, str):
        raise RowError("the text is not a string")
    category = None if columns.category is None else values[columns.category]
    return checked_example(text, _cell(label), _cell(category))


def _cell(value: object) -> str:
    return "" if value is None else str(value)
