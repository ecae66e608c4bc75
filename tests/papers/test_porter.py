import itertools
import re

from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem import PorterStemmer

from smsift.kernels.porter import stem

NLTK = PorterStemmer()
ROOTS = "|a|y|ow|tr|sp|hop|hopp|fall|fizz|fil|say|yy|rel|condit|geo|adopt|controll|électr"
SUFFIXES = (
    "|s|ss|sses|ies|ied|eed|ed|ing|at|bl|iz|y|e|ll|ational|tional|enci|anci|izer|bli|alli|entli|eli"
    "|ousli|ization|ation|ator|alism|iveness|fulness|ousness|aliti|iviti|biliti|fulli|logi|icate"
    "|ative|alize|iciti|ical|ful|ness|al|ance|ence|er|ic|able|ible|ant|ement|ment|ent|ion|sion|ou"
    "|ism|ate|iti|ous|ive|ize|ly"
)


def disagreements(words):
    return [word for word in words if stem(word) != NLTK.stem(word)]


def test_every_pair_of_suffixes_is_stemmed_as_nltk_stems_it():
    parts = (each.split("|") for each in (ROOTS, SUFFIXES, SUFFIXES))

    assert disagreements(map("".join, itertools.product(*parts))) == []


def test_irregular_words_are_stemmed_as_nltk_stems_them():
    assert disagreements(NLTK.pool) == []


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.text("aeiyslnbdgtwé7"))
def test_any_letters_are_stemmed_as_nltk_stems_them(word):
    assert stem(word) == NLTK.stem(word)


def test_real_words_are_stemmed_as_nltk_stems_them(corpora):
    text = (corpora / "SMSSpamCollection").read_text(encoding="utf-8")

    assert disagreements(set(re.findall(r"\w+", text.lower()))) == []
