from collections.abc import Iterable

class FieldPath:
    steps: tuple[str | int | slice, ...]
    def __init__(self, path: str, setting: str) -> None: ...

class Condition:
    path: FieldPath
    def __init__(self, condition: str, setting: str) -> None: ...

class Label:
    paths: list[FieldPath]
    def __init__(self, sources: Iterable[str], setting: str) -> None: ...
