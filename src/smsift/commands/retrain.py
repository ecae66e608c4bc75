from dataclasses import dataclass

from smsift.errors import InputError, SmsiftError
from smsift.retrain_settings import RetrainSettings
from smsift.settings import setting

IDLE, REFUSED = 3, 4


@dataclass(frozen=True, kw_only=True)
class Options(RetrainSettings):
    """Train on feedback, and publish the result if it passes the gate. Prints one JSON line.
    Exit codes: 0 published, 3 kept with nothing to do, 4 kept by the gate, 1 or 2 failed."""

    idle_exit_code: int = setting(IDLE, "exit code when there is nothing to do; 0 suits a CronJob")


def run(options: Options) -> int:
    import msgspec

    from smsift.training.progress import terminal_progress
    from smsift.training.retraining.job import retrain
    from smsift.training.retraining.summary import Summary

    summary = Summary()
    try:
        if not 0 <= options.idle_exit_code <= 125:
            raise InputError("idle-exit-code must be from 0 to 125")
        with terminal_progress() as progress:
            summary = retrain(options, progress)
    except (SmsiftError, OSError) as error:
        summary.detail = str(error)
        raise
    finally:
        print(msgspec.json.encode(summary).decode(), flush=True)
    if summary.outcome == "published" or summary.reason == "dry_run":
        return 0
    return REFUSED if summary.refusals else options.idle_exit_code
