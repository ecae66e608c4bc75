import random
import re

import jieba
import pytest

from smsift.kernels.segmenter import cut

HAN = re.compile("[\u4e00-\u9fd5]+")


@pytest.fixture(scope="module")
def words():
    jieba.initialize()
    return [word for word, count in jieba.dt.FREQ.items() if count and HAN.fullmatch(word)]


def disagreements(texts):
    return [text for text in texts if cut(text) != jieba.lcut(text)]


def test_a_name_outside_the_dictionary_stays_one_word():
    assert cut("他来到了网易杭研大厦") == ["他", "来到", "了", "网易", "杭研", "大厦"]


def test_strings_of_dictionary_words_are_cut_as_jieba_cuts_them(words):
    chance = random.Random(0)
    texts = ["".join(chance.choices(words, k=chance.randint(1, 8))) for _ in range(5000)]

    assert disagreements(texts) == []


def test_every_character_is_cut_as_jieba_cuts_it_among_strangers():
    characters = [chr(code) for code in range(0x4E00, 0x9FD6)] * 2
    random.Random(1).shuffle(characters)
    text = "".join(characters)

    assert disagreements(text[i : i + 1 + i % 11] for i in range(0, len(text), 6)) == []


def test_repeated_characters_break_ties_as_jieba_does():
    assert disagreements(each * size for each in "哈的一鿕丄" for size in range(1, 40)) == []


def test_real_messages_are_cut_as_jieba_cuts_them(corpora):
    runs = HAN.findall((corpora / "chinese.tsv").read_text(encoding="utf-8"))

    assert disagreements(runs[::4]) == []


def test_other_characters_are_refused():
    with pytest.raises(ValueError, match="U\\+4E00"):
        cut("中a")
