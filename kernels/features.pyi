from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

GROUPS: tuple[str, ...]
TABLE_SIZE: int

def slot_groups() -> NDArray[np.uint8]: ...
def feature_rows(
    texts: Iterable[str | bytes],
) -> tuple[NDArray[np.uint32], NDArray[np.int64], NDArray[np.uint32]]: ...
def offers_contact(texts: Iterable[str | bytes]) -> NDArray[np.bool_]: ...
