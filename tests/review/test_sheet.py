import csv
import io
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smsift.errors import InputError
from smsift.review.ranking import Template, Verdicts, rank
from smsift.review.sheet import Row, render_sheet
from smsift.training.corpus import read_corpus
from smsift.training.labelled.formulas import guard, unguard

FORMULAS = ['=HYPERLINK("a")', "+A", "-A", "@SUM(A:A)", " =A", "＝A", '"=A', "\u200b=A", "TRUE"]
NOTHING = np.empty(0, np.uint64)


def cells(texts, senders=()):
    rows = [Row(Template(0, 1, 0, 0.5), text, Counter(senders)) for text in texts]
    return list(csv.reader(io.StringIO(render_sheet(rows).decode("utf-8-sig"))))


def verdicts(*groups):
    """Each group is (key, copies, score, held)."""
    keys, copies, scores, held = zip(*groups, strict=True)
    columns = np.array(keys, np.uint64), np.array(scores, np.float32), np.array(held)
    return Verdicts(*(np.repeat(column, copies) for column in columns))


def test_neither_text_nor_sender_starts_a_formula():
    _, *rows = cells(FORMULAS, senders=["=A;=B\t=C\n=D"])

    assert {row[0][0] for row in rows} == {"'"}
    assert rows[0][2] == "'=A =B =C =D"


def test_ordinary_text_is_written_as_it_is():
    texts = ['Hello, "you"; = fine', "【银行】您好", "(Acme) hello"]

    assert [row[0] for row in cells(texts)[1:]] == texts


@settings(derandomize=True)
@given(st.text(alphabet="'=+-@ a1\"_"))
def test_guard_is_undone_exactly(text):
    assert unguard(guard(text)) == text


def test_busiest_senders_are_named_and_the_rest_counted():
    assert cells(["a"], senders="ABBCCCDDDDE")[1][2] == "D / C / B / 2 more"


@pytest.mark.parametrize(
    ("separator", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")]
)
def test_sheet_saved_by_a_spreadsheet_gives_its_labelled_rows(tmp_path, separator, encoding):
    texts = [*FORMULAS, '\'Tis; "the", season', "left blank"]
    header, *rows = cells(texts)
    for row in rows[:-1]:
        row[3:] = ["0,5", "0", "Spam ", "a note"]
    with open(tmp_path / "review.csv", "w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([[*header, ""], *rows, [""] * 7])

    corpus = read_corpus([tmp_path / "review.csv"], encoding.removesuffix("-sig"))

    assert corpus.texts == texts[:-1] and corpus.spam.all()


def test_mistyped_label_is_an_error_and_never_skipped(tmp_path):
    (tmp_path / "review.csv").write_text("example,count,label\na,1,\nb,1,spma\n")

    with pytest.raises(InputError, match="line 3: the label is unknown"):
        read_corpus([tmp_path / "review.csv"])


def test_doubt_and_volume_both_raise_a_template():
    traffic = verdicts((1, 10, 0.0, False), (2, 10, 0.4, False), (3, 10_000, 0.0, False))

    assert [each.key for each in rank(traffic, 6, NOTHING).chosen] == [3, 2, 1]


def test_second_half_of_the_sheet_samples_ordinary_traffic_by_volume():
    keys = np.random.default_rng(0).integers(2**64, size=1100, dtype=np.uint64)
    doubtful = [(key, 10, 0.8, False) for key in keys[:100]]
    ordinary = [(key, 1 + 8 * (n % 2), 0.0, False) for n, key in enumerate(keys[100:])]

    chosen = rank(verdicts(*doubtful, *ordinary), 100, NOTHING).chosen

    assert len({each.key for each in chosen}) == 100
    assert all(each.score > 0.5 for each in chosen[:50])
    sampled = Counter(each.messages for each in chosen[50:])
    assert sampled[9] > 30 and sampled[1] < 12


def test_held_template_comes_before_one_delivered_with_the_same_doubt():
    traffic = verdicts((1, 10, 0.25, False), (2, 10, 0.75, True))

    assert rank(traffic, 1, NOTHING).chosen == [Template(key=2, messages=10, held=10, score=0.75)]
