"""Read a stream of one message a line as batches, in flat memory."""

import codecs
from collections.abc import Iterator
from io import BufferedIOBase

import numpy as np

from smsift.errors import InputError
from smsift.kernels.tokenizer import MAX_TEXT_BYTES
from smsift.worker.batch import Batch
from smsift.worker.line_ends import cut_lines

# No larger than a text may be, so only a block's first line can be over the limit.
_BLOCK_BYTES = MAX_TEXT_BYTES


def line_batches(
    stream: BufferedIOBase, name: str, sender: str | None, tenant: str | None
) -> Iterator[Batch]:
    """Yield the lines that have arrived, without waiting for a block to fill."""
    for number, block in enumerate(_blocks(stream, name)):
        if number == 0:
            block = _without_mark(block, name)
        lines, not_ascii = cut_lines(block.replace(b"\r\n", b"\n") if b"\r" in block else block)
        batch = Batch.of_texts(lines, sender, tenant)
        if len(lines[0]) > MAX_TEXT_BYTES or not _is_utf8(b"\n".join(not_ascii)):
            batch = _without_unreadable(batch, lines)
        yield batch


def _blocks(stream: BufferedIOBase, name: str) -> Iterator[bytes]:
    """Yield whole lines. Of an endless one, keep just enough to show that it is too long."""
    rest = b""
    while chunk := stream.read1(_BLOCK_BYTES):
        end = chunk.rfind(b"\n") + 1
        if end:
            yield rest + chunk[:end]
            rest = chunk[end:]
        elif len(rest) < 2 * MAX_TEXT_BYTES:
            rest += chunk
    if b"\r" in rest.rstrip():
        raise InputError(f"{name} ends its lines with carriage returns; save it with line feeds")
    if rest:
        yield rest + b"\n"


def _without_mark(block: bytes, name: str) -> bytes:
    if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{name} is UTF-16; save it as UTF-8")
    return block.removeprefix(codecs.BOM_UTF8)


def _without_unreadable(batch: Batch, lines: list[bytes]) -> Batch:
    causes = {number: cause for number, line in enumerate(lines) if (cause := _cause(line))}
    readable = [number not in causes for number in range(len(lines))]
    return batch._replace(
        texts=[line for line, keep in zip(lines, readable, strict=True) if keep],
        ends=np.cumsum(readable, dtype=np.int64),
        causes=causes,
    )


def _cause(line: bytes) -> str | None:
    if len(line) > MAX_TEXT_BYTES:
        return "text_too_long"
    return None if _is_utf8(line) else "invalid_utf8"


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
