"""Keep a wrong --text-field from sending a new group's traffic to the dead topic."""

from collections.abc import Iterable

import structlog

from smsift.errors import InputError
from smsift.worker.inbox import Batch
from smsift.worker.judge import DEAD, Rulings, field_names
from smsift.worker.settings import WorkerSettings

SAMPLE_RECORDS = 100
MAX_NAMES = 20

log = structlog.get_logger()


class FieldGuard:
    """Holds a new group's first records back for as long as all of them lack the text field."""

    def __init__(self, settings: WorkerSettings, active: bool) -> None:
        self._settings = settings
        self._active = active
        self._held = Batch([], {})

    def with_held(self, batch: Batch) -> Batch:
        if not self._held.messages:
            return batch
        return Batch(self._held.messages + batch.messages, self._held.offsets | batch.offsets)

    def holds(self, batch: Batch, rulings: Rulings) -> bool:
        """Take a batch that `with_held` returned. A hundred without text are an error."""
        if not self._active:
            return False
        first = range(min(SAMPLE_RECORDS, len(batch.messages)))
        if any(rulings.routes[i] != DEAD or rulings.causes[i] != "no_text_field" for i in first):
            self._active = False
            self.forget()
            return False
        fields = fields_found([batch.messages[i].value() for i in first])
        wanted = ", ".join(self._settings.text_field)
        if len(first) == SAMPLE_RECORDS:
            raise InputError(
                f"the first {SAMPLE_RECORDS} records of {self._settings.topics.input} have no "
                f"field {wanted}, so nothing was committed; set --text-field (found: {fields})"
            )
        if not self._held.messages:
            log.warning("holding records until one has the text field", wanted=wanted, found=fields)
        self._held = batch
        return True

    def forget(self) -> None:
        """The held records will be fetched again, here or by another worker."""
        self._held = Batch([], {})


def fields_found(values: Iterable[bytes | None]) -> str:
    names = dict.fromkeys(name for value in values if value for name in field_names(value))
    return ", ".join(list(names)[:MAX_NAMES]) or "no fields"
