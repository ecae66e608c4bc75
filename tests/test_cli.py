import dataclasses
import importlib
import os
import pkgutil
import subprocess
import sys

import pytest

from smsift import cli, commands
from smsift.errors import SmsiftError

PROGRAM = [sys.executable, "-m", "smsift"]


def options_of(command):
    return importlib.import_module(f"smsift.commands.{command}").Options


def test_help_lists_every_command(capsys):
    assert cli.main(["--help"]) == 0

    listed = {line.split()[0] for line in capsys.readouterr().out.splitlines() if line[:1] == " "}
    modules = pkgutil.iter_modules(commands.__path__)
    assert listed == {module.name for module in modules if not module.name.startswith("_")}


@pytest.mark.parametrize("command", cli.COMMANDS)
def test_each_command_explains_itself(command, capsys):
    with pytest.raises(SystemExit) as stop:
        cli.main([command, "--help"])

    assert stop.value.code == 0
    assert f"usage: smsift {command}" in capsys.readouterr().out


def test_setting_has_one_type_in_every_command():
    types = {}
    for command in cli.COMMANDS:
        for field in dataclasses.fields(options_of(command)):
            if field.metadata.get("shared"):
                assert types.setdefault(field.name, field.type) == field.type, field.name


def test_listing_the_settings_loads_nothing_heavy():
    script = (
        "import sys; from smsift import cli; cli._setting_names();"
        "print({'numpy', 'confluent_kafka', 'rich', 'smsift.training'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize("arguments", [[], ["482913"], ["train"], ["train", "--482913"]])
def test_wrong_usage_exits_2_without_repeating_it(arguments, capsys):
    assert cli.main(arguments) == 2
    assert "482913" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("error", "code", "line"),
    [
        (SmsiftError("it\nfailed"), 1, "smsift: it failed\n"),
        (FileNotFoundError(2, "No such file", "a.tsv"), 2, "smsift: a.tsv: No such file\n"),
        (OSError(28, "No space left"), 1, "smsift: [Errno 28] No space left\n"),
        (MemoryError(), 1, "smsift: out of memory\n"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_failure_becomes_one_line_and_an_exit_code(error, code, line, monkeypatch, capsys):
    def fail(options):
        raise error

    monkeypatch.setattr("smsift.commands.evaluate.run", fail)

    assert cli.main(["evaluate", "a.tsv"]) == code
    assert capsys.readouterr().err == line


def test_reader_that_has_gone_causes_no_traceback():
    reading, writing = os.pipe()
    os.close(reading)

    result = subprocess.run([*PROGRAM, "--help"], stdout=writing, stderr=subprocess.PIPE)

    os.close(writing)
    assert (result.returncode, result.stderr) == (0, b"")


def test_terminal_without_a_messages_script_still_gets_the_report(tmp_path):
    path = tmp_path / "a.tsv"
    path.write_text("label\tcategory\ttext\nham\tкод\tВаш код 4821\n", encoding="utf-8")

    output = subprocess.check_output(
        [*PROGRAM, "evaluate", path], env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )

    assert b"\\u043a" in output
