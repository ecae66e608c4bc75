"""Turn a template's variables into what each recipient will read of them."""

import re
from collections.abc import Container

import msgspec

from smsift.worker.causes import Unreadable

# Twice a Sinch batch at its fullest: 1,000 recipients and 2,000 characters.
MAX_FILLED_CHARACTERS = 4_000_000

_PLACEHOLDER = re.compile(r"\$\{([\w.-]{1,64})\}")
_LETTER = re.compile(r"[^\W\d_]")

Values = dict[str, str]


def recipients_values(variables: object) -> list[Values]:
    """Return the variables by name, once for each recipient who has values of their own."""
    try:
        if isinstance(variables, str):
            variables = msgspec.json.decode(variables) if variables.strip() else None
        if isinstance(variables, list):
            if all(isinstance(item, dict) for item in variables):
                return [values for item in variables for values in _by_recipient(item)]
            variables = {str(place): value for place, value in enumerate(variables, 1)}
        if isinstance(variables, dict):
            return _by_recipient(variables)
    except msgspec.DecodeError:
        raise Unreadable("invalid_variables") from None
    except RecursionError:
        raise Unreadable("nested_too_deeply") from None
    if variables is not None:
        raise Unreadable("invalid_variables")
    return []


def _by_recipient(variables: dict[str, object]) -> list[Values]:
    """A variable may be a table by recipient, with a `default` for the others."""
    shared: Values = {}
    own: dict[str, Values] = {}
    for name, value in variables.items():
        if not isinstance(value, dict):
            shared[name] = _text(value)
            continue
        for recipient, item in value.items():
            values = shared if recipient == "default" else own.setdefault(recipient, {})
            values[name] = _text(item)
    if own and len(own) * sum(len(value) + 1 for value in shared.values()) > MAX_FILLED_CHARACTERS:
        raise Unreadable("text_too_long")
    return [shared] * bool(shared) + [shared | values for values in own.values()]


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return " ".join(filter(None, map(_text, value)))
    return "" if value is None else str(value)


def fill_in(templates: list[str], recipients: list[Values]) -> tuple[list[str], set[str]]:
    """Fill in each ${name} for each recipient. Return the texts, and the names that they use."""
    texts, size = [], 0
    used: set[str] = set()
    for template in templates:
        pieces = _PLACEHOLDER.split(template)
        names = pieces[1::2]
        used.update(names)
        for values in recipients if names else [{}]:
            pieces[1::2] = [values.get(name, "") for name in names]
            size += len(pieces) + sum(map(len, pieces))
            if size > MAX_FILLED_CHARACTERS:
                raise Unreadable("text_too_long")
            texts.append("".join(pieces))
    return list(dict.fromkeys(texts)), used


def wording_and_figures(
    recipients: list[Values], used: Container[str]
) -> tuple[list[str], list[str]]:
    """Join each recipient's unused values: those that have letters, and those that have none.

    Without its template a code, an amount or a phone number says nothing that a model could judge.
    """
    wording: dict[str, None] = {}
    figures: dict[str, None] = {}
    for values in recipients:
        words: list[str] = []
        others: list[str] = []
        for name, value in values.items():
            if value and name not in used:
                (words if _LETTER.search(value) else others).append(value)
        if words:
            wording[" ".join(words)] = None
        if others:
            figures[", ".join(others)] = None
    return list(wording), list(figures)
