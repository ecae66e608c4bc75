import pytest

from smsift.cli import main


def write(path, corpus):
    rows = zip(corpus.spam, corpus.texts, strict=True)
    lines = [f"{'spam' if spam else 'ham'}\t{text}\n" for spam, text in rows]
    path.write_text("".join(lines), encoding="utf-8")
    return str(path)


def test_every_target_is_reached_on_the_uci_collection(corpora, capsys):
    code = main(["reproduce", str(corpora / "SMSSpamCollection"), "--runs", "1"])

    printed = capsys.readouterr().out
    assert code == 0
    assert printed.count("reached") == 7
    assert "not the UCI collection" not in printed


def test_labels_that_mean_nothing_miss_every_target(toy_corpus, tmp_path, capsys):
    scrambled = toy_corpus.take(range(300))
    scrambled.spam.sort()

    main(["reproduce", write(tmp_path / "labelled.tsv", scrambled), "--runs", "2"])

    printed = capsys.readouterr().out
    assert printed.count("missed") == 7
    assert "not the UCI collection" in printed


@pytest.mark.parametrize(
    ("size", "flags", "cause"),
    [(12, [], "10 ham"), (300, ["--runs", "0"], "--runs"), (300, ["--seed=-1"], "--seed")],
)
def test_a_mistake_gets_one_line(toy_corpus, tmp_path, capsys, size, flags, cause):
    path = write(tmp_path / "labelled.tsv", toy_corpus.take(range(size)))

    assert main(["reproduce", path, *flags]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
