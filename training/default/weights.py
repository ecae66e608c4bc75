"""The default model's weights as numbers, and as the arrays of a model file."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from smsift.kernels.combined import WEIGHT_LIMIT
from smsift.kernels.model import Model
from smsift.kernels.modelfile import Arrays, Header

Table = NDArray[np.float32]


@dataclass(frozen=True)
class SecondLook:
    """Log-odds above `floor` are replaced by `share` of them, a bias and the details."""

    details: NDArray[np.int16]  # each slot's weight, and its part of the squared length
    floor: float
    share: float
    bias: float
    scale: float


@dataclass(frozen=True)
class Weights:
    """The log-odds of spam add a bias, the body's margin, its capped gain, and its findings."""

    kernel: str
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
    second: SecondLook | None = None
    lure_cost: float | None = None  # in log-odds, of judging only the words around a risky link

    def raised(self, centroid: Table | float = 0, bias: float = 0) -> "Weights":
        """Add to the final log-odds, of which a second look keeps only a share of the first."""
        share = self.second.share if self.second else 1
        moved = self.centroid + np.asarray(centroid / share, np.float32)
        return replace(self, centroid=moved, bias=self.bias + bias / share)

    def to_model(self, header: Header) -> Model:
        return Model.build(header | {"kernel": self.kernel}, self.to_arrays())

    def to_arrays(self) -> Arrays:
        centroid, centroid_step = quantised(self.centroid)
        emissions, step = quantised(self.emissions)
        gain = [self.gain_scale * step, self.gain_cap / step, self.switch_cost / step]
        findings = [self.disguise, self.strange, self.harmless]
        arrays = {
            "weights": centroid * 65536 + emissions,
            "scales": np.array([self.bias, centroid_step, *findings, *gain]),
            "familiar": np.packbits(self.familiar, bitorder="little"),
            "emission_step": np.array([step]),
        }
        if look := self.second:
            scales = np.array([look.floor, look.share, look.bias, look.scale])
            arrays |= {"details": look.details, "detail_scales": scales}
        if self.lure_cost is not None:
            arrays["lure_cost"] = np.array([self.lure_cost], np.float64)
        return arrays

    @staticmethod
    def of(model: Model) -> "Weights":
        arrays = model.arrays
        bias, centroid_step, disguise, strange, harmless, *gain = arrays["scales"].tolist()
        gain_scale, gain_cap, switch_cost = gain
        step = float(arrays["emission_step"][0])
        details = arrays.get("details")
        return Weights(
            model.header["kernel"],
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
            None if details is None else SecondLook(details, *arrays["detail_scales"].tolist()),
            float(arrays["lure_cost"][0]) if "lure_cost" in arrays else None,
        )


def quantised(table: Table) -> tuple[NDArray[np.int32], float]:
    step = float(np.abs(table).max()) / WEIGHT_LIMIT or 1.0
    return np.rint(table / step).astype(np.int32), step
