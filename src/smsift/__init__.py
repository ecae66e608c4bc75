"""A spam filter for outbound business SMS."""

from typing import TYPE_CHECKING

from smsift.errors import InputError, ModelError, SmsiftError

if TYPE_CHECKING:
    from smsift.kernels.model import Model, Verdict

__all__ = ["InputError", "Model", "ModelError", "SmsiftError", "Verdict"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `smsift --help` does not wait for numpy.
    if name in ("Model", "Verdict"):
        from smsift.kernels import model

        return getattr(model, name)
    raise AttributeError(f"module 'smsift' has no attribute {name!r}")
