"""TSV and CSV."""

import csv
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from smsift.errors import InputError
from smsift.kernels.tokenizer import MAX_TEXT_BYTES
from smsift.training.labelled.fields import (
    Example,
    RowError,
    checked_example,
    parse_label,
)
from smsift.training.labelled.formulas import unguard
from smsift.training.labelled.layouts import SAMPLE_LINES, Layout, find_layout, without_empty_tail


def read_table(lines: Callable[[], Iterator[str]], path: Path) -> Iterator[Example]:
    """`lines` starts the file afresh on each call."""
    layout = find_layout(list(islice(lines(), SAMPLE_LINES)), path)
    if layout is None:
        if any(map(str.strip, lines())):
            raise InputError(f"{path}: the first {SAMPLE_LINES} lines are empty")
        return
    above = layout.first_line - 1
    quoted = layout.separator != "\t" or _quotes_are_syntax(islice(lines(), above, None))
    reader = csv.reader(
        islice(lines(), above, None),
        delimiter=layout.separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=layout.is_padded,
        strict=True,
    )
    text_at, label_at, category_at = layout.columns
    is_sheet = layout.is_review_sheet
    line = layout.first_line
    try:
        for row in reader:
            if len(row) != layout.width:
                row = _fitted(row, layout)
            text, label = row[text_at], row[label_at]
            if label.strip() or (not is_sheet and "".join(row).strip()):
                category = "" if category_at is None else row[category_at]
                # Files joined with `cat` repeat their header.
                if row != layout.header:
                    yield checked_example(unguard(text) if is_sheet else text, label, category)
            line = layout.first_line + reader.line_num
    except csv.Error as error:
        cause = (
            f"a cell is longer than {MAX_TEXT_BYTES:,} bytes, or its quote is never closed"
            if "limit" in str(error)
            else 'a quoted cell does not end properly; inside one, write " as ""'
        )
        raise InputError(f"{path}, line {line}: {cause}") from None
    except RowError as error:
        raise error.at(f"{path}, line {line}") from None


def _quotes_are_syntax(lines: Iterator[str]) -> bool:
    """Tell TSV that a spreadsheet has quoted from TSV whose quotes belong to the messages."""
    reader = csv.reader(lines, delimiter="\t", strict=True)
    line = 0
    try:
        for row in reader:
            if reader.line_num > line + 1 and any(map(_holds_rows, row)):
                return False
            line = reader.line_num
    except csv.Error:
        return False
    return True


def _holds_rows(cell: str) -> bool:
    """Whether a stray quote has swallowed the labelled rows up to the next one."""
    return "\t" in cell and any(
        parse_label(part) is not None for line in cell.splitlines() for part in line.split("\t")
    )


def _fitted(row: list[str], layout: Layout) -> list[str]:
    """Pad a short row. In a long one, give the text back the separators that split it."""
    row = without_empty_tail(row, keep=layout.width)
    text_at, label_at, _ = layout.columns
    surplus = len(row) - layout.width
    if surplus <= 0:
        if len(row) <= text_at and "".join(row).strip():
            raise RowError(f"found {len(row)} of {layout.width} columns; the text is missing")
        return row + [""] * -surplus
    if layout.is_review_sheet:
        return row[: layout.width]  # Notes beside the label.
    # Unless the text is last, or a label after it proves the fit, any column may be the split one.
    if label_at < text_at < layout.width - 1:
        raise RowError(f"found {len(row)} columns, not {layout.width}; put the text in quotes")
    end = text_at + surplus + 1
    return [*row[:text_at], layout.separator.join(row[text_at:end]), *row[end:]]
