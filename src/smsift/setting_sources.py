"""Read settings from the TOML file and from SMSIFT_* variables."""

import os
import re
from collections.abc import Collection
from typing import NamedTuple

from smsift.errors import InputError

ENVIRONMENT_PREFIX = "SMSIFT_"
MAX_FILE_BYTES = 2**20
# Kubernetes describes each Service named smsift or smsift-* in variables of these shapes.
_SERVICE_LINK = r"(.+_)?(service_host=|service_port[_=]|port_\d+_(tcp|udp)|port=(tcp|udp)://)"


class Entry(NamedTuple):
    name: str
    value: object
    place: str  # Where it was given, for errors.


def from_file(path: str | None) -> list[Entry]:
    if not path:
        return []
    entries: dict[str, Entry] = {}
    for key, value in _table(path).items():
        name = key.lower().replace("-", "_")
        if name in entries:
            raise InputError(f"{path}: {key!r} is set twice, in two spellings")
        entries[name] = Entry(name, value, f"{path}: {key}")
    return list(entries.values())


def from_environment(tables: Collection[str]) -> list[Entry]:
    """`tables` names the settings that hold keys, such as kafka."""
    entries = []
    for variable, value in sorted(os.environ.items()):
        name = variable.removeprefix(ENVIRONMENT_PREFIX).lower()
        if not variable.startswith(ENVIRONMENT_PREFIX) or _is_foreign(name, value):
            continue
        # SMSIFT_KAFKA_SASL_PASSWORD sets the key sasl.password of the table kafka.
        table = max((t for t in tables if name.startswith(f"{t}_")), key=len, default=None)
        if table:
            key = name.removeprefix(f"{table}_").replace("_", ".")
            entries.append(Entry(table, {key: value}, variable))
        else:
            entries.append(Entry(name, value, variable))
    return entries


def _is_foreign(name: str, value: str) -> bool:
    # SMSIFT_TEST_* belong to the test suite.
    if name == "config" or name.startswith("test_"):
        return True
    return re.match(_SERVICE_LINK, f"{name}={value[:6]}") is not None


def _table(path: str) -> dict[str, object]:
    import tomllib

    try:
        with open(path, "rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"the settings file {path} cannot be read: {error.strerror}") from None
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB; is it the right file?")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8; save the file as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        hint = '; text needs quotes: key = "text"' if "Invalid value" in str(error) else ""
        raise InputError(f"{path} is not valid TOML: {error}{hint}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path} holds a value that is too long or too deeply nested") from None
