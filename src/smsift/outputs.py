"""Files that commands write."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from smsift.errors import InputError


def require_writable(path: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before the long work and not after it, an output that cannot or must not be made."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if path.exists():
        if any(each and each.exists() and path.samefile(each) for each in inputs):
            raise InputError(f"cannot write {path}: it is one of the inputs")
        if not os.access(path, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        if not path.is_file():
            return
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
