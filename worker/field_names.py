"""Show which fields a record has, for a user whose text-field points at none of them."""

from collections.abc import Iterator

import msgspec

_MAX_DEPTH = 5
_MAX_NAMES = 50


def field_names(value: bytes | None) -> list[str]:
    """List the paths of a JSON value's strings, as text-field takes them."""
    try:
        document = msgspec.json.decode(value or b"")
    except (msgspec.DecodeError, ValueError, RecursionError):
        return []
    return list(dict.fromkeys(_string_paths(document, "", _MAX_DEPTH)))[:_MAX_NAMES]


def _string_paths(value: object, path: str, depth: int) -> Iterator[str]:
    if isinstance(value, str) and path:
        yield path
    elif isinstance(value, list) and depth:
        for item in value:
            yield from _string_paths(item, f"{path}[]", depth - 1)
    elif isinstance(value, dict) and depth:
        for key, item in value.items():
            if _is_name(key):
                name = key.replace(".", "\\.")
                yield from _string_paths(item, f"{path}.{name}" if path else name, depth - 1)


def _is_name(key: str) -> bool:
    """A key can be data, such as a recipient's number, and that must stay out of errors."""
    return len(key) <= 40 and key.isprintable() and sum(map(str.isdigit, key)) < 4
