"""What the retraining job can be told."""

from dataclasses import dataclass
from pathlib import Path

from smsift.kafka.settings import KafkaSettings
from smsift.recipe_settings import RecipeSettings
from smsift.settings import flag, setting
from smsift.worker.record_settings import RecordSettings


@dataclass(frozen=True, kw_only=True)
class RetrainSettings(KafkaSettings, RecordSettings, RecipeSettings):
    base_corpus: list[Path] = setting(
        [], "labelled file; train afresh on these and the feedback, not on the root; repeatable"
    )
    must_pass: list[Path] = setting(
        [], "labelled file whose every message a new model must get right; repeatable"
    )
    resume: bool = flag(False, "lift the suspension that a rollback set, then run")
    dry_run: bool = flag(False, "train and gate, but publish nothing")
