"""Work out a table's separator and columns from its first rows."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from smsift.errors import InputError
from smsift.training.labelled.fields import (
    SHEET_TEXT,
    Columns,
    RowError,
    find_columns,
    parse_label,
    plain_name,
)

SAMPLE_LINES = 100
SEPARATORS = "\t,;|"

_Rows = dict[int, list[str]]  # By the line on which each starts; empty rows are left out.


@dataclass(frozen=True)
class Layout:
    separator: str
    columns: Columns
    width: int
    first_line: int
    header: list[str] | None = None

    @property
    def is_review_sheet(self) -> bool:
        return self.header is not None and plain_name(self.header[self.columns.text]) == SHEET_TEXT

    @property
    def is_padded(self) -> bool:
        """Whether a space follows each separator, as in a file that was typed."""
        return self.header is not None and self.header[-1].startswith(" ")


def find_layout(sample: Sequence[str], path: Path) -> Layout | None:
    """Return None if the sample is blank."""
    tables = {separator: _rows(sample, separator) for separator in SEPARATORS}
    # A header comes before every message. Lower down, a message may happen to look like one.
    messages = (line for rows in tables.values() for line, row in rows.items() if _is_message(row))
    last_line = min(messages, default=SAMPLE_LINES)
    for separator, rows in tables.items():
        top = {line: row for line, row in rows.items() if line <= last_line}
        if layout := _by_header(top, separator, path):
            return layout
    if not all(tables.values()):
        return None
    separator = max(tables, key=lambda each: sum(map(_is_labelled, tables[each].values())))
    return _by_content(tables[separator], separator, path)


def without_empty_tail(row: list[str], keep: int = 0) -> list[str]:
    end = len(row)
    while end > keep and not row[end - 1].strip():
        end -= 1
    return row[:end]


def _rows(sample: Sequence[str], separator: str) -> _Rows:
    reader = csv.reader(sample, delimiter=separator)
    rows, line = {}, 1
    try:
        for row in reader:
            if cells := without_empty_tail(row):
                rows[line] = cells
            line = reader.line_num + 1
    except csv.Error:
        rows[line] = [""]  # Too long to split here; reading the table will say so.
    return rows


def _is_labelled(row: list[str]) -> bool:
    return len(row) > 1 and any(parse_label(cell) is not None for cell in row)


def _is_message(row: list[str]) -> bool:
    return len(row) > 1 and bool({"ham", "spam"} & {plain_name(row[0]), plain_name(row[-1])})


def _by_header(rows: _Rows, separator: str, path: Path) -> Layout | None:
    for line, row in rows.items():
        try:
            columns = find_columns(row)
        except RowError as error:
            raise error.at(f"{path}, line {line}") from None
        if columns:
            return Layout(separator, columns, len(row), line + 1, row)
    return None


def _by_content(rows: _Rows, separator: str, path: Path) -> Layout:
    labelled = [row for row in rows.values() if _is_labelled(row)]
    # Only a title is passed over. Anything with two cells may be a message with a wrong label.
    first = next((line for line, row in rows.items() if len(row) > 1), min(rows))
    if not labelled or not _is_labelled(rows[first]) or min(map(len, labelled)) > 2:
        raise InputError(
            f"{path}, line {first}: expected a header that names the columns label and text, "
            "or just those two columns, with ham or spam as the label"
        )
    label_first, label_last = (
        sum(parse_label(row[end]) is not None for row in labelled) for end in (0, -1)
    )
    columns = Columns(text=1, label=0) if label_first >= label_last else Columns(text=0, label=1)
    return Layout(separator, columns, 2, first)
