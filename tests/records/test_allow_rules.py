"""Allow rules, tenants, and the order of precedence."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.records import EXAMPLES, StatedScores, message, rulings

from smsift import Model
from smsift.worker.batch import Batch
from smsift.worker.decisions import Decisions
from smsift.worker.judge import DEAD, HAM, SPAM
from smsift.worker.policy import Policy
from smsift.worker.record_settings import JudgeSettings

ALLOW = """
    [[allow]]
    id = 'own'
    senders = ['PayPal']
    domains = ['paypal.example', 'bank.example']
"""


def verdicts(headers):
    return [header["verdict"] for header in headers]


@pytest.mark.parametrize(
    "text",
    [
        "bank.example",
        "Go to https://Login.Bank.Example/a?b=c.",
        "bank.example/a or paypal.example:8443/b",
        "请访问bank.example/a 查看",
        "Pay £5 at https://bank.example, thanks",
    ],
)
def test_text_whose_links_are_all_allowed_is_ham(judged, text):
    [header] = judged(ALLOW, "p=0.99 " + text)

    assert (header["verdict"], header["score"], header["reasons"]) == ("ham", 0.99, ["own"])


@pytest.mark.parametrize(
    "text",
    [
        "no link at all",
        "paypa1.example/a",
        "p\u0430ypal.example/a",
        "páypal.example/a",
        "https://mybank.example",
        "https://my-bank.example",
        "https://bank.example.evil.test",
        "bank.example.evil.test",
        "bank.example.evil.unlisted",
        "https://bank.example@evil.test/",
        "https://bank.example,a@evil.test/",
        "https://bank.example%2eevil.unlisted/",
        "https://bank.example中.test/",
        "https://中bank.example/",
        "https://evil.test/bank.example",
        "https://evil.test/?a=https://bank.example",
        "bank.example/a and evil.test/b",
        "evil.test/b and bank.example/a",
        "bank.example/a,evil.test/b",
        "bank.example/?to=https://evil.test",
        "bank.example/a and https://例子.中国",
        "bank.example/a and Evil.Click",
        "bank.example/a and http://192.0.2.7",
    ],
)
def test_look_alike_or_unknown_link_exempts_nothing(judged, text):
    assert verdicts(judged(ALLOW, "p=0.99 " + text)) == ["spam"]


def test_sender_is_allowed_only_as_written(judged):
    senders = ["PayPal", "PayPa1", "P\u0430yPal", "paypal", "PayPal ", None]

    headers = judged(ALLOW, *[{"text": "p=0.99", "from": sender} for sender in senders])

    assert verdicts(headers) == ["ham"] + ["spam"] * 5


def test_allowed_item_exempts_none_of_its_neighbours(judged):
    options = {"text_field": ["m[].text"], "sender_field": ["m[].from"]}
    spam = {"text": "p=0.95"}

    headers = judged(
        ALLOW,
        {"m": [{"text": "p=0.99 bank.example"}, spam]},
        {"m": [{"text": "hello", "from": "PayPal"}, spam]},
        {"m": [{"text": "p=0.99 bank.example"}, {"text": "p=0.1"}]},
        {"m": [spam | {"from": "PayPal"}] * 2},
        **options,
    )

    assert verdicts(headers) == ["spam", "spam", "ham", "ham"]


def test_allow_rule_holds_only_within_its_tenant(judged):
    policy = ALLOW + "tenant = 'bank'\n[tenants.shop]"
    sends = [{"text": "p=0.99", "from": "PayPal"}, {"text": "p=0.99 bank.example"}]

    for tenant, verdict in [("bank", "ham"), ("shop", "spam"), ("other", "spam"), (None, "spam")]:
        headers = judged(policy, *[send | {"t": tenant} for send in sends], tenant_field=["t"])
        assert verdicts(headers) == [verdict] * 2


def test_order_of_precedence(judged):
    policy = """
        block = [
            {id = 'phrase', phrases = ['cheap loan']},
            {id = 'phone', phones = ['87121']},
            {id = 'domain', domains = ['evil.example']},
            {id = 'sender', senders = ['Bad']},
        ]
        allow = [{id = 'link', domains = ['bank.example']}, {id = 'name', senders = ['Good']}]
    """

    headers = judged(
        policy,
        {"from": "Bad", "text": "cheap loan 87121 evil.example"},
        {"from": "Good", "text": "cheap loan 87121 evil.example"},
        {"from": "Good", "text": "cheap loan 87121 bank.example"},
        {"from": "Good", "text": "cheap loan bank.example"},
        {"from": "Good", "text": "p=0.99 bank.example"},
        {"text": "p=0.99 bank.example"},
    )

    rules = [header["reasons"][0] for header in headers]
    assert rules == ["sender", "domain", "phone", "phrase", "name", "link"]


def test_tenants_threshold_replaces_the_files_which_replaces_the_models(judged):
    tenants = "[tenants.lax]\nthreshold = 0.99\n[tenants.strict]\nthreshold = 0.5"
    sends = [{"text": "p=0.8", "t": tenant} for tenant in ("lax", "strict", "other")]

    assert verdicts(judged(tenants, *sends, tenant_field=["t"])) == ["ham", "spam", "ham"]
    with_default = judged("threshold = 0.7\n" + tenants, *sends, tenant_field=["t"])
    assert verdicts(with_default) == ["ham", "spam", "spam"]


def test_score_is_rounded_on_its_side_of_the_tenants_threshold(judged):
    policy = "[tenants.a]\nthreshold = 0.5"

    [header] = judged(policy, {"text": "p=0.49999", "t": "a"}, tenant_field=["t"])

    assert (header["verdict"], header["score"]) == ("ham", 0.4999)


@pytest.mark.parametrize(
    ("policy", "everyone", "routes"),
    [
        ("[tenants.new]\nshadow = true", False, [HAM, HAM, SPAM, DEAD]),
        ("shadow = true\n[tenants.old]\nshadow = false", False, [HAM, HAM, SPAM, DEAD]),
        ("[tenants.old]\nshadow = false", True, [HAM, HAM, HAM, HAM]),
    ],
)
def test_shadow_mode_goes_by_tenant_for_unreadable_records_too(
    policy_file, policy, everyone, routes
):
    options = JudgeSettings(policy=policy_file(policy), tenant_field=["@key"], shadow=everyone)
    records = [
        message(value, key=tenant)
        for tenant in (b"new", b"old")
        for value in ({"text": "p=0.99"}, b"{")
    ]

    ruled = rulings(options, records)

    assert list(ruled.routes) == routes
    assert ruled.tally[("spam", True)] == ruled.tally[("dead", True)] == 1 + everyone


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (b'{"t": "new"}', "no_text_field"),
        (b'{"text": "caf\xe9", "t": "new"}', "invalid_utf8"),
        (rb'{"text": "\ud83d", "t": "new"}', "lone_surrogate"),
    ],
)
def test_tenant_named_beside_unreadable_text_still_gets_its_shadow_mode(judged, value, cause):
    [header] = judged("[tenants.new]\nshadow = true", value, tenant_field=["t"])

    assert header == {"verdict": "dead", "cause": cause, "shadow": True}


PIECES = ["bank.example", "https://", ".", "/", "@", ":", " ", "+44", "7", "中", "é", "cheap loan"]


@settings(deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join), max_size=5))
def test_rule_is_the_same_from_the_models_tokens_in_a_batch_as_from_the_text_alone(texts):
    policy = Policy.load(EXAMPLES / "policy.toml")

    together = Decisions(Model.starter(), Batch.of_texts(texts, tenant="bank"), policy)

    for index, text in enumerate(texts):
        alone = Decisions(StatedScores(), Batch.of_texts([text], tenant="bank"), policy).outcome(0)
        shared = together.outcome(index)
        assert alone.reasons == (shared.reasons if shared.by_rule else ())
