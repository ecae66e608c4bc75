"""Texts that fill each buffer furthest, or would make a careless search quadratic."""

from dataclasses import replace

import pytest

from smsift import Model
from smsift.kernels.findings import DISGUISED
from smsift.kernels.tokenizer import MAX_TEXT_BYTES, links, template_keys, words
from smsift.training.default.weights import Weights
from smsift.training.papers import train_paper
from smsift.training.recipe import train
from smsift.training.starter.templates import written_messages

LINK_LIKE = ["a.", "a-", "a@", "a@a.", "http://", "http://a@", "a.com/", "x.Click", "xn--", "-"]
NUMBER_LIKE = ["1.", "1 ", "(1)", "a0", "$"]
WORD_LIKE = ["a", "y", "a b", "aя", "a中", "я中ก", "℀я", "\u200b", "a\u200b", "a\u0301"]
BROKEN = [b"\xff", b"\xe4\xb8", b"\x02\xe4", b"\x03", b"\xe0\x81\xa1", b"\xf4\x90\x80\x80"]
GAPPED = ["lol yeah ok haha u gonna sleep dear lor yeah lol i think verify your account at a.co/b "]
PATTERNS = [text.encode() for text in LINK_LIKE + NUMBER_LIKE + WORD_LIKE + GAPPED] + BROKEN
CODE = "Acme: 482913 is your login code. 验证码 acme.example/a"


@pytest.fixture(scope="module", params=["starter", "details", "hmm", "de"])
def model(request):
    if request.param == "starter":
        return Model.starter()
    if request.param == "details":
        weights = Weights.of(train(written_messages(2000, seed=0)))
        # Every text is familiar and gets the second look.
        second, familiar = replace(weights.second, floor=-1e9), weights.familiar | True
        return replace(weights, second=second, familiar=familiar).to_model({"threshold": 0.5})
    return train_paper(written_messages(100, seed=0), request.param, seed=0)


def test_longest_run_of_any_pattern_is_scored_and_leaves_the_next_score_alone(model):
    for pattern in PATTERNS:
        longest = (pattern * MAX_TEXT_BYTES)[:MAX_TEXT_BYTES]

        worst, after = model.scores([longest, CODE])

        assert 0 <= worst <= 1, pattern
        assert after == model.classify(CODE).score, pattern


@pytest.mark.parametrize("pattern", PATTERNS)
def test_text_cut_anywhere_is_read_without_the_remains_of_a_longer_one(pattern):
    # 256 bytes is the smallest buffer, so these cuts go up to its brim.
    shrinking = [(pattern * 256)[:size] for size in range(256, -1, -1)]

    alone = [template_keys([text])[0] for text in shrinking]

    assert template_keys(shrinking).tolist() == alone


@pytest.mark.parametrize(
    ("piece", "word"),
    [("$", "$"), ("ก", "ก"), ("\ufa6c", "\U000242ee"), ("中国", "中国"), ("m o n e y ", "money")],
)
def test_densest_text_keeps_every_word(piece, word):
    count = MAX_TEXT_BYTES // len(piece.encode())

    assert words(piece * count) == [word] * count


def test_word_that_doubles_in_size_when_folded_stays_whole():
    count = MAX_TEXT_BYTES - len("я".encode())

    assert words("a" * count + "я") == ["\N{CYRILLIC SMALL LETTER A}" * count + "я"]


def test_densest_links_are_all_found_and_explained():
    count = MAX_TEXT_BYTES // len("a.co ")
    text = "a.co " * count

    assert [(link.start, link.host) for link in links(text)] == [
        (5 * index, "a.co") for index in range(count)
    ]
    assert len(Model.starter().explain(text).words) == count


def test_word_that_starts_inside_an_expanded_character_repeats_nothing():
    assert words("℀я") == ["a", "cя"]


def test_styled_letters_before_another_alphabet_count_once_towards_a_disguise():
    _, findings = Model.starter().assess(["ａｂя", "ａｂｃя"])

    assert (findings & DISGUISED).tolist() == [0, DISGUISED]
