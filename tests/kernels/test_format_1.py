"""A stored model of format 1 must keep giving the same scores. A failure here breaks users."""

import hashlib

import numpy as np
import pytest

from smsift import Model
from smsift.kernels.bundled import read_table

TABLES = "brands.tsv characters.zlib hosting.txt messengers.txt senders.txt shorteners.txt"
TABLES += " stop-words.txt suffixes.txt words.txt"
SCORES = {
    "Acme: 482913 is your login code. Do not share it.": 0.189054,
    "Paid $1,250.00 on 14/03/26 at 09:30, ref QW4E5RT6. Call (800) 555-0100": 0.330298,
    "FR33 m o n e y at https://usps-parcel.example/t/8K2 or bit.ly/3xYz 💰": 0.853143,
    "Ваш код 4821, скидкa": 0.500528,
    "您的驗證碼是482913，请勿泄露": 0.375066,
    "รหัสของคุณคือ 4821": 0.104500,
    "Café: mail a@b.example, see www.paypal.com": 0.501426,
}
DETAILED_SCORES = [0.210422, 0.353562, 0.919138, 0.402658, 0.289666, 0.118514, 0.500088]
BODY_SCORES = [0.210422, 0.353562, 0.836133, 0.402658, 0.289666, 0.118514, 0.500088]


def test_tables_are_those_that_format_1_was_trained_with():
    digest = hashlib.sha256(b"".join(map(read_table, TABLES.split()))).hexdigest()
    assert digest[:16] == "2ed1232d63798ae3"


def stored(kernel):
    slots = np.arange(1 << 19)
    centroid, emissions = slots * 7919 % 2001 - 1000, slots * 104729 % 2001 - 1000
    arrays = {
        "weights": (centroid * 65536 + emissions).astype(np.int32),
        "familiar": np.full(1 << 16, 0x77, np.uint8),
        "scales": np.array([-0.5, 0.001, 1.5, -4, -1, 0.0001, 9000, 800]),
        "emission_step": np.array([0.001]),
    }
    if kernel != "combined":
        arrays["details"] = np.column_stack([centroid, slots % 97])[: 1 << 18].astype(np.int16)
        arrays["detail_scales"] = np.array([-3, 0.5, 0.25, 0.01])
    return Model.build({"kernel": kernel, "threshold": 0.5}, arrays)


@pytest.mark.parametrize(("text", "score"), SCORES.items())
def test_stored_weights_give_the_scores_they_always_gave(text, score):
    assert stored("combined").classify(text).score == pytest.approx(score, abs=1e-6)


def test_stored_details_give_the_scores_they_always_gave():
    assert stored("combined-details").scores(SCORES) == pytest.approx(DETAILED_SCORES, abs=1e-6)


def test_stored_weights_that_judge_the_body_apart_give_the_scores_they_always_gave():
    assert stored("combined-body").scores(SCORES) == pytest.approx(BODY_SCORES, abs=1e-6)


@pytest.mark.parametrize(
    ("kernel", "score"),
    [("combined", 0.888869), ("combined-details", 0.949555), ("combined-body", 0.980895)],
)
def test_stored_weights_score_a_text_of_several_parts_as_they_always_did(kernel, score):
    assert stored(kernel).classify(" ".join(SCORES)).score == pytest.approx(score, abs=1e-6)
