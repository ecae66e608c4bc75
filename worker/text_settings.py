"""Settings of the commands that judge bare text, with no record to say where it comes from."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from smsift.settings import flag, setting
from smsift.worker.record_settings import PolicySettings

if TYPE_CHECKING:
    from smsift.kernels.model import Model
    from smsift.worker.policy import Policy


@dataclass(frozen=True, kw_only=True)
class TextSettings(PolicySettings):
    model: Path | None = setting(None, "model file (default: the starter model)")
    sender: str | None = flag(None, "the sender, for the policy")
    tenant: str | None = flag(None, "the tenant, for the policy")
    json: bool = flag(False, "write JSON")

    def load_model(self) -> "Model":
        from smsift.kernels.model import Model

        return Model.load(self.model) if self.model else Model.starter()

    def load_policy(self) -> "Policy | None":
        if self.policy is None:
            return None
        from smsift.worker.policy import Policy

        return Policy.load(self.policy)
