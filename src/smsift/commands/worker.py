"""`smsift worker`"""

from dataclasses import dataclass

from smsift.worker.settings import WorkerSettings


@dataclass(frozen=True, kw_only=True)
class Options(WorkerSettings):
    """Filter the input topic into ham, spam and dead. Start more workers to share the load."""


def run(options: Options) -> int:
    from smsift import logs
    from smsift.worker.service import Worker

    logs.configure(options.log_level)
    worker = Worker(options)
    worker.stop_on_signals()
    worker.run()
    return 0
