"""Judge dead letters again. Those that still cannot be read stay where they are."""

from collections import Counter

import msgspec

from smsift.errors import InputError
from smsift.worker.causes import CAUSES
from smsift.worker.undo.letters import Letter
from smsift.worker.undo.rescoring import Rescorer
from smsift.worker.undo.resend import Send
from smsift.worker.undo.settings import ReplaySettings

KNOWN_CAUSES = sorted({*CAUSES, "record_too_large"})


class Replay:
    verdict = "dead"

    def __init__(self, settings: ReplaySettings) -> None:
        if not set(settings.cause).issubset(KNOWN_CAUSES):
            raise InputError(f"--cause: choose from {', '.join(KNOWN_CAUSES)}")
        self.source = settings.topics.dead
        self.ledger = f"{self.source}.replayed"
        self._causes = settings.cause
        self._rescorer = Rescorer(settings)

    def choose(self, letters: list[Letter], skipped: Counter[str]) -> list[Letter]:
        return [each for each in letters if not self._causes or each.note.cause in self._causes]

    def route(self, letters: list[Letter], skipped: Counter[str]) -> list[Send]:
        whole = [letter for letter in letters if not letter.note.omitted]
        skipped.update("not kept whole" for letter in letters if letter.note.omitted)
        rulings = self._rescorer.rule(whole)
        skipped.update(f"still {cause}" for cause in rulings.causes.values())
        judged = enumerate(zip(whole, rulings.routes, rulings.headers, strict=True))
        return [
            Send(letter, route, letter.new_header(msgspec.json.decode(header), "replayed"))
            for index, (letter, route, header) in judged
            if index not in rulings.causes
        ]
