"""What `release` and `replay` both take."""

from dataclasses import dataclass
from pathlib import Path

from smsift.kafka.settings import KafkaSettings
from smsift.settings import flag, setting
from smsift.worker.record_settings import JudgeSettings


@dataclass(frozen=True, kw_only=True)
class UndoSettings(JudgeSettings, KafkaSettings):
    dry_run: bool = flag(False, "list what would be sent, and write nothing")
    max_age: str = flag("1h", "skip older records; such as 90s, 30m, 24h or 7d")
    at: list[str] = flag([], "only PARTITION:OFFSET or PARTITION:FIRST-LAST; repeatable")
    model: Path | None = setting(None, "score with this model file, not the active model")


@dataclass(frozen=True, kw_only=True)
class ReleaseSettings(UndoSettings):
    like: list[str] = flag([], "only texts of the same template as this one; repeatable")
    sender: list[str] = flag([], "only this sender's; repeatable")
    tenant: list[str] = flag([], "only this tenant's; repeatable")
    reason: list[str] = flag([], "only those held for this reason or rule; repeatable")
    held_by: list[str] = flag([], "only those held by the model with this id; repeatable")
    now_ham: bool = flag(False, "only those that today's model and policy would pass")
    all: bool = flag(False, "every held record")


@dataclass(frozen=True, kw_only=True)
class ReplaySettings(UndoSettings):
    cause: list[str] = flag([], "only dead letters with this cause; repeatable")
