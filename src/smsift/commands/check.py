"""`smsift check`"""

from contextlib import closing
from dataclasses import dataclass

from smsift.errors import SmsiftError
from smsift.worker.settings import WorkerSettings


@dataclass(frozen=True, kw_only=True)
class Options(WorkerSettings):
    """Test a worker's settings, the broker, the topics and a sample of input, and say what to fix.
    It writes no record and moves no offset."""


def run(options: Options) -> int:
    from smsift import logs
    from smsift.worker.checkup import Checkup

    logs.configure("critical")
    to_fix = []
    with closing(Checkup(options)) as checkup:
        for finding in checkup.findings():
            print(f"{finding.level:<7}{finding.subject:<9}{finding.detail}", flush=True)
            if finding.level == "fix":
                to_fix.append(finding.subject)
    if to_fix:
        raise SmsiftError(f"not ready: fix the {', '.join(dict.fromkeys(to_fix))} as shown")
    return 0
