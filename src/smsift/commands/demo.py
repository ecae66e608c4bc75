"""`smsift demo`"""

from dataclasses import dataclass
from pathlib import Path

from smsift.settings import argument, flag
from smsift.worker.record_settings import JudgeSettings


@dataclass(frozen=True, kw_only=True)
class Options(JudgeSettings):
    """Run the real worker on an embedded broker. It needs no set-up, and ends by itself."""

    file: Path | None = argument(
        "your own messages: one text or JSON record a line, or a labelled file", None
    )
    model: Path | None = flag(None, "model file (default: the starter model)")
    encoding: str = flag("utf-8", "encoding of the file")


def run(options: Options) -> int:
    from smsift import logs
    from smsift.demo import tour
    from smsift.demo.inputs import read_messages

    logs.configure("error")
    if options.file is None:
        tour.with_samples(options, options.model)
    else:
        tour.with_file(options, options.model, read_messages(options.file, options.encoding))
    return 0
