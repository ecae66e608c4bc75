"""An operator's rules, compiled for matching."""

from collections.abc import Callable
from pathlib import Path

from smsift.errors import InputError
from smsift.worker import policy_names as names
from smsift.worker.batch import Batch
from smsift.worker.policy_blocklist import Blocklist
from smsift.worker.policy_file import AllowRule, BlockRule, PolicyFile, Tenant, read_policy_file
from smsift.worker.policy_matcher import Matches, Scope
from smsift.worker.policy_senders import BlockedSenders
from smsift.worker.record_settings import RecordSettings


class Policy:
    """Rules are numbered from 1, and `rule_ids` names them. One thread may match at a time."""

    def __init__(self, file: PolicyFile) -> None:
        rules = [*file.block, *file.allow]
        self.rule_ids = ["", *(rule.id for rule in rules)]
        self._scopes = {
            name: _scope(number, file.tenants.get(name or "", Tenant()), file)
            for number, name in enumerate([None, *file.named_tenants()])
        }
        # A tenant that the policy does not name gets the defaults, and nobody's allow rules.
        self._stranger = _scope(0, Tenant(), file)
        self._blocklist = Blocklist()
        self._blocked_senders = BlockedSenders(names.sender_keys)
        for number, rule in enumerate(rules, 1):
            scope = self._scopes[rule.tenant]
            if isinstance(rule, BlockRule):
                self._block(rule, number, scope.number)
            else:
                _allow(rule, number, scope)

    @classmethod
    def load(cls, path: Path, records: RecordSettings | None = None) -> "Policy":
        """Read a policy. Given a worker's settings, refuse rules that could never apply."""
        try:
            file = read_policy_file(path)
            if records:
                _check_against(records, file)
            return cls(file)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def match(self, batch: Batch, model_threshold: float) -> Matches:
        """Match senders and tenants. The result has yet to hear the texts' tokens."""
        return Matches(
            batch,
            model_threshold,
            self._scopes,
            self._stranger,
            self._blocklist,
            self._blocked_senders,
        )

    def _block(self, rule: BlockRule, number: int, tenant: int) -> None:
        def add_sender(entry: str) -> None:
            self._blocked_senders.add(names.sender_key(names.checked_sender(entry)), tenant, number)

        def add_domain(entry: str) -> None:
            for domain in names.domain_spellings(entry, allowing=False):
                self._blocklist.add_domain(domain, tenant, number)

        _each(rule, "senders", add_sender)
        _each(rule, "domains", add_domain)
        _each(rule, "phones", lambda entry: self._blocklist.add_phone(entry, tenant, number))
        _each(rule, "phrases", lambda entry: self._blocklist.add_phrase(entry, tenant, number))


def _scope(number: int, tenant: Tenant, file: PolicyFile) -> Scope:
    shadow = file.shadow if tenant.shadow is None else tenant.shadow
    return Scope(number, tenant.threshold or file.threshold, shadow)


def _allow(rule: AllowRule, number: int, scope: Scope) -> None:
    def add_sender(entry: str) -> None:
        scope.allow_sender(names.checked_sender(entry), number)

    def add_domain(entry: str) -> None:
        for domain in names.domain_spellings(entry, allowing=True):
            scope.allowed_domains.add_domain(domain, number)

    _each(rule, "senders", add_sender)
    _each(rule, "domains", add_domain)


def _each(rule: AllowRule, field: str, add: Callable[[str], None]) -> None:
    for position, entry in enumerate(getattr(rule, field), 1):
        try:
            add(entry)
        except InputError as error:
            raise InputError(f"rule {rule.id}, entry {position} of {field}: {error}") from None


def _check_against(records: RecordSettings, file: PolicyFile) -> None:
    if file.named_tenants() and not records.tenant_field:
        raise InputError("it names tenants, but tenant-field is not set")
    for rule in [*file.block, *file.allow]:
        if rule.senders and not records.sender_field:
            raise InputError(f"rule {rule.id} names senders, but sender-field is not set")
    for rule in file.allow:
        if records.tenant_field and rule.tenant is None:
            raise InputError(
                f"rule {rule.id} needs a tenant, so that no other tenant can borrow its names"
            )
