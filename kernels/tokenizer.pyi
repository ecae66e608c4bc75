from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_TEXT_BYTES: int

class Listener: ...

class FoundLink(NamedTuple):
    start: int
    end: int
    host: str
    folded_host: str
    domain: str
    findings: int

def words(text: str | bytes) -> list[str]: ...
def fold(text: str | bytes) -> str: ...
def links(text: str | bytes) -> list[FoundLink]: ...
def template_keys(texts: Iterable[str | bytes]) -> NDArray[np.uint64]: ...
