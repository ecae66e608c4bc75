import json
import math

from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.records import HAM_TEXT, SPAM_TEXT, StatedScores, header, message, rulings

from smsift import Model
from smsift.worker.decisions import shown_score
from smsift.worker.judge import HAM, SPAM
from smsift.worker.record_settings import JudgeSettings


def test_ham_header_has_verdict_score_and_model():
    ruled = rulings(JudgeSettings(), [message({"text": "p=0.01234"})])

    assert ruled.headers == [b'{"verdict":"ham","score":0.0123,"model":"0123456789abcdef"}']


def test_header_agrees_with_the_library():
    model = Model.starter()
    verdict = model.classify(SPAM_TEXT)

    found = header({"text": SPAM_TEXT}, model)

    assert (found["verdict"], found["model"]) == ("spam", model.id)
    assert found["reasons"] == list(verdict.reasons)
    assert abs(found["score"] - verdict.score) <= 1e-4


def test_empty_text_and_a_login_code_are_ham():
    model = Model.starter()

    assert header({"text": ""}, model)["verdict"] == "ham"
    assert header({"text": HAM_TEXT}, model)["verdict"] == "ham"
    assert header(b"", model, value_format="plain")["verdict"] == "ham"


def test_record_with_several_texts_gets_the_worst_score():
    found = header({"parts": ["p=0.2", "p=0.97", "p=0.91"]}, text_field=["parts[]"])

    assert (found["verdict"], found["score"]) == ("spam", 0.97)


def test_send_without_text_is_ham_marked_unscored():
    ruled = rulings(JudgeSettings(textless_when=["media"]), [message({"media": "a.png"})])

    assert list(ruled.routes) == [HAM]
    assert math.isnan(ruled.scores[0])
    assert json.loads(ruled.headers[0]) == {
        "verdict": "ham",
        "score": None,
        "model": StatedScores.id,
        "unscored": True,
    }


def test_score_at_the_threshold_is_spam():
    records = [message({"text": "p=0.9"}), message({"text": "p=0.899999"})]

    ruled = rulings(JudgeSettings(), records)

    assert list(ruled.routes) == [SPAM, HAM]
    assert [json.loads(each)["score"] for each in ruled.headers] == [0.9, 0.8999]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.floats(0, 1, exclude_min=True), st.floats(-2e-4, 2e-4))
@example(1.0, -1e-9)
@example(1e-9, 0.0)
@example(0.93214, 0.0)
def test_shown_score_never_contradicts_the_verdict(threshold, distance):
    score = min(max(threshold + distance, 0.0), 1.0)

    shown = float(shown_score(score, threshold))

    assert (shown >= threshold) == (score >= threshold)
    assert abs(shown - score) < 1.0001e-4


def test_empty_batch_has_no_rulings():
    ruled = rulings(JudgeSettings(), [], Model.starter())

    assert (ruled.routes, ruled.headers, ruled.tally) == (b"", [], {})


def test_shadow_mode_delivers_everything_with_the_verdict_it_would_have_got():
    records = [message({"text": "p=0.1"}), message({"text": "p=0.95"}), message(b"{")]
    enforced = rulings(JudgeSettings(), records)

    shadowed = rulings(JudgeSettings(shadow=True), records)

    assert list(shadowed.routes) == [HAM, HAM, HAM]
    assert [json.loads(each) for each in shadowed.headers] == [
        json.loads(each) | {"shadow": True} for each in enforced.headers
    ]
    assert shadowed.tally == {("ham", True): 1, ("spam", True): 1, ("dead", True): 1}
    assert shadowed.causes == {2: "invalid_json"}
