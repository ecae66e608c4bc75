from collections.abc import Callable, Iterable

MAX_SENDER_LENGTH: int

class BlockedSenders:
    def __init__(self, keys_of: Callable[[str], Iterable[str]]) -> None: ...
    def add(self, key: str, tenant: int, rule: int) -> None: ...
