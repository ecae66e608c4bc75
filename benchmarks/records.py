"""From a consumed record to its header: each format, and a large policy."""

import json
import random
import re
import string
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from confluent_kafka import Message

from benchmarks import messages
from benchmarks.harness import Row, race
from smsift import Model, settings
from smsift.worker.judge import Judge
from smsift.worker.policy import Policy
from smsift.worker.record_settings import JudgeSettings

GATEWAYS = Path(__file__).parents[1] / "examples" / "gateways"
BATCH = 1_000
POLICY_ENTRIES = 100_000
LARGE = 10  # A large record holds this many messages' worth of text.
TO = "+447700900123"

SHAPES: dict[str, Callable[[str], object]] = {
    "json": lambda text: {"id": "9f2c41d7", "from": "Acme", "to": TO, "text": text},
    "twilio": lambda text: {"AccountSid": "AC1", "From": "Acme", "To": TO, "Body": text},
    "vonage": lambda text: {"account-ref": "shop", "from": "Acme", "to": TO, "text": text},
    "sinch": lambda text: {
        "from": "Acme",
        "to": [TO],
        "body": "${name}: " + text,
        "parameters": {"name": {TO: "Jo"}},
    },
    "infobip": lambda text: {
        "messages": [{"from": "Acme", "destinations": [{"to": TO}], "text": text}]
    },
    "aliyun": lambda text: {
        "SignName": "Acme",
        "PhoneNumbers": TO,
        "TemplateCode": "SMS_1",
        "TemplateParam": json.dumps({"code": "482913", "note": text}),
    },
    "smpp": lambda text: {
        "source_addr": "Acme",
        "destination_addr": TO,
        "data_coding": 8,
        "esm_class": 64,
        "short_message": "050003110201" + text.encode("utf-16-be").hex(),
    },
}


def run(quick: bool) -> list[Row]:
    count, repeats = (5_000, 3) if quick else (50_000, 7)
    small = messages.english(count)
    large = [" ".join(small[start : start + LARGE]) for start in range(0, count, LARGE)]
    with tempfile.TemporaryDirectory() as directory:
        policy = Path(directory) / "policy.toml"
        policy.write_text(varied_policy(small), encoding="utf-8")
        loading = race({"load": partial(Policy.load, policy)}, 3, warm_up=False)["load"]
        return [
            *_rows("one SMS", small, policy, repeats),
            *_rows(f"{LARGE} times as long", large, policy, repeats),
            Row(work=f"loading a policy of {POLICY_ENTRIES:,} entries", samples=loading, unit="s"),
        ]


def _rows(size: str, texts: list[str], policy: Path, repeats: int) -> list[Row]:
    """Report what each format adds to the kernel's time, and what the policy adds to JSON's."""
    model = Model.starter()
    formats = {name: _settings(name) for name in ("plain", *SHAPES)}
    formats["policy"] = replace(formats["json"], policy=policy, sender_field=["from"])
    with ExitStack() as stack:
        contenders = {"kernel": partial(_in_batches, model.assess, texts)}
        for name, options in formats.items():
            judge = stack.enter_context(closing(Judge(options)))
            records = [_record(name, text) for text in texts]
            contenders[name] = partial(_in_batches, partial(judge.rule, model), records)
        seconds = race(contenders, repeats)

    def added(work: str, name: str, base: str) -> Row:
        extra = zip(seconds[name], seconds[base], strict=True)
        samples = [1e6 * (whole - part) / len(texts) for whole, part in extra]
        return Row(work=f"{work}, {size}", samples=samples, unit="µs", note=f"added to {base}")

    return [
        *(added(f"{name} record", name, "kernel") for name in ("plain", *SHAPES)),
        added(f"policy of {POLICY_ENTRIES:,} entries", "policy", "json"),
    ]


def _in_batches(work: Callable[[list], object], items: list) -> None:
    for start in range(0, len(items), BATCH):
        work(items[start : start + BATCH])


def _settings(name: str) -> JudgeSettings:
    if name in ("json", "plain"):
        return JudgeSettings(value_format=name)
    return settings.resolve(JudgeSettings, ["--config", f"{GATEWAYS / name}.toml"], name, set)


def _record(name: str, text: str) -> Message:
    if name == "plain":
        return Message(value=text.encode())
    value = json.dumps(SHAPES.get(name, SHAPES["json"])(text), ensure_ascii=False).encode()
    return Message(value=value, headers=[("system_id", b"esme")] if name == "smpp" else None)


def varied_policy(texts: list[str]) -> str:
    """Phrases begin with the traffic's own words and never match, so no search ends early."""
    chance = random.Random(0)
    words = sorted(set(re.findall(r"[a-z]{2,}", " ".join(texts[:2_000]).lower())))

    def name() -> str:
        return "".join(chance.choices(string.ascii_lowercase, k=9))

    def entries(share: float, make: Callable[[], str]) -> str:
        return json.dumps([make() for _ in range(round(share * POLICY_ENTRIES))])

    return f"""
        [[block]]
        id = "listed"
        phrases = {entries(0.25, lambda: " ".join([*chance.sample(words, 2), name()]))}
        domains = {entries(0.25, lambda: f"{name()}.example")}
        phones = {entries(0.25, lambda: f"+447{chance.randrange(10**9):09}")}
        senders = {entries(0.15, name)}
        [[allow]]
        id = "trusted"
        domains = {entries(0.05, lambda: f"{name()}.example")}
        senders = {entries(0.05, name)}
    """
