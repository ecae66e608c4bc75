from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import Literal

import pytest

from smsift.errors import InputError
from smsift.setting_sources import MAX_FILE_BYTES
from smsift.settings import argument, flag, resolve, setting, setting_names

SECRET = "hunter2-482913"


@dataclass(frozen=True, kw_only=True)
class Options:
    """A command."""

    words: list[str] = argument("words", default=[])
    group: str = setting("smsift", "a name")
    batch_size: int = setting(100, "a count")
    max_fpr: float = setting(0.001, "0.1% by default")
    shadow: bool = setting(False, "a switch")
    delivery: Literal["exactly-once", "at-least-once"] = setting("exactly-once", "a choice")
    model: Path | None = setting(None, "a file")
    text_field: list[str] = setting(["text"], "a list")
    kafka: dict[str, str] = setting({}, "a table")
    dry_run: bool = flag(False, "for one run")


def parse(*arguments, options=Options):
    return resolve(options, arguments, "smsift try", lambda: {*setting_names(Options), "other"})


def refusal(*arguments):
    with pytest.raises(InputError) as caught:
        parse(*arguments)
    return str(caught.value)


@pytest.fixture
def config(tmp_path):
    def write(content):
        path = tmp_path / "smsift.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return f"--config={path}"

    return write


def test_nothing_given_leaves_the_defaults():
    assert parse() == Options()


def test_flag_beats_variable_and_variable_beats_file(config, monkeypatch):
    file = config('group = "file"\nbatch-size = 1\nmax-fpr = 0.1')
    monkeypatch.setenv("SMSIFT_GROUP", "variable")
    monkeypatch.setenv("SMSIFT_BATCH_SIZE", "2")

    options = parse(file, "--group", "flag")

    assert (options.group, options.batch_size, options.max_fpr) == ("flag", 2, 0.1)


def test_variable_names_the_file_unless_the_flag_is_empty(config, monkeypatch):
    monkeypatch.setenv("SMSIFT_CONFIG", config('group = "file"').removeprefix("--config="))

    assert (parse().group, parse("--config=").group) == ("file", "smsift")


def test_flag_undoes_a_switch_and_an_optional_setting_of_the_file(config):
    options = parse(config('shadow = true\nmodel = "a.smsift"'), "--no-shadow", "--model=")

    assert (options.shadow, options.model) == (False, None)


def test_kafka_properties_merge_key_by_key(config, monkeypatch):
    file = config('[kafka]\nsasl.password = "file"\n"linger.ms" = 5\nlog.queue = true\nacks = 1')
    monkeypatch.setenv("SMSIFT_KAFKA_SASL_PASSWORD", "a=b, c")

    assert parse(file, "--kafka", "acks=all").kafka == {
        "sasl.password": "a=b, c",
        "linger.ms": "5",
        "log.queue": "true",
        "acks": "all",
    }


def test_list_is_replaced_and_never_merged(config, monkeypatch):
    file = config('text-field = ["a", "b"]')
    assert parse(file).text_field == ["a", "b"]
    monkeypatch.setenv("SMSIFT_TEXT_FIELD", "c, d")
    assert parse(file).text_field == ["c", "d"]
    assert parse(file, "--text-field", "e", "--text-field", "f,g").text_field == ["e", "f,g"]


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("shadow", "True", True),
        ("shadow", "yes", True),
        ("shadow", "0", False),
        ("max_fpr", ".5", 0.5),
        ("max_fpr", "1e-3", 0.001),
        ("batch_size", " 7\n", 7),
        ("delivery", "At-Least-Once", "at-least-once"),
        ("model", "", None),
        ("group", "null", "null"),
    ],
)
def test_variable_is_read_as_people_type_it(monkeypatch, name, typed, meant):
    monkeypatch.setenv(f"SMSIFT_{name.upper()}", typed)

    assert getattr(parse(), name) == meant


def test_file_saved_on_windows_is_read(config):
    assert parse(config("\ufeffBatch_Size = 3\r\n\r\n")).batch_size == 3


def test_another_commands_setting_is_allowed_in_the_shared_file(config):
    assert parse(config("other = 1")) == Options()


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("SMSIFT_PORT", "tcp://192.0.2.1:9464"),
        ("SMSIFT_KAFKA_PORT", "tcp://192.0.2.1:9092"),
        ("SMSIFT_METRICS_PORT", "tcp://192.0.2.1:9464"),
        ("SMSIFT_WORKER_SERVICE_HOST", "192.0.2.1"),
        ("SMSIFT_WORKER_SERVICE_PORT_METRICS", "9464"),
        ("SMSIFT_WORKER_PORT_9464_TCP_ADDR", "192.0.2.1"),
    ],
)
def test_variables_that_kubernetes_injects_are_no_settings(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)

    assert parse() == Options()


def test_unknown_setting_is_refused_with_the_nearest_name(config, monkeypatch):
    assert "gruop is not a setting (did you mean group?)" in refusal(config("gruop = 1"))
    assert "unknown option --shadwo (did you mean --shadow?)" in refusal("--shadwo")
    monkeypatch.setenv("SMSIFT_BATCHSIZE", "1")
    assert "SMSIFT_BATCHSIZE is not a setting (did you mean batch-size?)" in refusal()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("dry-run = true", "give it on the command line"),
        ('[worker]\ngroup = "a"', "only [kafka] is a table"),
        ("batch-size = 1\nbatch_size = 2", "set twice"),
        ("batch-size = 1.5", "batch-size must be a whole number"),
        ("batch-size = true", "batch-size must be a whole number"),
        ("max-fpr = nan", "max-fpr must be a number"),
        ("group = 7", "group must be text"),
        ("model = 7", "model must be a path"),
        ("\ngroup = a", "line 2"),
        (b'\ngroup = "caf\xe9"', "line 2: not UTF-8"),
        pytest.param("a = " + "[" * 5000, "too deeply nested", id="deep"),
        pytest.param("#" * (MAX_FILE_BYTES + 1), "larger than", id="large"),
    ],
)
def test_bad_file_is_refused_by_name_and_cause(config, content, cause):
    message = refusal(config(content))

    assert "smsift.toml" in message and cause in message


@pytest.mark.parametrize(
    "arguments",
    [
        ["--kafak", f"sasl.password={SECRET}"],
        [f"--kafak=sasl.password={SECRET}"],
        ["--kafka", SECRET],
        [f"--{SECRET}"],
        [f"-p{SECRET}"],
        [f"--shadow={SECRET}"],
        ["--batch-size", SECRET],
        ["--delivery", SECRET],
    ],
)
def test_wrong_flag_never_repeats_its_value(arguments):
    assert SECRET not in refusal(*arguments)


def test_wrong_file_or_variable_never_repeats_its_value(config, monkeypatch):
    for content in (f"[kafka]\nsasl.password = {SECRET}", f'password = "{SECRET}"'):
        assert SECRET not in refusal(config(content))
    monkeypatch.setenv("SMSIFT_PASSWORD", SECRET)
    assert SECRET not in refusal()


def test_printed_options_hide_kafka_properties():
    assert SECRET not in repr(parse("--kafka", f"sasl.password={SECRET}"))


def test_arguments_mix_with_flags_and_are_literal_after_two_dashes():
    options = parse("a,b", "--shadow", "-", "--", "--dry-run", "-50%")

    assert (options.words, options.dry_run) == (["a,b", "-", "--dry-run", "-50%"], False)
    assert parse("--", "-x").words == ["-x"]


def test_missing_required_flag_is_named():
    @dataclass
    class Writing:
        output: Path = flag(MISSING, "where", short="-o")

    with pytest.raises(InputError, match="required: -o/--output"):
        parse(options=Writing)
