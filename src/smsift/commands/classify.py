"""`smsift classify`: one message a line in, one verdict a line out."""

import os
from dataclasses import dataclass

from smsift.errors import InputError
from smsift.settings import argument
from smsift.worker.text_settings import TextSettings


@dataclass(frozen=True, kw_only=True)
class Options(TextSettings):
    """Score one message a line, and write each one's verdict, score and reasons, in order."""

    file: str = argument("UTF-8 text, or - for standard input", "-")


def run(options: Options) -> int:
    # Scoring uses no linear algebra, whose threads would spin as numpy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from smsift.worker.causes import CAUSES
    from smsift.worker.decisions import Decisions
    from smsift.worker.frames import json_line_frame, text_line_frame
    from smsift.worker.lines import line_batches

    model, policy = options.load_model(), options.load_policy()
    frame = json_line_frame if options.json else text_line_frame
    piped = options.file == "-"
    name = "standard input" if piped else options.file
    lines = unreadable = 0
    first_fault = ""
    with (
        open(0 if piped else options.file, "rb", closefd=not piped) as stream,
        open(1, "wb", closefd=False) as output,
    ):
        for batch in line_batches(stream, name, options.sender, options.tenant):
            output.write(b"".join(Decisions(model, batch, policy).render(frame)))
            output.flush()
            if batch.causes and not unreadable:
                index, cause = min(batch.causes.items())
                first_fault = f"{name}, line {lines + index + 1}: {CAUSES[cause]}"
            unreadable += len(batch.causes)
            lines += len(batch.ends)
    if unreadable:
        raise InputError(f"{first_fault} ({unreadable:,} of {lines:,} lines are marked dead)")
    return 0
