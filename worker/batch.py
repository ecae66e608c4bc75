"""Records as the model and the policy see them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Batch(NamedTuple):
    """Record r has texts[ends[r - 1]:ends[r]]: none if it is unscored or unreadable.

    Its sender is a list where each of its items names one. `figures` are the places of texts
    that only the policy judges.
    """

    texts: Sequence[str | bytes]
    ends: NDArray[np.int64]
    senders: Sequence[str | list[str | None] | None] | None = None
    tenants: list[str | None] | None = None
    causes: dict[int, str] = {}
    figures: list[int] = []

    @classmethod
    def of_texts(
        cls, texts: Sequence[str | bytes], sender: str | None = None, tenant: str | None = None
    ) -> "Batch":
        """Make each text a record, all from one sender and tenant."""
        count = len(texts)
        return cls(
            texts,
            np.arange(1, count + 1, dtype=np.int64),
            [sender] * count if sender else None,
            [tenant] * count if tenant else None,
        )
