from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

DETAIL_SLOTS: int

def detail_rows(
    texts: Iterable[str | bytes], starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]: ...
