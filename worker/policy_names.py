"""Check a policy's senders and domains, and spell them as they are compared."""

import contextlib
import re

from smsift.errors import InputError
from smsift.kernels.tokenizer import fold
from smsift.worker.policy_allowlist import is_open_to_anyone, is_public_suffix
from smsift.worker.policy_senders import MAX_SENDER_LENGTH

MAX_DOMAIN_BYTES = 253

_NUMBER = re.compile(r"\+?[0-9][0-9 ().-]*")
_LABEL = r"[^\s!-,./:-@\[-^`{-~]+"
_DOMAIN = re.compile(rf"{_LABEL}(\.{_LABEL})*")


def checked_sender(entry: str) -> str:
    sender = entry.strip()
    if "*" in sender or not any(map(str.isalnum, sender)):
        raise InputError("name one sender; a wildcard or an empty name would match everything")
    if len(sender) > MAX_SENDER_LENGTH:
        raise InputError(f"a sender has at most {MAX_SENDER_LENGTH} characters")
    return sender


def sender_key(sender: str) -> str:
    """Spell a blocked sender. It is not folded, or to block PayPa1 would block PayPal."""
    sender = sender.strip()
    return re.sub(r"\D", "", sender).lstrip("0") if _NUMBER.fullmatch(sender) else sender.lower()


def sender_keys(sender: str) -> tuple[str, ...]:
    """Spell a record's sender in each way that a blocked one may match."""
    if _NUMBER.fullmatch(sender):
        return (sender_key(sender),)
    folded = fold(sender)
    return sender_key(sender), folded, folded.replace(" ", "")


def domain_spellings(entry: str, allowing: bool) -> set[str]:
    """Return a domain in lower case, in Unicode and in Punycode."""
    domain = entry.strip().lower().removeprefix("*.").strip(".")
    if len(domain.encode()) > MAX_DOMAIN_BYTES or not _DOMAIN.fullmatch(domain):
        raise InputError("write a bare domain such as bank.example: no scheme, path or wildcard")
    if "." not in domain or is_public_suffix(domain):
        raise InputError("a public suffix such as com or co.uk would match nearly every link")
    if allowing and is_open_to_anyone(domain):
        raise InputError("anyone can make a link at this domain, so it would allow everything")
    spellings = {domain}
    if not domain.isascii() or "xn--" in domain:
        # Python's idna codec would turn ß into ss, which is somebody else's domain.
        spellings.add(".".join(map(_punycode, domain.split("."))))
        with contextlib.suppress(UnicodeError):
            spellings.add(".".join(map(_unicode, domain.split("."))))
    return spellings


def _punycode(label: str) -> str:
    return label if label.isascii() else "xn--" + label.encode("punycode").decode()


def _unicode(label: str) -> str:
    if not label.startswith("xn--"):
        return label
    decoded = label.removeprefix("xn--").encode().decode("punycode")
    decoded.encode()  # Punycode can spell a lone surrogate.
    return label if decoded.isascii() else decoded
