import csv
import io
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smsift.errors import InputError
from smsift.kernels.tokenizer import MAX_TEXT_BYTES
from smsift.training.corpus import Corpus, read_corpus
from smsift.training.labelled import files

HAM, SPAM = "Code 4821, café", "Win; now"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("labelled") / "labels.txt"

    def rows(content, encoding="utf-8"):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        corpus = read_corpus([path], encoding)
        return list(zip(corpus.texts, corpus.spam.tolist(), strict=True))

    return rows


SHAPES = {
    "tsv": f"label\ttext\nham\t{HAM}\nspam\t{SPAM}\n",
    "tsv without a header": f"ham\t{HAM}\nspam\t{SPAM}",
    "label last": f"{HAM}\tham\n{SPAM}\tspam\n",
    "csv": f'text,label\r\n"{HAM}",0\r\n{SPAM},1\r\n',
    "stray commas": f"v1,v2,,,\nham,{HAM},,\nspam,{SPAM},,,\n",
    "stray commas before the label": f"{HAM},ham\n{SPAM},spam\n",
    "semicolons and a BOM": f'\ufeffsep=;\nLabel;Text\nHAM;{HAM}\nSpam ;"{SPAM}"\n',
    "title and empty rows": f'March,,\n\nid,SMS,Class\n1,"{HAM}",no\n,,\n2,{SPAM},yes\n\n',
    "category as the label": f'Category,Message\nham,"{HAM}"\nspam,{SPAM}\n',
    "spam as a column": f'spam,text\n0.0,"{HAM}"\n1.0,{SPAM}\n',
    "spaces after commas": f'label, text\nham, "{HAM}"\nspam, {SPAM}\n',
    "joined by cat": f"label\ttext\nham\t{HAM}\nlabel\ttext\nsmishing\t{SPAM}\n",
    "old line ends": f"label|text\rnot spam|{HAM}\rfraud|{SPAM}\r",
    "json lines": f'{{"text": "{HAM}", "label": "ham"}}\n\n{{"is_spam": true, "Body": "{SPAM}"}}',
    "json array": f'[\n {{"text": "{HAM}", "label": 0}}, {{"text": "{SPAM}", "label": 1}}]',
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_usual_shape_gives_the_same_messages(read, shape):
    assert read(SHAPES[shape]) == [(HAM, False), (SPAM, True)]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "gb18030"])
def test_declared_encoding_is_used(read, encoding):
    assert read(SHAPES["tsv"].encode(encoding), encoding) == [(HAM, False), (SPAM, True)]


@pytest.mark.parametrize("last", ['"Hi" she said', 'six inches: 6"'])
def test_bare_quote_in_tsv_swallows_no_row(read, last):
    texts = ['"Keep in touch', "two", last]

    assert read("".join(f"ham\t{text}\n" for text in texts)) == [(text, False) for text in texts]


def test_message_that_looks_like_a_header_or_a_label_is_a_message(read):
    texts = ["Ok", "pick one, text, type", "spam", "[Bank] hello"]

    assert read("".join(f"ham\t{text}\n" for text in texts)) == [(text, False) for text in texts]


@settings(derandomize=True, deadline=None)
@given(
    texts=st.lists(st.text(alphabet="aé码 ,;|\t\r\n\"'\\\u2028"), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_wrote_comes_back(read, texts, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(
        [("text", "label"), *((text, "spam") for text in texts)]
    )

    assert read(file.getvalue()) == [(text, True) for text in texts]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*',;\t\n\r"{}[]:\0 1', "ham", "text", "label", "example"])))
def test_any_file_gives_messages_or_one_line_of_error(read, parts):
    try:
        assert read("".join(parts))
    except InputError as error:
        assert "labels.txt" in str(error) and "\n" not in str(error)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("label\ttext\nham\thi\n\nprivate\tham\n", "line 4: the label is unknown"),
        ('label,text\nham,"a\nb"\n,private\n', "line 4: the label is missing"),
        ("label,text\n1,hi\n-1,private\n", "line 3: the label is unknown"),
        ("hma\tprivate\nham\thi\n", "line 1: expected a header"),
        ("ham\tcode\tprivate\n", "line 1: expected a header"),
        ("ham\thi\nprivate\n", "line 2: found 1 of 2 columns"),
        ("label,text,category\nham,a, private,code\n", "line 2: found 4 columns"),
        ('label,text\nham,"private\nspam,b\n', "line 2: a quoted cell does not end"),
        ("label,text,Text\n", "line 1: two columns are named text"),
        (b"ham\thi\nham\tprivate caf\xe9\n", "line 2: the file is not utf-8; name its encoding"),
        ("ham\tprivate".encode("utf-16-le"), "--encoding"),
        (b"PK\x03\x04private", "save or unpack it as CSV"),
        ('{"text": "a", "label": 0}\n{"text": "private",\n', "line 2: expected one whole JSON"),
        ('{"txet": "private", "label": 0}', 'line 1: expected an object with "text"'),
        ('[{"text": ["private"], "label": 0}]', "item 1: the text is not a string"),
        ("", "has no labelled messages"),
        ("label,text\n", "has no labelled messages"),
        pytest.param("ham\thi\nham\t" + "private" * 20_000, "line 2: a cell is longer", id="long"),
        pytest.param("ham\t" + "码" * (MAX_TEXT_BYTES // 2), "line 1: the text is", id="wide"),
    ],
)
def test_bad_file_is_refused_by_place_and_cause_without_its_text(read, content, cause):
    with pytest.raises(InputError) as caught:
        read(content)

    message = str(caught.value)
    assert "labels.txt" in message and cause in message and "private" not in message


def test_unknown_encoding_and_missing_file_are_input_errors(read, tmp_path):
    with pytest.raises(InputError, match="names no text encoding"):
        read("ham\thi", "base64")
    with pytest.raises(InputError, match="absent.tsv: No such file"):
        read_corpus([tmp_path / "absent.tsv"])


def test_file_or_pipe_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    reading, writing = os.pipe()
    os.write(writing, b"ham\tmore than ten bytes")
    os.close(writing)

    with pytest.raises(InputError, match="split it"):
        read("ham\tmore than ten bytes")
    with pytest.raises(InputError, match="split it"):
        read_corpus([f"/dev/fd/{reading}"])
    os.close(reading)


def test_files_are_read_in_order_with_their_categories(tmp_path):
    (tmp_path / "a").write_text("label\tcategory\ttext\nham\t Code\tone\n")
    (tmp_path / "b").write_text("spam,two\n")

    corpus = read_corpus([tmp_path / "a", tmp_path / "b"])

    assert (corpus.texts, corpus.categories) == (["one", "two"], ["code", ""])


def test_corpus_is_taken_apart_and_joined_row_by_row():
    corpus = Corpus(["a", "b", "c"], np.array([False, True, False]), ["x", "y", "z"])

    joined = Corpus.join([corpus.take(corpus.spam), corpus.take([]), corpus.take([2, 0])])

    assert (joined.texts, joined.categories) == (["b", "c", "a"], ["y", "z", "x"])
    assert joined.spam.tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("name", "encoding", "ham"),
    [("SMSSpamCollection", "utf-8", 4827), ("spam.csv", "latin-1", 4825)],
)
def test_both_copies_of_uci_give_all_their_messages(corpora, name, encoding, ham):
    corpus = read_corpus([corpora / name], encoding)

    assert np.bincount(corpus.spam).tolist() == [ham, 747]
