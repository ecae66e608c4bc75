"""Run a release or a replay, and tell what it did. Records are named by place, never by text."""

from datetime import UTC, datetime

from smsift.worker.undo.resend import ROUTE_NAMES, Job, Resender, Send
from smsift.worker.undo.settings import UndoSettings

LATEST_MS = 253_402_300_799_000  # The last second that a date can show.


def run_and_report(settings: UndoSettings, job: Job) -> None:
    resender = Resender(settings, job)
    try:
        resender.run(_list if settings.dry_run else lambda send: None)
    except BaseException:
        if resender.sent:
            _summarize(resender, settings, job)
            print("Stopped early. Run the same command again to send the rest.")
        raise
    _summarize(resender, settings, job)


def _list(send: Send) -> None:
    letter, note = send.letter, send.letter.note
    sent = datetime.fromtimestamp(min(letter.sent_ms, LATEST_MS) // 1000, UTC)
    why = note.cause or ",".join(note.reasons)
    print(letter.place, f"{sent:%Y-%m-%dT%H:%M:%SZ}", why, ROUTE_NAMES[send.route], sep="\t")


def _summarize(resender: Resender, settings: UndoSettings, job: Job) -> None:
    verb = "Would send" if settings.dry_run else "Sent"
    routes = sorted(resender.sent.items())
    parts = [f"{count:,} to {getattr(settings.topics, route)}" for route, count in routes]
    print(f"{verb} {' and '.join(parts) or 'nothing'} from {job.source}.")
    for why, count in resender.skipped.most_common():
        print(f"Skipped {count:,}: {why}.")
    if resender.older_unread:
        print(f"Records older than {settings.max_age} were not read; --max-age reaches them.")
