import json
import os
import re
from html.parser import HTMLParser

import numpy as np
import pytest

from smsift import Model, cli
from smsift.kernels.tokenizer import template_keys
from smsift.training.corpus import Corpus
from smsift.training.evaluation import trials
from smsift.training.evaluation.page import render_page
from smsift.training.evaluation.rates import rate, roc_auc
from smsift.training.evaluation.summary import summarise
from smsift.training.evaluation.text import render_text
from smsift.training.recipe import Recipe
from smsift.training.starter.templates import written_messages

HAM = "Acme: 482913 is your login code. Do not share it."
SPAM = "You won $900! prize.example/?code=482913"


def trial_of(*rows):
    """Each row is (text, is spam, category, score). The threshold is one half."""
    texts, spam, categories, scores = map(list, zip(*rows, strict=True))
    return trials.Trial(
        subject="Test",
        corpus=Corpus(texts, np.array(spam), categories),
        keys=template_keys(texts),
        scores=np.array(scores),
        held=np.array(scores) >= 0.5,
        thresholds=[0.5],
    )


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    corpus = written_messages(600, seed=1)
    path = tmp_path_factory.mktemp("labelled") / "labels.jsonl"
    rows = zip(corpus.texts, corpus.spam.tolist(), strict=True)
    path.write_text("\n".join(json.dumps({"text": text, "label": spam}) for text, spam in rows))
    return str(path)


def test_interval_matches_the_worked_example_of_wilsons_method():
    result = rate(np.arange(263) < 81, np.arange(263, dtype=np.uint64))

    assert (result.low, result.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_copies_of_a_template_do_not_narrow_the_interval():
    keys = np.arange(10, dtype=np.uint64)

    once, often = rate(keys < 2, keys), rate(keys.repeat(500) < 2, keys.repeat(500))

    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_auc_counts_a_tie_as_half():
    assert roc_auc(np.array([0.1, 0.5, 0.5, 0.9]), np.array([0, 0, 1, 1], bool)) == 3.5 / 4


def test_figures_are_given_overall_and_for_each_category():
    trial = trial_of(
        ("a", False, "code", 0.1),
        ("b", False, "notice", 0.2),
        ("c", False, "notice", 0.6),
        ("d", True, "fraud", 0.9),
        ("e", True, "fraud", 0.3),
    )

    figures = summarise(trial).as_json()

    assert [figures[name] for name in ("accuracy", "recall", "precision")] == [0.6, 0.5, 0.5]
    assert figures["false_positive_rate"] == 1 / 3 and "mistakes" not in figures
    rates = {each["category"]: each["rate"] for each in figures["categories"]}
    assert rates == {"code": 0, "notice": 0.5, "fraud": 0.5}


def test_worst_mistakes_come_first_and_each_template_once():
    trial = trial_of(
        ("mild", False, "", 0.6),
        ("code 11", False, "", 0.8),
        ("code 22", False, "", 0.9),
        ("bad", False, "", 0.7),
        ("near", True, "", 0.4),
        ("far", True, "", 0.1),
    )

    worst = [(each.text, each.copies) for each in summarise(trial, mistakes=2).mistakes]

    assert worst == [("code 22", 2), ("bad", 1), ("far", 1), ("near", 1)]


def test_message_stays_text_on_the_page_and_in_the_terminal():
    text = '<img src="x"> $plots \x1b[2J\nend'
    summary = summarise(trial_of((text, False, "<b>", 0.9), ("b", True, "", 1.0)), mistakes=1)
    tags, words = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.handle_data = words.append

    parser.feed(render_page(summary, ["<i>.tsv"]))

    assert text in words and tags.count("svg") == 2
    assert not {"img", "b", "i", "script", "link"} & set(tags)
    assert "\\x1b[2J\\nend" in render_text(summary)


def test_each_message_is_judged_by_a_model_that_never_saw_its_template(monkeypatch):
    class Memoriser:
        threshold = 0.5
        header = {"validation": {"best_accuracy_threshold": 0.1}}

        def __init__(self, corpus, recipe, progress):
            self.seen = template_keys(corpus.texts)

        def scores(self, texts):
            return np.where(np.isin(template_keys(texts), self.seen), 1.0, 0.25)

    monkeypatch.setattr(trials, "train", Memoriser)

    trial = trials.cross_validate(written_messages(600, seed=1), Recipe(), folds=3)

    assert (trial.scores == 0.25).all()
    assert not trial.held.any() and trial.held_at_best.all()


def test_file_of_ham_alone_is_evaluated_and_its_text_is_not_shown(tmp_path, capsys):
    (tmp_path / "a.tsv").write_text(f"ham\t{HAM}\nham\t{SPAM}\n")
    page = tmp_path / "report.html"

    assert cli.main(["evaluate", str(tmp_path / "a.tsv"), "--json", "--html", str(page)]) == 0

    output = capsys.readouterr().out
    figures = json.loads(output)
    assert (figures["false_positive_rate"], figures["recall"]) == (0.5, None)
    assert "prize" not in output + page.read_text() and "nan" not in page.read_text()


def test_trained_model_is_repeatable_and_evaluate_takes_it(labelled, tmp_path, capsys):
    first, second = tmp_path / "first", tmp_path / "second"
    for path in (first, second):
        assert cli.main(["train", labelled, "-o", str(path), "--seed", "3"]) == 0
    assert re.search("warning: .*ham", capsys.readouterr().err)

    assert cli.main(["evaluate", labelled, "--model", str(first), "--json"]) == 0

    figures = json.loads(capsys.readouterr().out)
    assert first.read_bytes() == second.read_bytes()
    assert figures["model"] == Model.load(first).id and figures["roc_auc"] > 0.95


def test_model_never_replaces_a_pipe_or_a_device(labelled, tmp_path):
    os.mkfifo(tmp_path / "pipe")

    assert cli.main(["train", labelled, "-o", str(tmp_path / "pipe")]) == 2
    assert (tmp_path / "pipe").is_fifo()


def test_cross_validation_reports_both_accuracies(labelled, capsys):
    assert cli.main(["evaluate", labelled, "--folds", "2", "--json"]) == 0

    figures = json.loads(capsys.readouterr().out)
    assert len(figures["thresholds"]) == 2
    assert min(figures["accuracy"], figures["accuracy_at_best_threshold"]) > 0.5


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train absent.tsv -o missing/model", "cannot write missing/model"),
        ("train absent.tsv -o .", "it is a folder"),
        ("train a.tsv -o ./a.tsv", "one of the inputs"),
        ("train a.tsv -o model --max-fpr 1", "between 0 and 1"),
        ("train a.tsv -o model --seed -1", "--seed"),
        ("train a.tsv -o model", "spam"),
        ("evaluate a.tsv --html a.tsv", "one of the inputs"),
        ("evaluate a.tsv --folds 1", "--folds must be"),
        ("evaluate a.tsv --folds 2", "too few"),
        ("evaluate a.tsv --folds 2 --model m", "trains its own models"),
        ("evaluate a.tsv --method hmm", "need --folds"),
        ("evaluate a.tsv --model a.tsv", "a.tsv"),
    ],
)
def test_wrong_request_is_refused_with_its_cause(command, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.tsv").write_text("ham\thello\n")

    assert cli.main(command.split()) == 2

    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["ham\thello\n"]
