import jieba
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smsift import InputError, Model
from smsift.kernels.tokenizer import MAX_TEXT_BYTES, fold, links, template_keys, words

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
PIECES = ["a", "Zz", "0", "31", " ", ".", "-", "@", "$", ":", "/", "http://", ".com", "é", "\u200b"]
PIECES += ["о", "я", "中", "國", "ก", "💰", "\n", "\x00", "\x02", "ﬃ", "x" * 60]
tricky_text = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


def link_findings(text):
    return [set(link.findings) for link in Model.starter().explain(text).links]


def same_score(*texts):
    return len(set(Model.starter().scores(texts).tolist())) == 1


@pytest.mark.parametrize(
    "written",
    [
        "MONEY",
        "ｍｏｎｅｙ",
        "𝐦𝐨𝐧𝐞𝐲",
        "ⓜⓞⓝⓔⓨ",
        "ᴍᴏɴᴇʏ",
        "mo\u200bn\u00adey",
        "mоnеy",
        "mοney",
        "mönéy",
        "mo\u0308ney",
        "m0ney",
        "M0N3Y",
        "mo.ney",
        "m*o*n*e*y",
        "m o n e y",
    ],
)
def test_disguised_word_folds_to_the_plain_one(written):
    assert fold(f"send {written} today") == "send money today"


def test_spaced_phrase_is_split_into_its_words():
    assert fold("y o u r a c c o u n t i s l o c k e d") == "your account is locked"


@pytest.mark.parametrize("text", ["ваш код готов", "ο κωδικος σας", "smsкод"])
def test_real_russian_and_greek_stay_as_they_are(text):
    assert fold(text) == text


def test_latin_letter_in_a_russian_word_folds_to_cyrillic():
    assert fold("скидкa") == "скидка"


def test_traditional_chinese_folds_to_simplified():
    assert fold("您的驗證碼") == fold("您的验证码")


def test_chinese_beside_english_is_cut_as_jieba_cuts_it():
    first, second = "您的包裹已经到达北京分拣中心", "请凭取件码及时领取"
    expected = ["acme", *jieba.lcut(first), "ref", *jieba.lcut(second)]
    assert words(f"Acme{first}，ref{second}") == expected


@pytest.mark.parametrize(
    "texts",
    [
        ("Your code is 482913", "Your code is 007155", "Your code is ٤٨٢٩١٣"),
        ("Paid 1,250.00 on 14/03/26 at 09:30", "Paid 7,777.77 on 01/12/31 at 23:59"),
        ("Call (800) 555-0100 now", "Call (212) 555-0199 now"),
        ("Booking QW4E5RT6 is made", "Booking ZX9C8VB2 is made"),
        ("Votre café est prêt", "Votre café est prêt ", "Votre café est prêt\n"),
    ],
)
def test_values_and_trailing_space_never_change_the_score(texts):
    assert same_score(*texts)


def test_shapes_do_change_the_score():
    assert not same_score("Use 482913 now", "Use 48.29 now")


@pytest.mark.parametrize(
    ("text", "host", "domain"),
    [
        ("see shop.acme.co.uk/x.", "shop.acme.co.uk", "acme.co.uk"),
        ("https://bank.example@evil.test/a", "evil.test", "evil.test"),
        ("bank.example.evil.test", "bank.example.evil.test", "evil.test"),
        ("clickhttps://a.b.example:8080/p", "a.b.example", "b.example"),
        ("go to my-page.web.app now", "my-page.web.app", "my-page.web.app"),
        ("点击acme.example/x领取", "acme.example", "acme.example"),
        ("pаypal.example", "pаypal.example", "paypal.example"),
    ],
)
def test_link_gives_its_host_as_written_and_its_registered_domain(text, host, domain):
    assert [(link.host, link.domain) for link in links(text)] == [(host, domain)]


@pytest.mark.parametrize(
    "text", ["It is ready.Click below", "Rs.500/- paid", "1.250.000.000 IDR", "mail a@b.example"]
)
def test_sentences_amounts_and_addresses_are_no_links(text):
    assert links(text) == []


@pytest.mark.parametrize(
    ("link", "finding"),
    [
        ("bit.ly/abc", "shortener"),
        ("http://203.0.113.9/a", "ip_link"),
        ("xn--pypal-4ve.example", "punycode"),
        ("usps-parcel.example", "brand_in_link"),
        ("paypal.com.login.example", "brand_in_link"),
        ("paypa1.example", "brand_in_link"),
        ("www.paypal.com/help", "known_domain"),
    ],
)
def test_link_is_judged_by_its_structure(link, finding):
    assert finding in link_findings(f"see {link}")[0]


def test_look_alike_of_a_known_domain_is_not_known():
    assert "known_domain" not in link_findings("www.pаypal.com")[0]


def test_template_ignores_digits_and_paths_but_not_words_or_domains():
    keys = template_keys(
        [
            "Order AB1234 ships at 9:30, see acme.example/t/8K2",
            "ORDER XY77 ships at 14:05, see acme.example/t/zzz",
            "Order AB1234 stops at 9:30, see acme.example/t/8K2",
            "Order AB1234 ships at 9:30, see evil.example/t/8K2",
        ]
    )
    assert keys[0] == keys[1]
    assert len(set(keys.tolist())) == 3


@seeded
@given(st.lists(st.text("bcdfgh", min_size=2, max_size=130), max_size=12), st.integers(1, 70))
def test_plain_words_of_any_length_and_spacing_come_back_whole(expected, gap):
    assert words((" " * gap).join(expected)) == expected


@seeded
@given(st.lists(st.binary(max_size=200) | tricky_text, max_size=6))
def test_any_text_scores_the_same_alone_and_in_a_batch(texts):
    model = Model.starter()
    scores = model.scores(texts).tolist()
    assert scores == [model.classify(text).score for text in texts]
    assert all(0 <= score <= 1 for score in scores)


@seeded
@given(tricky_text)
def test_link_offsets_lie_inside_the_text_in_order(text):
    edges = [0, *(edge for link in links(text) for edge in link[:2]), len(text.encode())]
    assert edges == sorted(edges)


@pytest.mark.parametrize("piece", ["a", "a ", "a.", "a.com ", "\u0301", "中", "ﬃ", "1 ", "aя", "$"])
def test_longest_text_of_one_repeated_piece_is_scored(piece):
    text = piece * (MAX_TEXT_BYTES // len(piece.encode()))
    assert 0 <= Model.starter().classify(text).score <= 1


def test_text_past_the_limit_is_refused():
    with pytest.raises(InputError, match="over the limit"):
        Model.starter().scores(["a" * (MAX_TEXT_BYTES + 1)])
