"""The `smsift` command: pick a subcommand, run it, and turn errors into one line."""

import importlib
import io
import os
import sys
from collections.abc import Sequence
from types import ModuleType

from smsift import settings
from smsift.errors import InputError, SmsiftError

COMMANDS = {
    "demo": "run the whole system on an embedded broker",
    "worker": "filter messages from Kafka",
    "topics": "create the topics",
    "check": "test the settings, the broker, the topics and a sample of input",
    "classify": "score one message a line",
    "explain": "show why a message gets its verdict",
    "train": "build a model from labelled files",
    "evaluate": "measure a model, or cross-validate a recipe",
    "reproduce": "print the two papers' tables beside ours",
    "review": "write recent doubtful messages to a sheet for labelling",
    "feedback": "load labels into the feedback topic",
    "retrain": "train on feedback, gate the result, and publish it",
    "models": "publish, list, activate or roll back models",
    "release": "send wrongly held messages on",
    "replay": "score dead letters again",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that cannot show a message's script must not end the command.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        code = _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
        return code
    except SmsiftError as error:
        return _report(str(error), error.exit_code)
    except BrokenPipeError:
        # The reader has what it wanted, as with `| head`; keep the exit flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        if error.filename is None:
            return _report(str(error), SmsiftError.exit_code)
        return _report(f"{error.filename}: {error.strerror}", InputError.exit_code)
    except MemoryError:
        return _report("out of memory", SmsiftError.exit_code)
    except KeyboardInterrupt:
        return 130


def _dispatch(arguments: list[str]) -> int:
    name = arguments[0] if arguments else None
    if name == "--version":
        from importlib.metadata import version

        print("smsift", version("smsift"))
        return 0
    if name in (None, "-h", "--help", "help"):
        print("usage: smsift COMMAND [--help]\n")
        print(*(f"  {command:<11}{job}" for command, job in COMMANDS.items()), sep="\n")
        return 0 if name else InputError.exit_code
    if name not in COMMANDS:
        raise InputError("the first argument must be a command; see smsift --help")
    command = _command(name)
    options = settings.resolve(command.Options, arguments[1:], f"smsift {name}", _setting_names)
    return int(command.run(options))


def _command(name: str) -> ModuleType:
    return importlib.import_module(f"smsift.commands.{name}")


def _setting_names() -> set[str]:
    return {name for each in COMMANDS for name in settings.setting_names(_command(each).Options)}


def _report(message: str, code: int) -> int:
    print("smsift:", *message.splitlines(), file=sys.stderr)
    return code
