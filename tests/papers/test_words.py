import re

import jieba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem import PorterStemmer

from smsift.kernels.bundled import read_table
from smsift.kernels.paper_words import positions, read_words, spell_words

HAN = "\u4e00-\u9fd5"
STOP_WORDS = set(re.sub("#.*", "", read_table("stop-words.txt").decode()).split())
NLTK = PorterStemmer()

seeded = settings(derandomize=True, deadline=None, max_examples=300)
either_paper = pytest.mark.parametrize("stems", [False, True])


def reference_words(text, stems):
    words = []
    for piece in re.split(f"([{HAN}]+)", text):
        if re.match(f"[{HAN}]", piece):
            words += jieba.lcut(piece)
        elif stems:
            bare = re.sub(r"[^\w\s]|_", "", piece).lower().split()
            words += [NLTK.stem(word) for word in bare if word not in STOP_WORDS]
        else:
            words += [w for w in re.findall(r"[^\W_]+", piece) if w.lower() not in STOP_WORDS]
    return words


def test_hmm_words_keep_their_case_and_a_link_falls_apart():
    words = spell_words("The WINNERS are at prize.example/x1, 恭喜您中奖了", stems=False)

    assert words == ["WINNERS", "prize", "example", "x1", "恭喜", "您", "中奖", "了"]


def test_centroid_words_lose_case_punctuation_and_endings():
    assert spell_words("The WINNERS aren't claim-ing中奖", stems=True) == [
        "winner",
        "arent",
        "claim",
        "中奖",
    ]


@either_paper
@seeded
@given(text=st.text("aAiIsSnoÉéж12 \n\u00a0.'_，😀我们中奖"))
def test_any_text_gives_the_words_of_re_jieba_and_nltk(stems, text):
    assert spell_words(text, stems) == reference_words(text, stems)


@either_paper
@pytest.mark.parametrize("name", ["SMSSpamCollection", "chinese.tsv"])
def test_real_messages_give_the_words_of_re_jieba_and_nltk(corpora, name, stems):
    lines = (corpora / name).read_text(encoding="utf-8").splitlines()[::10]

    assert [
        line for line in lines if spell_words(line, stems) != reference_words(line, stems)
    ] == []


@either_paper
@seeded
@given(texts=st.lists(st.binary() | st.text().map(str.encode)))
def test_arbitrary_bytes_read_the_same_in_a_batch_as_alone(stems, texts):
    batch = read_words(texts, stems)

    for index, text in enumerate(texts):
        hashes = batch.hashes[batch.starts[index] : batch.starts[index + 1]].tolist()
        words = spell_words(text, stems)
        assert hashes == read_words([text], stems).hashes.tolist()
        assert len(set(zip(words, hashes, strict=True))) == len(set(words)) == len(set(hashes))


@pytest.mark.parametrize(("unit", "words"), [("x ", 1), ("x中", 2), ("y", 0)])
def test_the_densest_and_the_longest_words_fit(unit, words):
    assert len(read_words([unit * 30_000], stems=True).hashes) == max(words * 30_000, 1)


def test_a_number_is_two_digits_in_a_row_and_length_counts_characters():
    words = read_words(["c u 2 nite at 8", "room 12", "中文", ""], stems=True)

    assert words.numbers.tolist() == [False, True, False, False]
    assert words.lengths.tolist() == [15, 7, 2, 0]


@seeded
@given(st.sets(st.integers(0, 40)))
def test_a_hash_is_found_where_it_stands_or_not_at_all(present):
    keys = sorted(present)

    found = positions(np.array(keys, np.uint64), np.arange(42, dtype=np.uint64))

    assert found.tolist() == [keys.index(key) if key in present else -1 for key in range(42)]
