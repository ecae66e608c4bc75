"""The policy file's format. Errors name a place, never a pattern, which may be a phone number."""

import re
import tomllib
from pathlib import Path
from typing import Annotated

import msgspec

from smsift.errors import InputError

MAX_POLICY_BYTES = 16 * 2**20

Threshold = Annotated[float, msgspec.Meta(gt=0, le=1)]

_RULE_ID = re.compile(r"[\w.:-]{1,64}")


class AllowRule(msgspec.Struct, forbid_unknown_fields=True):
    id: str
    tenant: str | None = None
    senders: list[str] = []
    domains: list[str] = []


class BlockRule(AllowRule):
    phones: list[str] = []
    phrases: list[str] = []


class Tenant(msgspec.Struct, forbid_unknown_fields=True):
    threshold: Threshold | None = None
    shadow: bool | None = None


class PolicyFile(msgspec.Struct, forbid_unknown_fields=True):
    threshold: Threshold | None = None
    shadow: bool = False
    block: list[BlockRule] = []
    allow: list[AllowRule] = []
    tenants: dict[Annotated[str, msgspec.Meta(min_length=1)], Tenant] = {}

    def named_tenants(self) -> list[str]:
        in_rules = (rule.tenant for rule in [*self.block, *self.allow] if rule.tenant)
        return list(dict.fromkeys([*self.tenants, *in_rules]))


def read_policy_file(path: Path) -> PolicyFile:
    """Read a policy and check its shape. The caller adds the path to an InputError."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_POLICY_BYTES + 1)
    except OSError as error:
        raise InputError(error.strerror) from None
    if len(content) > MAX_POLICY_BYTES:
        raise InputError(f"the file is over the limit of {MAX_POLICY_BYTES >> 20} MiB")
    if not content.strip():
        # More likely a failed write than a wish to drop every rule and end shadow mode.
        raise InputError("the file is empty; a policy without rules needs at least a comment")
    try:
        policy = msgspec.convert(tomllib.loads(content.decode("utf-8-sig")), PolicyFile)
    except UnicodeDecodeError:
        raise InputError("the file is not UTF-8; save it as UTF-8") from None
    except msgspec.ValidationError as error:
        raise InputError(_reworded(str(error))) from None
    except RecursionError:
        raise InputError("the file is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"not valid TOML: {error}") from None
    _check_rules([*policy.block, *policy.allow])
    return policy


def _reworded(error: str) -> str:
    if re.search(r"unknown field `(phrase|phone)s?` - at `\$\.allow", error):
        return "an allow rule takes only senders and domains: anyone can write a phrase or a number"
    return error.replace("`$.", "`")


def _check_rules(rules: list[AllowRule]) -> None:
    seen = set()
    for number, rule in enumerate(rules, 1):
        if not _RULE_ID.fullmatch(rule.id):
            raise InputError(f"rule {number}: an id is 1 to 64 letters, digits or any of _ . : -")
        if rule.id in seen:
            raise InputError(f"two rules have the id {rule.id}")
        if rule.tenant == "":
            raise InputError(f"rule {rule.id}: tenant is empty; name one or leave it out")
        if not any(msgspec.structs.astuple(rule)[2:]):
            raise InputError(f"rule {rule.id} lists nothing to match")
        seen.add(rule.id)
