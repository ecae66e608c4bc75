"""The model file: a fixed preamble, a JSON header, and arrays in safetensors form."""

import hashlib
import struct
from collections.abc import Mapping
from typing import Any

import msgspec
import safetensors.numpy
from numpy.typing import NDArray

from smsift.errors import ModelError

FORMAT_VERSION = 1
MAX_MODEL_BYTES = 64 << 20
MAX_HEADER_BYTES = 1 << 20

MAGIC = b"\x89smsift\n"
# The magic, the format version, and the SHA-256 of all that follows.
PREAMBLE = struct.Struct("<8sI32s")
HEADER_SIZE = struct.Struct("<I")

Header = dict[str, Any]
Arrays = dict[str, NDArray[Any]]


def pack(header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """Write a model. Equal contents give equal bytes."""
    text = msgspec.json.encode(header, order="sorted", enc_hook=lambda number: number.item())
    contiguous = {name: array.copy(order="C") for name, array in arrays.items()}
    body = HEADER_SIZE.pack(len(text)) + text + safetensors.numpy.save(contiguous)
    return PREAMBLE.pack(MAGIC, FORMAT_VERSION, hashlib.sha256(body).digest()) + body


def unpack(data: bytes) -> tuple[str, Header, Arrays]:
    """Check a model's bytes, and give its id, header and arrays."""
    if len(data) > MAX_MODEL_BYTES:
        raise ModelError(f"the model is over the limit of {MAX_MODEL_BYTES >> 20} MiB")
    if len(data) < PREAMBLE.size + HEADER_SIZE.size or not data.startswith(MAGIC):
        raise ModelError("not a smsift model; `smsift train` makes one")
    _, version, checksum = PREAMBLE.unpack_from(data)
    if version != FORMAT_VERSION:
        raise ModelError(
            f"the model has format {version} and this release reads format {FORMAT_VERSION}; "
            "upgrade smsift"
        )
    if hashlib.sha256(memoryview(data)[PREAMBLE.size :]).digest() != checksum:
        raise ModelError("the model is corrupt or cut short: its checksum does not match")
    (size,) = HEADER_SIZE.unpack_from(data, PREAMBLE.size)
    if size > MAX_HEADER_BYTES:
        raise ModelError(f"the model's header is over the limit of {MAX_HEADER_BYTES >> 20} MiB")
    start = PREAMBLE.size + HEADER_SIZE.size
    try:
        header = msgspec.json.decode(data[start : start + size], type=Header)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError):
        raise ModelError("the model's header is not a JSON object") from None
    try:
        arrays = safetensors.numpy.load(data[start + size :])
    except (safetensors.SafetensorError, KeyError, ValueError, TypeError):
        raise ModelError("the model's arrays cannot be read") from None
    return checksum[:8].hex(), header, arrays
