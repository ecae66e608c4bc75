"""`smsift topics create`"""

from dataclasses import dataclass
from typing import Literal

from smsift.errors import InputError, SmsiftError
from smsift.kafka.settings import KafkaSettings
from smsift.settings import argument, setting


@dataclass(frozen=True, kw_only=True)
class Options(KafkaSettings):
    """Create the topics that are missing. One that exists is checked and never altered."""

    action: Literal["create"] = argument("what to do")
    partitions: int | None = setting(None, "partitions of a new input topic (default: 6)")


def run(options: Options) -> int:
    from smsift.kafka.topics import create_topics

    if options.partitions is not None and not 1 <= options.partitions <= 10_000:
        raise InputError("--partitions must be 1 to 10000")
    states = create_topics(options, options.partitions)
    for state in states:
        status = "created" if state.created else "exists"
        plural = "" if state.partitions == 1 else "s"
        print(f"{state.name}: {status}, {state.partitions} partition{plural}")
        for fault in state.faults:
            print(f"  fix: {fault}")
        for advice in state.advice:
            print(f"  advice: {advice}")
    if options.partitions not in (None, states[0].partitions):
        print(f"--partitions was not used, as {states[0].name} exists")
    if faulty := [state.name for state in states if state.faults]:
        raise SmsiftError(f"{', '.join(faulty)} must be fixed as shown above")
    return 0
