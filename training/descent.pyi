import numpy as np
from numpy.typing import NDArray

_Indices = NDArray[np.int64]
_Table = NDArray[np.float32]
_Values = NDArray[np.float64]
_Bytes = NDArray[np.uint8]

class Rows:
    def __init__(self, rows: NDArray[np.uint32], starts: _Indices, ends: _Indices) -> None: ...
    def of_unit_length(self, rates: _Table) -> Rows: ...
    def within(self, whole: Rows) -> tuple[_Indices, _Indices]: ...
    def bodies(
        self, emissions: _Table, switch_cost: float, whole: _Bytes | None = None
    ) -> tuple[Rows, _Values]: ...
    def counts(self, chosen: _Indices, amounts: _Values) -> _Table: ...
    def squared_norms(self, chosen: _Indices, rates: _Table) -> _Values: ...
    def fit_margin(
        self,
        order: _Indices,
        spam: _Bytes,
        costs: _Values,
        norms: _Values,
        offsets: _Values,
        rates: _Table,
        duals: _Values,
        weights: _Table,
        bias: float,
        bias_rate: float,
    ) -> float: ...
    def fit_states(
        self, order: _Indices, in_body: _Bytes, paces: _Values, rates: _Table, emissions: _Table
    ) -> None: ...
    def margins(self, chosen: _Indices, weights: _Table) -> _Values: ...
    def group_margins(self, chosen: _Indices, weights: _Table, groups: _Bytes) -> _Values: ...
