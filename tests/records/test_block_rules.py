import json
import random

import pytest


@pytest.fixture
def blocks(judged):
    def blocked(field, entry, value):
        [header] = judged(f"[[block]]\nid = 'r'\n{field} = [{json.dumps(entry)}]", value)
        return header["verdict"] == "spam"

    return blocked


def test_verdict_names_the_rule_and_not_its_pattern(judged):
    [header] = judged("[[block]]\nid = 'loans'\nphrases = ['cheap loan']", "cheap loan p=0.01")

    assert header == {
        "verdict": "spam",
        "score": 0.01,
        "model": "0123456789abcdef",
        "reasons": ["loans"],
    }


@pytest.mark.parametrize(
    ("phrase", "text", "blocked"),
    [
        ("cheap loan", "Hi\ncheap\nl0an", True),
        ("cheap loan", "CHEAP   LOAN!", True),
        ("cheap loan", "ｃｈｅａｐ ｌｏａｎ", True),
        ("cheap loan", "ch\u0435ap lo\u200ban", True),
        ("cheap loan", "c h e a p  l o a n", True),
        ("cheap loan", "cheap-loan", True),
        ("cheap loan", "cheap 💰 loan", True),
        ("cheap loan", "cheap.loan", True),
        ("cheap loan", "cheap cheap loan", True),
        ("Crédit Rapide", "credit rapide", True),
        ("win $500", "WIN $500 today", True),
        ("贷款", "无抵押贷款当天到账", True),
        ("低息贷款", "提供低息*貸款", True),
        ("cheap loan", "cheap flights, no loan", False),
        ("cheap loan", "cheap loaner car", False),
        ("cheap loan", "loan cheap", False),
        ("cheap loan", "cheap", False),
        ("bet", "Your alphabet is better", False),
        ("win $500", "win $600", False),
    ],
)
def test_phrase_matches_whole_words_of_the_folded_text(blocks, phrase, text, blocked):
    assert blocks("phrases", phrase, text) == blocked


@pytest.mark.parametrize("length", range(1, 70, 3))
def test_words_and_numbers_are_found_anywhere_in_a_long_link(blocks, length):
    start = f"https://x.example/{'q' * length}"

    assert blocks("phrases", "cheap loan", f"{start}/cheap-loan")
    assert blocks("phones", "+44 7700 900123", f"{start}/447700900123")
    assert not blocks("phrases", "cheap loan", f"{start}cheap-loan")


@pytest.mark.parametrize(
    ("domain", "text", "blocked"),
    [
        ("evil.example", "see evil.example", True),
        ("evil.example", "https://A.B.Evil.Example:8443/x", True),
        ("*.Evil.example", "see www.evil.example.", True),
        ("evil.example", "ｅｖｉｌ．ｅｘａｍｐｌｅ/x", True),
        ("evil.example", "https://bank.example@evil.example/", True),
        ("evil.example", "bank.example/a and evil.example/b", True),
        ("evil.example", "write to desk@evil.example", True),
        ("evil.click", "Go to Evil.Click", True),
        ("evil.example", "Hi. a@b.test or desk@-Evil.Example_. Bye.", True),
        ("evil.example", f"a@b.test {'x' * 600}.evil.example", True),
        ("evil.example", f"a@b.test {'x' * 600}evil.example ... .", False),
        ("192.0.2.7", "http://192.0.2.7/pay", True),
        ("xn--bcher-kva.example", "https://Bücher.example", True),
        ("bücher.example", "https://xn--bcher-kva.example", True),
        ("evil.example", "https://notevil.example", False),
        ("evil.example", "https://evil.example.good.test", False),
        ("paypa1.example", "https://paypal.example", False),
        ("p\u0430ypal.example", "https://paypal.example", False),
        ("p\u0430ypal.example", "https://p\u0430ypal.example", True),
    ],
)
def test_domain_matches_itself_and_its_subdomains(blocks, domain, text, blocked):
    assert blocks("domains", domain, text) == blocked


@pytest.mark.parametrize(
    ("phone", "text", "blocked"),
    [
        ("+44 7700 900123", "Call +447700900123 now", True),
        ("+44 7700 900123", "Call 07700 900 123.", True),
        ("+44 7700 900123", "Call 0044-7700-900123", True),
        ("+44 7700 900123", "Call +44 (0)7700 900123", True),
        ("+44 7700 900123", "call07700900123", True),
        ("+44 7700 900123", "０７７００９００１２３", True),
        ("+44 7700 900123", "0 7 7 0 0 9 0 0 1 2 3", True),
        ("+44 7700 900123", "wa.me/447700900123", True),
        ("07700 900123", "Call +447700900123", True),
        ("+1 202 555 0123", "by 5 (202) 555-0123 24 hours", True),
        ("87121", "Text WIN to 87121", True),
        ("+44 7700 900123", "Call 07700 900124", False),
        ("+44 7700 900123", "Parcel 9907700900123", False),
        ("+44 7700 900123", "Code 900123, order 7700", False),
        ("87121", "Your code is 087121", False),
        ("87121", "Your code is 871210", False),
        ("87121", "You paid 87.121", False),
    ],
)
def test_phone_matches_however_it_is_spaced(blocks, phone, text, blocked):
    assert blocks("phones", phone, text) == blocked


@pytest.mark.parametrize(
    ("entry", "sender", "blocked"),
    [
        ("PrizeDesk", "PRIZEDESK", True),
        ("PrizeDesk", "Prize-Desk", True),
        ("PrizeDesk", "Priz\u0435Desk", True),
        ("+44 7700 900123", "447700900123", True),
        ("87121", 87121, True),
        ("PrizeDesk", "PrizeDesks", False),
        ("PayPa1", "PayPal", False),
        ("PrizeDesk", None, False),
        ("PrizeDesk", "x" * 200_000, False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_sender_matches_in_any_disguise(blocks, entry, sender, blocked):
    assert blocks("senders", entry, {"text": "hello", "from": sender}) == blocked


def test_blocked_sender_is_held_even_without_text(judged):
    policy = "[[block]]\nid = 'r'\nsenders = ['Bad']"

    [header] = judged(policy, {"from": "Bad", "media": "a.png"}, textless_when=["media"])

    assert (header["verdict"], header["score"], header["reasons"]) == ("spam", None, ["r"])


def test_blocked_phone_is_found_in_a_variable_that_the_model_does_not_score(judged):
    policy = "[[block]]\nid = 'r'\nphones = ['+44 7700 900123']"
    sends = [{"v": {"code": "1234", "phone": phone}} for phone in ("07700900123", "07700900124")]

    headers = judged(policy, *sends, variables_field=["v"])

    assert [header["verdict"] for header in headers] == ["spam", "ham"]


def test_tenants_block_rule_leaves_other_tenants_alone(judged):
    policy = """
        [[block]]
        id = 'school'
        tenant = 'school'
        phrases = ['free bet']
        domains = ['bets.example']
        phones = ['87121']
        senders = ['Bets']
        [tenants.shop]
    """
    sends = [{"text": text} for text in ("free bet", "bets.example/a", "to 87121")]
    sends.append({"text": "hello", "from": "Bets"})

    for tenant, verdict in [("school", "spam"), ("shop", "ham"), ("other", "ham"), (None, "ham")]:
        headers = judged(policy, *[send | {"t": tenant} for send in sends], tenant_field=["t"])
        assert [header["verdict"] for header in headers] == [verdict] * 4


def test_large_list_finds_each_entry_and_nothing_else(judged):
    numbers = random.Random(0).sample(range(10**8), 4000)
    listed = numbers[:2000]
    policy = f"[[block]]\nid = 'r'\ndomains = {json.dumps([f'd{n}.example' for n in listed])}"

    headers = judged(policy, *[f"https://d{number}.example/a" for number in numbers])

    assert [header["verdict"] for header in headers] == ["spam"] * 2000 + ["ham"] * 2000


def test_phrase_or_number_split_between_two_records_blocks_neither(judged):
    policy = "[[block]]\nid = 'r'\nphrases = ['cheap loan']\nphones = ['7700 900123']"

    headers = judged(policy, "so cheap", "loan 7700", "900123", "", "cheap loan")

    assert [header["verdict"] for header in headers] == ["ham"] * 4 + ["spam"]


def test_each_record_of_a_long_batch_gets_its_own_rule(judged):
    rules = {"phrases": "cheap loan", "domains": "evil.example", "phones": "7700900123"}
    policy = "".join(f"[[block]]\nid = '{k}'\n{k} = ['{v}']\n" for k, v in rules.items())
    chance = random.Random(0)
    expected = chance.choices([*rules, None, None], k=700)
    lengths = chance.choices([0, 5, 20_000], [50, 50, 1], k=700)
    texts = ["word " * n + rules.get(k, "") for k, n in zip(expected, lengths, strict=True)]

    headers = judged(policy, *texts)

    assert [header.get("reasons") or None for header in headers] == [k and [k] for k in expected]
