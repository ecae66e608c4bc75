"""What one run of the job reports. It points at records by offset and never quotes one."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from smsift.kafka.feedback import FeedbackCounts


class Refusal(NamedTuple):
    reason: str
    detail: str


@dataclass
class Summary:
    outcome: Literal["published", "kept", "failed"] = "failed"
    reason: str = "error"
    detail: str = ""
    model: str | None = None  # active when the job ended
    candidate: str | None = None
    root: str | None = None
    feedback: FeedbackCounts = field(default_factory=FeedbackCounts)
    checks: dict[str, dict[str, int]] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def kept(self, reason: str, detail: str) -> "Summary":
        self.outcome, self.reason, self.detail = "kept", reason, detail
        return self

    def refused(self, refusals: list[Refusal]) -> "Summary":
        self.refusals = dict(reversed(refusals))
        return self.kept(*refusals[0])
