"""Why a record cannot be read: the names in dead letters and metrics, and what each means."""

import json

import msgspec

CAUSES = {
    "null_value": "the value is null",
    "empty_value": "the value is empty",
    "schema_registry": "the value is in Schema Registry framing, which is not read yet",
    "invalid_json": "the value is not JSON; for bare text, set value-format to plain",
    "invalid_utf8": "the text is not UTF-8",
    "lone_surrogate": "the JSON escapes half of a surrogate pair",
    "nested_too_deeply": "the JSON is nested too deeply",
    "no_text_field": "the record has no text where text-field points",
    "text_not_string": "the text field holds something other than a string",
    "text_too_long": "a text is over the size limit",
    "invalid_variables": "the template variables are not a JSON object or list",
    "invalid_payload": "the payload does not fit its declared encoding",
    "unknown_data_coding": "the payload's data_coding is missing or not supported",
    "unreadable_headers": "a header's key is not UTF-8",
}

# A magic byte, then a 4-byte schema id or a 16-byte GUID.
_FRAME_SIZES = {0: 5, 1: 17}


class Unreadable(Exception):
    """A record cannot be read. `cause` is a key of CAUSES."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause


def is_framed(value: bytes) -> bool:
    """Tell whether a value starts as Schema Registry's serializers start theirs."""
    return bool(value) and value[0] in _FRAME_SIZES and len(value) >= _FRAME_SIZES[value[0]]


def json_cause(value: bytes, error: Exception) -> str:
    """Name the reason for which msgspec refused a value. The standard parser tells them apart."""
    if not value:
        return "empty_value"
    if is_framed(value):
        return "schema_registry"
    if isinstance(error, RecursionError):
        return "nested_too_deeply"
    try:
        json.dumps(json.loads(value.decode()), ensure_ascii=False).encode()
    except UnicodeDecodeError:
        return "invalid_utf8"
    except UnicodeEncodeError:
        return "lone_surrogate"
    except RecursionError:
        return "nested_too_deeply"
    except ValueError:
        return "invalid_json"
    if isinstance(error, msgspec.ValidationError):
        # Either the value is no object, or a field that is read holds an impossible number.
        return "text_not_string" if value.lstrip().startswith(b"{") else "no_text_field"
    return "invalid_json"


def lenient_document(value: bytes) -> object:
    """Parse a value whose strings are broken, for its other fields. Return None if that fails."""
    try:
        return json.loads(value.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None
