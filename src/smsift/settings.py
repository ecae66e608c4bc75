"""Fill a command's options from flags, SMSIFT_* variables and one TOML file, in that order."""

import argparse
import dataclasses
import os
import types
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NoReturn, TypeVar, get_args, get_origin

import msgspec

from smsift.errors import InputError

Options = TypeVar("Options")

ENVIRONMENT_PREFIX = "SMSIFT_"
# SMSIFT_TEST_* belong to the test suite. Kubernetes injects the rest for a Service named smsift.
FOREIGN_VARIABLES = ("test_", "service_host", "service_port", "port_")


def setting(default: Any, help: str) -> Any:
    """Declare an option that a flag, a variable or the file may set."""
    return _field(default, help=help, shared=True)


def flag(default: Any, help: str, short: str | None = None) -> Any:
    """Declare an option of one run, such as --dry-run, that only the command line may set."""
    return _field(default, help=help, short=short)


def argument(help: str, default: Any = dataclasses.MISSING) -> Any:
    """Declare a positional argument."""
    return _field(default, help=help, positional=True)


def _field(default: Any, **metadata: object) -> Any:
    if isinstance(default, list | dict):
        return dataclasses.field(default_factory=default.copy, metadata=metadata, repr=False)
    return dataclasses.field(default=default, metadata=metadata)


def setting_names(options: Any) -> set[str]:
    """Name the options that variables and the file may set."""
    return {field.name for field in dataclasses.fields(options) if field.metadata.get("shared")}


def resolve(
    options: type[Options],
    arguments: Sequence[str],
    program: str,
    all_setting_names: Callable[[], Iterable[str]],
) -> Options:
    """Build `options`. One file serves every command, so other commands' settings are allowed."""
    fields = {field.name: field for field in dataclasses.fields(options)}  # type: ignore[arg-type]
    flags = vars(_parser(options, fields.values(), program).parse_intermixed_args(arguments))
    config = flags.pop("config", None) or os.environ.get(f"{ENVIRONMENT_PREFIX}CONFIG")
    own = setting_names(options)
    shared = [*_from_file(config), *_from_environment(fields)]
    _refuse_unknown([entry for entry in shared if entry[0] not in own], all_setting_names)
    given = [entry for entry in shared if entry[0] in own]
    given += [(name, value, _spelled(fields[name])) for name, value in flags.items()]
    values: dict[str, Any] = {}
    for name, value, place in given:
        value = _convert(value, fields[name].type, place)
        values[name] = values.get(name, {}) | value if isinstance(value, dict) else value
    return options(**values)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # A mistyped flag may be followed by a secret or a message, so neither is repeated.
        if message.startswith("unrecognized arguments"):
            names = [word.split("=")[0] for word in message.split() if word.startswith("--")]
            message = f"unknown option {names[0]}" if names else "too many arguments"
        raise InputError(f"{message}; see {self.prog} --help")


def _parser(options: type, fields: Iterable[dataclasses.Field[Any]], program: str) -> _Parser:
    parser = _Parser(
        prog=program,
        description=options.__doc__,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    parser.add_argument("--config", metavar="FILE", help="TOML file of settings")
    for field in fields:
        kind = _without_none(field.type)
        many = get_origin(kind) in (list, dict)
        required = field.default is field.default_factory is dataclasses.MISSING
        keywords: dict[str, Any] = {"help": field.metadata["help"].replace("%", "%%")}
        if get_origin(kind) is Literal:
            keywords["metavar"] = "|".join(map(str, get_args(kind)))
        if field.default not in (dataclasses.MISSING, None, False, ""):
            keywords["help"] += f" (default: {field.default})".replace("%", "%%")
        if field.metadata.get("positional"):
            count = ("+" if required else "*") if many else (None if required else "?")
            keywords.setdefault("metavar", field.name.upper())
            parser.add_argument(field.name, nargs=count, **keywords)
            continue
        if kind is bool:
            keywords["action"] = argparse.BooleanOptionalAction
        elif many:
            keywords["action"] = "append"
        names = filter(None, [field.metadata.get("short"), _spelled(field)])
        parser.add_argument(*names, required=required, **keywords)
    return parser


def _spelled(field: dataclasses.Field[Any]) -> str:
    if field.metadata.get("positional"):
        return field.name.upper()
    return "--" + field.name.replace("_", "-")


def _without_none(kind: Any) -> Any:
    members = get_args(kind)
    return members[0] if types.NoneType in members else kind


def _from_file(path: str | None) -> list[tuple[str, object, str]]:
    if not path:
        return []
    import tomllib

    try:
        table = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    return [(key.lower().replace("-", "_"), table[key], f"{path}: {key}") for key in table]


def _from_environment(fields: dict[str, dataclasses.Field[Any]]) -> list[tuple[str, object, str]]:
    tables = {"kafka"} | {name for name in fields if get_origin(fields[name].type) is dict}
    entries: list[tuple[str, object, str]] = []
    for variable, value in sorted(os.environ.items()):
        name = variable.removeprefix(ENVIRONMENT_PREFIX).lower()
        if not variable.startswith(ENVIRONMENT_PREFIX) or name in ("config", "port"):
            continue
        if name.startswith(FOREIGN_VARIABLES):
            continue
        # SMSIFT_KAFKA_SASL_PASSWORD sets the key sasl.password of the table kafka.
        table = max((t for t in tables if name.startswith(f"{t}_")), key=len, default=None)
        if table:
            key = name.removeprefix(f"{table}_").replace("_", ".")
            entries.append((table, {key: value}, variable))
        else:
            entries.append((name, value, variable))
    return entries


def _refuse_unknown(
    entries: list[tuple[str, object, str]], all_setting_names: Callable[[], Iterable[str]]
) -> None:
    known = set(all_setting_names()) if entries else set()
    for name, _, place in entries:
        if name not in known:
            import difflib

            close = difflib.get_close_matches(name, known, n=1)
            hint = f"; did you mean {close[0].replace('_', '-')}?" if close else ""
            raise InputError(f"{place} is not a setting{hint}")


def _convert(value: Any, kind: Any, place: str) -> Any:
    container = get_origin(_without_none(kind))
    if container is dict:
        return _properties(value, place)
    if container is list and isinstance(value, str):
        value = [item.strip() for item in value.split(",") if item.strip()]
    try:
        return msgspec.convert(value, kind, strict=False, dec_hook=lambda path, text: path(text))
    except msgspec.ValidationError as error:
        choices = get_args(_without_none(kind)) if container is Literal else ()
        cause = f"choose {' or '.join(map(str, choices))}" if choices else error
        raise InputError(f"{place}: {cause}") from None


def _properties(value: Any, place: str) -> dict[str, str]:
    """Flatten KEY=VALUE pairs, or a TOML table whose dotted keys were left unquoted."""
    if not isinstance(value, dict):
        pairs = value if isinstance(value, list) else [value]
        if not all("=" in str(pair) for pair in pairs):
            raise InputError(f"{place} takes KEY=VALUE")
        return dict(str(pair).split("=", 1) for pair in pairs)
    flat = {}
    for key, item in value.items():
        if isinstance(item, dict):
            flat |= {f"{key}.{inner}": text for inner, text in _properties(item, place).items()}
        else:
            flat[key] = str(item).lower() if isinstance(item, bool) else str(item)
    return flat
