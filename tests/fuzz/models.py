"""Target: a model file either raises ModelError, or loads and scores."""

import hashlib
import math
import sys
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np

from smsift import ModelError

with atheris.instrument_imports(include=["smsift"]):
    from smsift.kernels import modelfile
    from smsift.kernels.model import SCORERS, Model

MODELS = [Model.load(path) for path in sorted(Path().glob("*.smsift"))]
TEXTS = ["", "login code 482913", "win c a s h now! prize.example/a?b 恭喜中奖 รางวัล", b"\xff"]
DTYPES = ["?", "u1", "i1", "i2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
EDGES = [0.0, -0.0, 1.0, -1.0, 5e-324, 1e-160, 9e11, -9e11, 1e30, -1e30, math.inf, math.nan]
HEADER_VALUES = [None, True, 0, 1, 0.5, 5e-324, 1 << 63, "", [], {}, *SCORERS]


def check(data: bytes) -> None:
    # Mutation alone would never get past the checksum, nor often past the arrays' shapes.
    for file in (data, with_checksum(data), crafted(atheris.FuzzedDataProvider(data))):
        with suppress(ModelError):
            use(Model.from_bytes(file))


def use(model: Model) -> None:
    for text, score in zip(TEXTS, model.scores(TEXTS), strict=True):
        assert 0 <= score <= 1
        assert model.explain(text).score == score


def with_checksum(body: bytes) -> bytes:
    checksum = hashlib.sha256(body).digest()
    return modelfile.PREAMBLE.pack(modelfile.MAGIC, modelfile.FORMAT_VERSION, checksum) + body


def crafted(choices: atheris.FuzzedDataProvider) -> bytes:
    """Change a few parts of a sound model."""
    model = choices.PickValueInList(MODELS)
    header, arrays = dict(model.header), dict(model.arrays)
    for _ in range(choices.ConsumeIntInRange(1, 4)):
        name = choices.PickValueInList(sorted(arrays))
        match choices.ConsumeIntInRange(0, 7):
            case 0:
                key = choices.PickValueInList(sorted(header))
                header[key] = choices.PickValueInList(HEADER_VALUES)
            case 1:
                arrays[name + "?"] = arrays.pop(name)
            case 2:
                shape = choices.ConsumeIntListInRange(choices.ConsumeIntInRange(0, 3), 0, 8)
                arrays[name] = np.zeros(shape, choices.PickValueInList(DTYPES))
            case _:
                arrays[name] = overwritten(arrays[name], choices)
    return modelfile.pack(header, arrays)


def overwritten(array: np.ndarray, choices: atheris.FuzzedDataProvider) -> np.ndarray:
    """Keep the type and the shape, and set one value or all that follow it."""
    changed = array.flatten()
    start = choices.ConsumeIntInRange(0, array.size)
    end = None if choices.ConsumeBool() else start + 1
    if array.dtype == np.float64 and choices.ConsumeBool():
        changed[start:end] = choices.PickValueInList(EDGES)
    else:
        raw = choices.ConsumeBytes(array.itemsize).ljust(array.itemsize, b"\0")
        changed[start:end] = np.frombuffer(raw, array.dtype)
    return changed.reshape(array.shape)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
