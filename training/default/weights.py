"""The default model's weights as numbers, and as the arrays of a model file."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from smsift.kernels.combined import WEIGHT_LIMIT
from smsift.kernels.modelfile import Arrays

Table = NDArray[np.float32]


@dataclass(frozen=True)
class Weights:
    """The log-odds of spam are the bias, plus the centroid margin, plus the capped lure."""

    bias: float
    centroid: Table  # the spam centroid less the ham centroid
    emissions: Table
    lure_scale: float
    lure_cap: float

    def to_arrays(self) -> Arrays:
        centroid, centroid_step = _quantised(self.centroid)
        emissions, emission_step = _quantised(self.emissions)
        scales = [self.bias, centroid_step, self.lure_scale * emission_step, self.lure_cap]
        return {"weights": centroid * 65536 + emissions, "scales": np.array(scales)}


def _quantised(table: Table) -> tuple[NDArray[np.int32], float]:
    step = float(np.abs(table).max()) / WEIGHT_LIMIT or 1.0
    return np.rint(table / step).astype(np.int32), step


def split_weights(arrays: Arrays) -> tuple[Table, Table]:
    """Give the centroid difference and the emissions of a model, both in log-odds."""
    _, centroid_step, emission_step, _ = arrays["scales"]
    centroid = ((arrays["weights"] + 0x8000) >> 16) * centroid_step
    emissions = arrays["weights"].astype(np.int16) * emission_step
    return centroid.astype(np.float32), emissions.astype(np.float32)
