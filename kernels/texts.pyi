from collections.abc import Iterable

MAX_TEXT_BYTES: int

class Texts:
    count: int
    longest: int
    def __init__(self, texts: Iterable[str | bytes]) -> None: ...
