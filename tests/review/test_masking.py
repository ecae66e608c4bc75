import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smsift import Model
from smsift.kernels.tokenizer import template_keys
from smsift.review.masking import masked
from smsift.training.corpus import read_corpus

SECRETS = {
    "Acme: 482913 is your login code.": ["482913"],
    "Code G-004821, or call +44 7700 900123": ["004821", "7700", "900123"],
    "Your booking is X7K9QZ, pay Rs4500 by 14/03/2026": ["X7K", "9QZ", "4500", "2026"],
    "Your code is KQZPW7": ["KQZP"],
    "Sign in: https://acme.example/login/wKtRzq?t=PxLmvb#HgFd": ["wKtRzq", "PxLmvb", "HgFd"],
    "Open https://wKtRzq@a8f3k2.acme.example/x now": ["wKtRzq", "a8f3k2"],
    "Open acmeapp://login/wKtRzq now": ["wKtRzq"],
    "【银行】验证码４８２９１３，详见 t.cn/wKtRzq 退订回T": ["４８２９１３", "wKtRzq"],
    "رمز التحقق ٤٨٢٩١٣": ["٤٨٢٩١٣"],
    "Code ④⑧②⑨①③": ["④", "482913"],
}


@pytest.mark.parametrize("text", SECRETS)
def test_codes_numbers_and_link_tokens_do_not_survive(text):
    example = masked(text)

    assert len(example) == len(text)
    assert [secret for secret in SECRETS[text] if secret in example] == []


def test_wording_units_domains_and_disguises_stay():
    example = masked("Free m0ney at 4pm, 24hours: Rs500, ref 0042, http://paypa1.example/Ab3")

    assert re.fullmatch(
        r"Free m0ney at \dpm, \d\dhours: Rs[1-9]\d\d, ref 0\d{3}, http://paypa1\.example/[A-Z][a-z]\d",
        example,
    )


# The kernel reads the letters of the other two as words, unknown before and after.
@pytest.mark.parametrize("text", [text for text in SECRETS if not re.search("acmeapp|KQZPW", text)])
def test_example_keeps_its_template_and_its_score(text):
    pair = [text, masked(text)]

    assert len(set(template_keys(pair))) == 1
    assert len(set(Model.starter().scores(pair))) == 1


def test_real_messages_keep_their_templates(corpora):
    texts = read_corpus([corpora / "smishx.tsv", corpora / "philippines.tsv"]).texts

    kept = template_keys(texts) == template_keys(list(map(masked, texts)))

    assert kept.mean() > 0.99


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(["http://", "a.com", *"/.@: 07aZİ码²．\u200b"])
        | st.characters(codec="utf-8")
    )
)
def test_any_text_keeps_its_length(parts):
    text = "".join(parts)

    assert len(masked(text)) == len(text)
