"""Choose held records, and mark them as released."""

from collections import Counter

import msgspec

from smsift.errors import InputError
from smsift.kernels.tokenizer import template_keys
from smsift.worker.causes import Unreadable
from smsift.worker.envelope import RecordReader
from smsift.worker.judge import HAM
from smsift.worker.undo.letters import Letter, Note
from smsift.worker.undo.rescoring import Rescorer
from smsift.worker.undo.resend import Send
from smsift.worker.undo.settings import ReleaseSettings

CHOICES = ("at", "like", "sender", "tenant", "reason", "held_by", "now_ham")


class Release:
    """A record must meet every kind of choice that is given, and one value of each."""

    verdict = "spam"

    def __init__(self, settings: ReleaseSettings) -> None:
        _refuse_unclear_choice(settings)
        self.source = settings.topics.spam
        self.ledger = f"{self.source}.released"
        self._settings = settings
        self._reader = RecordReader(settings)
        self._templates = set(template_keys(settings.like).tolist())
        self._rescorer = Rescorer(settings) if settings.now_ham else None

    def choose(self, letters: list[Letter], skipped: Counter[str]) -> list[Letter]:
        settings = self._settings
        letters = [each for each in letters if self._note_matches(each.note)]
        if settings.like or settings.sender or settings.tenant:
            letters = [each for each in letters if self._content_matches(each, skipped)]
        if self._rescorer:
            # The header has the verdict; in shadow mode every route is ham.
            rulings = self._rescorer.rule(letters)
            skipped.update(map(_unreadable, rulings.causes.values()))
            verdicts = [msgspec.json.decode(each)["verdict"] for each in rulings.headers]
            letters = [each for each, now in zip(letters, verdicts, strict=True) if now == "ham"]
        return letters

    def route(self, letters: list[Letter], skipped: Counter[str]) -> list[Send]:
        return [Send(letter, HAM, _header(letter)) for letter in letters]

    def _note_matches(self, note: Note) -> bool:
        reasons, models = self._settings.reason, self._settings.held_by
        return (not reasons or any(each in note.reasons for each in reasons)) and (
            not models or any(note.model.startswith(each.lower()) for each in models)
        )

    def _content_matches(self, letter: Letter, skipped: Counter[str]) -> bool:
        try:
            texts, sender, tenant = self._reader.read(letter.message)
        except Unreadable as error:
            skipped[_unreadable(error.cause)] += 1
            return False
        senders, tenants = self._settings.sender, self._settings.tenant
        if (senders and sender not in senders) or (tenants and tenant not in tenants):
            return False
        # One known text must not carry an unknown one of the same record through.
        known = texts and self._templates.issuperset(template_keys(texts).tolist())
        return bool(known or not self._templates)


def _refuse_unclear_choice(settings: ReleaseSettings) -> None:
    given = [name for name in CHOICES if getattr(settings, name)]
    if settings.all == bool(given):
        options = ", ".join("--" + name.replace("_", "-") for name in CHOICES)
        raise InputError(f"choose what to release, either with --all or with any of {options}")
    # An unset shell variable must not widen the choice.
    for name in ("like", "sender", "tenant", "reason", "held_by"):
        if not all(value.strip() for value in getattr(settings, name)):
            raise InputError(f"--{name.replace('_', '-')} cannot be empty")
    for name in ("sender", "tenant"):
        if name in given and not getattr(settings, f"{name}_field"):
            raise InputError(f"--{name} needs --{name}-field, to find it in a record")


def _unreadable(cause: str) -> str:
    return f"unreadable with these record settings ({cause})"


def _header(letter: Letter) -> bytes:
    note = letter.note
    held = {"verdict": "ham", "score": note.score, "model": note.model, "reasons": note.reasons}
    return letter.new_header(held, "released")
