"""`smsift classify` and `smsift explain`."""

import io
import json
import subprocess
import sys
import tracemalloc

import pytest
from support.records import EXAMPLES, HAM_TEXT, SPAM_TEXT, header

from smsift import Model
from smsift.cli import main
from smsift.kernels.tokenizer import MAX_TEXT_BYTES
from smsift.worker.lines import line_batches

POLICY = EXAMPLES / "policy.toml"
HAM, SPAM = HAM_TEXT.encode(), SPAM_TEXT.encode()


@pytest.fixture
def smsift(capfd):
    def run(*arguments):
        code = main(list(map(str, arguments)))
        return code, *capfd.readouterr()

    return run


@pytest.fixture
def classify(smsift, tmp_path):
    def run(content, *arguments):
        (tmp_path / "lines.txt").write_bytes(content)
        code, output, error = smsift("classify", "--json", tmp_path / "lines.txt", *arguments)
        return code, [json.loads(line) for line in output.splitlines()], error

    return run


def verdicts(rows):
    return [row["verdict"] for row in rows]


def test_each_line_of_many_blocks_gets_the_librarys_score_in_order(classify):
    texts = [f"{(HAM_TEXT, SPAM_TEXT, '验证码', '')[n % 4]} {n * 7919}" for n in range(20_000)]

    code, rows, _ = classify("\n".join(texts).encode())

    assert code == 0
    assert [row["score"] for row in rows] == pytest.approx(Model.starter().scores(texts), abs=1e-4)


@pytest.mark.parametrize(
    "content",
    [b"%b\n\n%b\n", b"%b\n\n%b", b"%b\r\n\r\n%b\r\n", b"\xef\xbb\xbf%b\n\n%b\n"],
)
def test_line_ends_and_a_byte_order_mark_change_nothing(classify, content):
    code, rows, _ = classify(content % (HAM, SPAM))

    assert (code, verdicts(rows)) == (0, ["ham", "ham", "spam"])
    assert rows == classify(b"%b\n\n%b\n" % (HAM, SPAM))[1]


def test_only_a_line_feed_ends_a_message(classify):
    assert len(classify("a\rb\x0bc\x0cd\x85e\u2028f\n".encode())[1]) == 1


def test_empty_input_gives_empty_output(classify):
    assert classify(b"") == (0, [], "")


def test_unreadable_lines_keep_their_places_and_fail_the_command(classify):
    lines = [HAM, b"caf\xe9 482913", b"a" * (5 * MAX_TEXT_BYTES), b"a" * MAX_TEXT_BYTES, SPAM]

    code, rows, error = classify(b"\n".join(lines))

    assert [row.get("cause") for row in rows] == [None, "invalid_utf8", "text_too_long", None, None]
    assert (code, rows[-1]["verdict"]) == (2, "spam")
    assert error.endswith("line 2: the text is not UTF-8 (2 of 5 lines are marked dead)\n")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [("a\nb\n".encode("utf-16"), "is UTF-16"), (b"a\rb\r", "carriage returns")],
)
def test_file_that_would_be_misread_is_refused(classify, content, complaint):
    code, rows, error = classify(content)

    assert (code, rows) == (2, [])
    assert complaint in error


def test_endless_line_is_read_in_flat_memory():
    stream = io.BytesIO(b"a" * 20_000_000 + b"\nhello\n")
    tracemalloc.start()

    batches = list(line_batches(stream, "input", None, None))

    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * MAX_TEXT_BYTES
    assert [text for batch in batches for text in batch.texts] == [b"hello"]


def test_pipe_gets_each_answer_before_it_sends_the_next_line():
    command = [sys.executable, "-m", "smsift", "classify"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as run:
        for text, verdict in [(HAM, b"ham\t0."), (SPAM, b"spam\t")]:
            run.stdin.write(text + b"\n")
            assert run.stdout.readline().startswith(verdict)
    assert run.returncode == 0


def test_classify_loads_neither_kafka_nor_training():
    script = "import sys; from smsift.cli import main; main(['classify']); print(*sys.modules)"

    output = subprocess.check_output([sys.executable, "-c", script], input=b"hello\n").split()

    heavy = {b"confluent_kafka", b"structlog", b"rich", b"smsift.training", b"tomllib"}
    assert b"smsift.worker.decisions" in output
    assert not heavy & set(output)


def test_model_option_names_the_model(smsift, tmp_path):
    starter = Model.starter()
    lax = Model.build(starter.header | {"threshold": 0.25}, starter.arrays)
    lax.save(tmp_path / "lax.smsift")

    report = json.loads(smsift("explain", "--json", "--model", tmp_path / "lax.smsift", "hi")[1])

    assert (report["model"], report["threshold"]) == (lax.id, 0.25)


@pytest.mark.parametrize(
    ("text", "sender", "tenant", "verdict"),
    [
        ("Get a cheap l0an", "Acme", "shop", "spam"),
        (HAM_TEXT, "PrizeDesk", "shop", "spam"),
        (SPAM_TEXT, "ExampleBank", "bank", "ham"),
        (SPAM_TEXT, "ExampleBank", "shop", "spam"),
        (SPAM_TEXT, "Acme", "newcomer", "spam"),
    ],
)
def test_commands_apply_the_workers_policy(smsift, classify, text, sender, tenant, verdict):
    arguments = ["--policy", POLICY, "--sender", sender, "--tenant", tenant]
    fields = {"policy": POLICY, "sender_field": ["from"], "tenant_field": ["t"]}
    ruled = header({"text": text, "from": sender, "t": tenant}, Model.starter(), **fields)

    [row] = classify(text.encode(), *arguments)[1]
    report = json.loads(smsift("explain", "--json", text, *arguments)[1])

    assert ruled["verdict"] == verdict
    assert row | {"model": ruled["model"]} == ruled
    assert {name: report[name] for name in ruled} == ruled


def test_explain_shows_each_words_state_and_weight_and_each_link(smsift):
    words = Model.starter().explain(SPAM_TEXT).words

    code, output, _ = smsift("explain", SPAM_TEXT)

    assert code == 0
    assert output.startswith("verdict  spam (")
    assert "link     prize.example" in output
    rows = [line.split(maxsplit=2) for line in output.splitlines()[-len(words) :]]
    assert rows == [[f"{weight:+.2f}", str(state), word] for word, state, weight in words]


def test_explain_names_the_rule_that_overrode_the_score(smsift):
    output = smsift("explain", "--policy", POLICY, "Hi\ncheap\nl0an")[1]

    assert "spam, by policy rule loan-offers" in output


def test_explain_prints_no_control_characters(smsift):
    output = smsift("explain", "a\x1b[2Jb https://a\u202e.example/\x1b[2J")[1]

    assert all(line.isprintable() for line in output.splitlines())


@pytest.mark.parametrize("text", ["caf\udce9", "a" * (MAX_TEXT_BYTES + 1)], ids=["bytes", "long"])
def test_explain_refuses_unreadable_text_in_one_line(smsift, text):
    code, output, error = smsift("explain", text)

    assert (code, output, error.count("\n")) == (2, "", 1)
