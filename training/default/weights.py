"""The default model's weights as numbers, and as the arrays of a model file."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from smsift.kernels.combined import WEIGHT_LIMIT
from smsift.kernels.modelfile import Arrays

Table = NDArray[np.float32]


@dataclass(frozen=True)
class Weights:
    """The log-odds of spam add a bias, the body's margin, its capped gain, and its findings."""

    centroid: Table  # the spam centroid less the ham centroid
    emissions: Table
    familiar: NDArray[np.bool_]
    bias: float
    gain_scale: float
    gain_cap: float
    switch_cost: float
    disguise: float
    strange: float
    harmless: float

    def to_arrays(self) -> Arrays:
        centroid, centroid_step = _quantised(self.centroid)
        emissions, step = _quantised(self.emissions)
        gain = [self.gain_scale * step, self.gain_cap / step, self.switch_cost / step]
        findings = [self.disguise, self.strange, self.harmless]
        return {
            "weights": centroid * 65536 + emissions,
            "scales": np.array([self.bias, centroid_step, *findings, *gain]),
            "familiar": np.packbits(self.familiar, bitorder="little"),
            "emission_step": np.array([step]),
        }

    @staticmethod
    def from_arrays(arrays: Arrays) -> "Weights":
        bias, centroid_step, disguise, strange, harmless, *gain = arrays["scales"].tolist()
        gain_scale, gain_cap, switch_cost = gain
        step = float(arrays["emission_step"][0])
        return Weights(
            (((arrays["weights"] + 0x8000) >> 16) * centroid_step).astype(np.float32),
            (arrays["weights"].astype(np.int16) * step).astype(np.float32),
            np.unpackbits(arrays["familiar"], bitorder="little").astype(np.bool_),
            bias,
            gain_scale / step,
            gain_cap * step,
            switch_cost * step,
            disguise,
            strange,
            harmless,
        )


def _quantised(table: Table) -> tuple[NDArray[np.int32], float]:
    step = float(np.abs(table).max()) / WEIGHT_LIMIT or 1.0
    return np.rint(table / step).astype(np.int32), step
