"""Turn what was typed into an option's type. No error repeats a value: it may be a secret."""

import math
import types
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec

from smsift.errors import InputError

_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}
_EXPECTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number, such as 0.5",
    str: "text, in quotes",
    Path: "a path",
}


def without_none(kind: Any) -> Any:
    members = get_args(kind)
    return members[0] if types.NoneType in members else kind


def convert(value: Any, kind: Any, place: str) -> Any:
    inner = without_none(kind)
    if value == "" and inner is not kind:
        return None
    if get_origin(inner) is dict:
        return _properties(value, place)
    if get_origin(inner) is list:
        if isinstance(value, str):
            value = [item.strip() for item in value.split(",") if item.strip()]
        items = value if isinstance(value, list) else [value]
        return [convert(item, get_args(inner)[0], place) for item in items]
    try:
        return _scalar(value, inner)
    except (ValueError, TypeError, msgspec.ValidationError):
        choices = get_args(inner) if get_origin(inner) is Literal else ()
        expected = " or ".join(map(str, choices)) or _EXPECTED.get(inner, "of another type")
        raise InputError(f"{place} must be {expected}") from None


def _scalar(value: Any, kind: Any) -> Any:
    if kind is Path:
        if not value or "\0" in value:
            raise ValueError
        return Path(value)
    if kind is str and isinstance(value, str):
        return value
    if isinstance(value, str):
        value = value.strip().lower()
        if kind in (int, float):
            value = kind(value)
        elif kind is bool:
            value = _SWITCHES.get(value, value)
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError
    return msgspec.convert(value, kind, strict=False)


def _properties(value: Any, place: str) -> dict[str, str]:
    """Flatten KEY=VALUE pairs, or a TOML table whose dotted keys were left unquoted."""
    if not isinstance(value, dict):
        pairs = value if isinstance(value, list) else [value] if value != "" else []
        if not all(isinstance(pair, str) and "=" in pair for pair in pairs):
            raise InputError(f"{place} takes KEY=VALUE")
        return dict(pair.split("=", 1) for pair in pairs)
    flat: dict[str, str] = {}
    for key, item in value.items():
        if isinstance(item, dict):
            flat |= {f"{key}.{inner}": text for inner, text in _properties(item, place).items()}
        elif isinstance(item, list):
            flat[key] = ",".join(map(str, item))
        else:
            flat[key] = str(item).lower() if isinstance(item, bool) else str(item)
    return flat
