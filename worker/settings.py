"""The worker's settings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from smsift.errors import InputError
from smsift.kafka.settings import KafkaSettings
from smsift.settings import setting
from smsift.worker.record_settings import JudgeSettings

MAX_BATCH_SIZE = 100_000


@dataclass(frozen=True, kw_only=True)
class WorkerSettings(KafkaSettings, JudgeSettings):
    model: Path | None = setting(None, "use this model file, not the model topic")
    start: str | None = setting(
        None, "where a group without offsets starts: earliest, latest or group:NAME"
    )
    delivery: Literal["exactly-once", "at-least-once"] = setting(
        "exactly-once", "at-least-once needs no transactions, but a crash repeats messages"
    )
    batch_size: int = setting(1000, "most records scored in one call; none waits for a full batch")
    metrics_host: str = setting("127.0.0.1", "address of /metrics, /healthz and /readyz")
    metrics_port: int | None = setting(None, "their port (default: the first free from 9464)")
    log_level: Literal["debug", "info", "warning", "error"] = setting("info", "least level logged")

    @property
    def predecessor(self) -> str | None:
        """The group that `--start group:NAME` takes over from."""
        kind, _, name = (self.start or "").partition(":")
        return name if kind == "group" and name else None

    def refuse_bad_values(self) -> None:
        if self.start not in (None, "earliest", "latest") and not self.predecessor:
            raise InputError("--start: choose earliest, latest or group:NAME")
        if not 1 <= self.batch_size <= MAX_BATCH_SIZE:
            raise InputError(f"--batch-size must be 1 to {MAX_BATCH_SIZE}")
        if not 0 <= (self.metrics_port or 0) <= 65535:
            raise InputError("--metrics-port must be 0 to 65535")
