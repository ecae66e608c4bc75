import hashlib
import os
import struct

import numpy as np
import pytest

from smsift import InputError, Model, ModelError
from smsift.kernels import modelfile


@pytest.fixture(scope="module")
def starter():
    return Model.starter()


def test_saved_model_loads_with_the_same_id_and_leaves_no_draft(starter, tmp_path):
    starter.save(tmp_path / "a.smsift")
    assert Model.load(tmp_path / "a.smsift").id == starter.id
    assert [path.name for path in tmp_path.iterdir()] == ["a.smsift"]


def test_saving_never_replaces_what_is_not_a_file(starter, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not a regular file"):
        starter.save(tmp_path / "pipe")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "not a smsift model"),
        (lambda data: b"label,text\n" * 20, "not a smsift model"),
        (lambda data: data[:-1], "corrupt or cut short"),
        (lambda data: data[:999] + bytes([data[999] ^ 1]) + data[1000:], "corrupt or cut short"),
        (lambda data: data[:8] + struct.pack("<I", 2) + data[12:], "format 2"),
        (lambda data: data + bytes(modelfile.MAX_MODEL_BYTES), "over the limit"),
    ],
)
def test_damaged_file_is_refused_with_its_name_and_the_cause(starter, tmp_path, damage, cause):
    path = tmp_path / "bad.smsift"
    path.write_bytes(damage(starter.to_bytes()))
    with pytest.raises(ModelError, match=f"bad.smsift: .*{cause}"):
        Model.load(path)


@pytest.mark.parametrize(
    ("header", "arrays"),
    [
        ({"threshold": 0}, {}),
        ({"threshold": "high"}, {}),
        ({"kernel": "newer"}, {}),
        ({"validation": []}, {}),
        ({}, {"weights": np.zeros(16, np.int32)}),
        ({}, {"weights": np.zeros(1 << 19, np.int8)}),
        ({}, {"scales": np.full(8, np.nan)}),
    ],
)
def test_crafted_model_with_a_true_checksum_is_refused(starter, header, arrays):
    with pytest.raises(ModelError):
        Model.build(starter.header | header, starter.arrays | arrays)


def test_model_of_format_1_keeps_its_layout():
    header, arrays = b'{"a":1}', b'{"x":{"dtype":"U8","shape":[2],"data_offsets":[0,2]}}'
    body = struct.pack("<I", len(header)) + header + struct.pack("<Q", len(arrays)) + arrays + b"ab"
    checksum = hashlib.sha256(body).digest()
    found = modelfile.unpack(b"\x89smsift\n\x01\0\0\0" + checksum + body)
    assert (*found[:2], found[2]["x"].tobytes()) == (checksum[:8].hex(), {"a": 1}, b"ab")
