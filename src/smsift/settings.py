"""Fill a command's options from flags, SMSIFT_* variables and one TOML file, in that order."""

import argparse
import dataclasses
import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NoReturn, TypeVar, get_args, get_origin

from smsift.errors import InputError
from smsift.setting_sources import ENVIRONMENT_PREFIX, Entry, from_environment, from_file
from smsift.setting_values import convert, without_none

Options = TypeVar("Options")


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
    parsed, unknown = _parser(options, fields.values(), program).parse_known_intermixed_args(
        _protected(arguments)
    )
    if unknown:
        raise InputError(f"{_surplus(unknown, fields)}; see {program} --help")
    flags = {name: _unprotected(value) for name, value in vars(parsed).items()}
    config = flags.pop("config", os.environ.get(f"{ENVIRONMENT_PREFIX}CONFIG"))
    own = setting_names(options)
    tables = {"kafka"} | {name for name in own if get_origin(fields[name].type) is dict}
    shared = [*from_file(config), *from_environment(tables)]
    _refuse_unknown([entry for entry in shared if entry.name not in own], fields, all_setting_names)
    given = [entry for entry in shared if entry.name in own]
    given += [Entry(name, value, _spelled(fields[name])) for name, value in flags.items()]
    values: dict[str, Any] = {}
    for name, value, place in given:
        value = convert(value, fields[name].type, place)
        values[name] = values.get(name, {}) | value if isinstance(value, dict) else value
    return options(**values)


def _protected(arguments: Sequence[str]) -> list[str]:
    """Mark the words after `--` with a NUL, which no real argument holds.

    Intermixed parsing forgets the `--` between its two passes, and takes them for flags.
    """
    if "--" not in arguments:
        return list(arguments)
    end = arguments.index("--")
    return [*arguments[:end], *(f"\0{word}" for word in arguments[end + 1 :])]


def _unprotected(value: Any) -> Any:
    if isinstance(value, list):
        return [_unprotected(item) for item in value]
    return value.removeprefix("\0") if isinstance(value, str) else value


def _surplus(words: list[str], known: Collection[str]) -> str:
    # A mistyped flag may be followed by a secret or a message, so neither is repeated.
    match = re.fullmatch(r"--([a-zA-Z_-]{1,40})", words[0].split("=")[0])
    if match:
        return f"unknown option {match[0]}{_hint(match[1], [*known, 'config'], '--')}"
    return "unknown option" if words[0].startswith("-") else "too many arguments"


def _refuse_unknown(
    entries: list[Entry], fields: Collection[str], all_setting_names: Callable[[], Iterable[str]]
) -> None:
    known = set(all_setting_names()) if entries else set()
    for name, value, place in entries:
        if name in known:
            continue
        if name in fields:
            raise InputError(f"{place} is not a setting; give it on the command line")
        if isinstance(value, dict) and not _hint(name, known):
            raise InputError(f"{place} is not a setting; only [kafka] is a table")
        raise InputError(f"{place} is not a setting{_hint(name, known)}")


def _hint(name: str, known: Iterable[str], dashes: str = "") -> str:
    import difflib

    close = difflib.get_close_matches(name.lower().replace("-", "_"), list(known), n=1, cutoff=0.7)
    return f" (did you mean {dashes}{close[0].replace('_', '-')}?)" if close else ""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = re.sub(r"ignored explicit argument .*", "takes no value", message, flags=re.S)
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
        kind = without_none(field.type)
        many = get_origin(kind) in (list, dict)
        required = field.default is field.default_factory is dataclasses.MISSING
        keywords: dict[str, Any] = {"help": field.metadata["help"].replace("%", "%%")}
        if get_origin(kind) is Literal:
            keywords["metavar"] = "|".join(map(str, get_args(kind)))
        elif kind is Path:
            keywords["metavar"] = field.name.upper() if field.metadata.get("positional") else "FILE"
        if field.default is not False and field.default not in (dataclasses.MISSING, None, ""):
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
