from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

class Words(NamedTuple):
    hashes: NDArray[np.uint64]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]
    numbers: NDArray[np.bool_]

def read_words(texts: Iterable[str | bytes], stems: bool) -> Words: ...
def spell_words(text: str | bytes, stems: bool) -> list[str]: ...
def positions(keys: NDArray[np.uint64], hashes: NDArray[np.uint64]) -> NDArray[np.int32]: ...
