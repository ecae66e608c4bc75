"""What every format shares: the names of columns, the spellings of labels, a text's limit."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from smsift.errors import InputError
from smsift.kernels.tokenizer import MAX_TEXT_BYTES

Example = tuple[str, bool, str]
"""A message's text, whether it is spam, and its category."""

SHEET_TEXT = "example"
# Best first. `category` is the label only in a file that has no better one.
TEXT_NAMES = (
    *("text", "message", "sms", "body", "content", "msg", "smstext", "messagetext"),
    *("textmessage", "messagebody", "v2", SHEET_TEXT),
)
LABEL_NAMES = ("label", "labels", "class", "isspam", "spam", "target", "v1", "type", "category")
HAM_LABELS = (
    "ham",
    "0",
    "false",
    "no",
    "ok",
    "legit",
    "legitimate",
    "normal",
    "notspam",
    "nonspam",
)
SPAM_LABELS = ("spam", "1", "true", "yes", "smishing", "phishing", "fraud", "scam", "junk")
_LABELS = dict.fromkeys(HAM_LABELS, False) | dict.fromkeys(SPAM_LABELS, True)
_LONGEST_NAME = 40


class RowError(Exception):
    """A fault in one row. The reader adds the file and the line."""

    def at(self, place: str) -> InputError:
        return InputError(f"{place}: {self}")


class Columns(NamedTuple):
    text: int
    label: int
    category: int | None = None


def plain_name(name: str) -> str:
    return re.sub(r"[\s_\-\"'\ufeff]", "", name).lower() if len(name) <= _LONGEST_NAME else ""


def find_columns(names: Iterable[str]) -> Columns | None:
    """Find the columns by name, or return None if these are not the names of a header."""
    plain = [plain_name(name) for name in names]
    text = next((name for name in TEXT_NAMES if name in plain), None)
    label = next((name for name in LABEL_NAMES if name in plain), None)
    if text is None or label is None:
        return None
    for name in (text, label):
        if plain.count(name) > 1:
            raise RowError(f"two columns are named {name}; rename one")
    has_category = "category" in plain and label != "category"
    category = plain.index("category") if has_category else None
    return Columns(plain.index(text), plain.index(label), category)


@lru_cache(maxsize=256)
def parse_label(spelling: str) -> bool | None:
    """True for spam, False for ham, None for anything else."""
    # A spreadsheet or a data frame may have made 1 into 1.0; -1 is not 1.
    if number := re.fullmatch(r"\s*(-?\d+)([.,]0+)?\s*", spelling):
        return _LABELS.get(number[1])
    return _LABELS.get(plain_name(spelling))


def checked_example(text: str, label: str, category: str) -> Example:
    spam = parse_label(label)
    if spam is None:
        # The cell is not quoted: with columns out of place, it holds a message.
        raise RowError(f"the label is {'unknown' if label.strip() else 'missing'}; use ham or spam")
    if len(text) > MAX_TEXT_BYTES // 4 and len(text.encode()) > MAX_TEXT_BYTES:
        raise RowError(f"the text is longer than {MAX_TEXT_BYTES:,} bytes")
    return text, spam, _category(category)


@lru_cache(maxsize=256)
def _category(cell: str) -> str:
    return " ".join(cell.lower().split())
