"""`smsift release`"""

from dataclasses import dataclass

from smsift.worker.undo.settings import ReleaseSettings


@dataclass(frozen=True, kw_only=True)
class Options(ReleaseSettings):
    """Send wrongly held messages on to the ham topic. None is ever sent twice."""


def run(options: Options) -> int:
    from smsift.worker.undo.release import Release
    from smsift.worker.undo.report import run_and_report

    run_and_report(options, Release(options))
    return 0
