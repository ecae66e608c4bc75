"""Write the review sheet. `smsift.training.labelled` reads it back."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from smsift.review.masking import masked
from smsift.review.ranking import Template
from smsift.training.labelled.fields import SHEET_TEXT
from smsift.training.labelled.formulas import guard

HEADER = (SHEET_TEXT, "count", "senders", "score", "held", "label")
MAX_EXAMPLE_CHARACTERS = 32_000  # A cell of Excel takes 32,767.
MAX_SENDER_CHARACTERS = 40
SENDERS_SHOWN = 3
SENDERS_COUNTED = 100


@dataclass
class Row:
    template: Template
    example: str = field(repr=False)
    senders: Counter[str] = field(default_factory=Counter, repr=False)

    def count_sender(self, sender: str) -> None:
        sender = sender[:MAX_SENDER_CHARACTERS]
        if sender in self.senders or len(self.senders) < SENDERS_COUNTED:
            self.senders[sender] += 1


def render_sheet(rows: Iterable[Row], separator: str = ",") -> bytes:
    file = io.StringIO()
    file.write(separator.join(HEADER) + "\r\n")
    writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL)
    for row in rows:
        example = guard(_one_line(masked(row.example)[:MAX_EXAMPLE_CHARACTERS]))
        _, messages, held, score = row.template
        writer.writerow([example, messages, guard(_senders(row.senders)), f"{score:.4f}", held, ""])
    # Excel takes a file for UTF-8 only if it starts with the byte order mark.
    return file.getvalue().encode("utf-8-sig")


def _senders(senders: Counter[str]) -> str:
    names = [name for name, _ in senders.most_common(SENDERS_SHOWN)]
    if len(senders) > SENDERS_SHOWN:
        names.append(
            f"{len(senders) - SENDERS_SHOWN}{'+' * (len(senders) >= SENDERS_COUNTED)} more"
        )
    # Opened with the wrong separator, only a row's first cell is still protected by its quotes.
    return re.sub(r'[,;"]', " ", _one_line(" / ".join(names)))


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x85\u2028\u2029]", " ", text)
