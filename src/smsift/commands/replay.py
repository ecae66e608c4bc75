"""`smsift replay`"""

from dataclasses import dataclass

from smsift.worker.undo.settings import ReplaySettings


@dataclass(frozen=True, kw_only=True)
class Options(ReplaySettings):
    """Score dead letters again, once their cause is fixed. None is ever sent twice."""


def run(options: Options) -> int:
    from smsift.worker.undo.replay import Replay
    from smsift.worker.undo.report import run_and_report

    run_and_report(options, Replay(options))
    return 0
