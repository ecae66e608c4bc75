"""Keep a spreadsheet from running a cell as a formula, or from making it a number or a date."""

import re

GUARD = "'"
# A cell that starts with the guard is guarded too, so that undoing it is never ambiguous.
_ACTIVE = re.compile(r"[\W_]*?[=+\-@＝＋－＠]|[\s'\d]|[\W\d]+$|(true|false)$", re.IGNORECASE)


def guard(text: str) -> str:
    return GUARD + text if _ACTIVE.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith(GUARD) and _ACTIVE.match(cell, 1) else cell
