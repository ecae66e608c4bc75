"""Refusing a bad policy, and reloading a changed one."""

import json
import os
from contextlib import closing

import pytest
from support.kafka import wait_until
from support.records import EXAMPLES, StatedScores, message

from smsift.errors import InputError
from smsift.worker import policy_watcher
from smsift.worker.judge import Judge
from smsift.worker.policy import Policy
from smsift.worker.policy_file import MAX_POLICY_BYTES
from smsift.worker.record_settings import JudgeSettings, RecordSettings


def block(entries, rule="r"):
    return f"[[block]]\nid = '{rule}'\n{entries}\n"


def allow(entries):
    return f"[[allow]]\nid = 'r'\n{entries}\n"


@pytest.mark.parametrize(
    ("policy", "complaint"),
    [
        (block("phrases = ['ok then', '']"), "rule r, entry 2 of phrases: .*nearly everything"),
        (block("phrases = ['.*']"), "nearly everything"),
        (block('phrases = ["\\u200b"]'), "nearly everything"),
        (block("phrases = ['$']"), "nearly everything"),
        (block("phrases = ['a']"), "nearly everything"),
        (block(f"phrases = ['{'word ' * 33}']"), "at most 32 words"),
        (block(f"phrases = ['{'a' * 200_000}']"), "over the limit"),
        (block("senders = ['*']"), "match everything"),
        (allow("senders = [' ']"), "match everything"),
        (block("domains = ['*']"), "bare domain"),
        (block("domains = ['']"), "bare domain"),
        (block("domains = ['https://a.example/b']"), "bare domain"),
        (block("domains = ['*.com']"), "public suffix"),
        (allow("domains = ['co.uk']"), "public suffix"),
        (allow("domains = ['bit.ly']"), "anyone can make a link"),
        (allow("domains = ['github.io']"), "anyone can make a link"),
        (allow("phrases = ['your code']"), "only senders and domains"),
        (block("phones = ['+44']"), "4 to 15 digits"),
        (block("phones = [447700900123]"), r"Expected `str`.*phones\[0\]"),
        (block("phrase = ['cheap loan']"), "unknown field `phrase`"),
        (block(""), "lists nothing"),
        (block("tenant = ''\nsenders = ['A']"), "tenant is empty"),
        (block("senders = ['A']") * 2, "two rules have the id r"),
        (block("senders = ['A']", rule="a b"), "an id is"),
        ("[[block]]\nsenders = ['A']", "missing required field `id`"),
        ("threshold = 0", "> 0"),
        ("threshold = nan", "> 0"),
        ("[tenants.a]\nthreshold = 95", "<= 1"),
        ("[[block]\n", "not valid TOML.*line 1"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("shadow = true".encode("utf-16"), "not UTF-8"),
        ("\n", "is empty"),
        (b"#" * (MAX_POLICY_BYTES + 1), "over the limit of 16 MiB"),
    ],
    ids=lambda value: str(value[-30:]),
)
def test_bad_policy_is_refused_with_its_place_and_cause(policy_file, policy, complaint):
    with pytest.raises(InputError, match=f"policy.toml: .*{complaint}"):
        Policy.load(policy_file(policy))


def test_refusal_quotes_no_phone_number(policy_file):
    with pytest.raises(InputError) as refusal:
        Policy.load(policy_file(block("phones = ['+44 7700 900123 ext']")))

    assert "7700 " not in str(refusal.value)


@pytest.mark.parametrize(
    ("policy", "records", "complaint"),
    [
        (block("senders = ['A']"), {}, "sender-field is not set"),
        ("[tenants.a]\nshadow = true", {}, "tenant-field is not set"),
        (allow("domains = ['a.example']"), {"tenant_field": ["t"]}, "needs a tenant"),
    ],
)
def test_rule_that_could_never_apply_is_refused(policy_file, policy, records, complaint):
    with pytest.raises(InputError, match=complaint):
        Policy.load(policy_file(policy), RecordSettings(**records))


def test_example_policy_reads_the_same_as_windows_saves_it(policy_file):
    text = (EXAMPLES / "policy.toml").read_text(encoding="utf-8")
    records = RecordSettings(sender_field=["from"], tenant_field=["t"])

    policy = Policy.load(policy_file(text.replace("\n", "\r\n").encode("utf-8-sig")), records)

    assert policy.rule_ids == Policy.load(EXAMPLES / "policy.toml").rule_ids


def test_worker_does_not_start_without_its_policy(tmp_path):
    with pytest.raises(InputError, match="missing.toml: No such file"):
        Judge(JudgeSettings(policy=tmp_path / "missing.toml"))


@pytest.fixture
def watching(monkeypatch):
    monkeypatch.setattr(policy_watcher, "POLL_SECONDS", 0.02)
    return lambda path: closing(Judge(JudgeSettings(policy=path)))


def loans(rule):
    return block("phrases = ['cheap loan']", rule)


def rule_in_force(judge):
    [header] = judge.rule(StatedScores(), [message({"text": "cheap loan"})]).headers
    return json.loads(header)["reasons"][0]


def test_bad_or_missing_file_leaves_the_old_policy_until_a_good_one_comes(policy_file, watching):
    path = policy_file(loans("first"))
    with watching(path) as judge:
        policy_file(loans("second") + "[[block")
        wait_until(lambda: judge.refused_policies)
        refused = judge.refused_policies
        path.unlink()
        wait_until(lambda: judge.refused_policies > refused)
        assert rule_in_force(judge) == "first"

        policy_file(loans("third"))

        wait_until(lambda: rule_in_force(judge) == "third")


def test_configmap_symlink_swap_is_noticed_at_equal_size_and_time(tmp_path, watching):
    for version in ("one", "two"):
        (tmp_path / version).mkdir()
        (tmp_path / version / "policy.toml").write_text(loans(version))
        os.utime(tmp_path / version / "policy.toml", (0, 0))
    (tmp_path / "..data").symlink_to("one")
    (tmp_path / "policy.toml").symlink_to("..data/policy.toml")
    with watching(tmp_path / "policy.toml") as judge:
        assert rule_in_force(judge) == "one"

        (tmp_path / "..data_tmp").symlink_to("two")
        (tmp_path / "..data_tmp").replace(tmp_path / "..data")

        wait_until(lambda: rule_in_force(judge) == "two")
