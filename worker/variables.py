"""Turn a template's variables into the texts that its recipients will see of them."""

import msgspec

from smsift.worker.causes import Unreadable


def variable_texts(variables: object) -> list[str]:
    """Return one text for each distinct set of values. Names are never sent, so never scored."""
    try:
        if isinstance(variables, str):
            variables = msgspec.json.decode(variables) if variables.strip() else None
        if variables is None:
            return []
        if not isinstance(variables, dict | list):
            raise Unreadable("invalid_variables")
        return [text for text in dict.fromkeys(_texts(variables)) if text]
    except msgspec.DecodeError:
        raise Unreadable("invalid_variables") from None
    except RecursionError:
        raise Unreadable("nested_too_deeply") from None


def _texts(variables: dict[str, object] | list[object]) -> list[str]:
    if isinstance(variables, list):
        if all(isinstance(item, dict) for item in variables):
            return [_joined(item) for item in variables]
        return [_joined(variables)]
    shared = []
    by_recipient: dict[str, list[object]] = {}
    for value in variables.values():
        if isinstance(value, dict):
            for recipient, own in value.items():
                by_recipient.setdefault(recipient, []).append(own)
        else:
            shared.append(value)
    return [_joined(values) for values in (shared, *by_recipient.values())]


def _joined(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return " ".join(filter(None, map(_joined, value)))
    return "" if value is None else str(value)
