"""Where a record keeps its text, sender and tenant, and which policy applies to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from smsift.settings import setting

Alphabet = Literal["gsm", "gsm-packed", "latin-1", "ascii"]


@dataclass(frozen=True, kw_only=True)
class RecordSettings:
    value_format: Literal["json", "plain"] = setting("json", "plain: the value is UTF-8 text")
    text_field: list[str] = setting(
        ["text"], "path to text, such as Body or messages[].text; repeatable (default: text)"
    )
    variables_field: list[str] = setting([], "path to a template's variables; repeatable")
    sender_field: list[str] = setting([], "path, @key or @header:NAME; repeat for fallbacks")
    tenant_field: list[str] = setting([], "path, @key or @header:NAME; repeat for fallbacks")
    textless_when: list[str] = setting(
        [], "PATH or PATH=VALUE that marks a send which needs no text; repeatable"
    )
    binary_when: list[str] = setting(
        [], "PATH or PATH=VALUE that marks a send whose text field is binary; repeatable"
    )
    payload_field: list[str] = setting([], "path to an encoded SMPP payload; repeatable")
    payload_encoding: Literal["hex", "base64"] | None = setting(None, "how payloads are written")
    data_coding_field: str | None = setting(None, "path to a payload's data_coding")
    data_coding: int | None = setting(None, "data_coding of payloads that state none")
    esm_class_field: str | None = setting(None, "path to a payload's esm_class")
    default_alphabet: Alphabet = setting("gsm", "what data_coding 0 means")


@dataclass(frozen=True, kw_only=True)
class PolicySettings:
    policy: Path | None = setting(None, "TOML file of allow and block rules and tenants")


@dataclass(frozen=True, kw_only=True)
class JudgeSettings(RecordSettings, PolicySettings):
    shadow: bool = setting(False, "send everything to ham, with the verdict it would have got")
