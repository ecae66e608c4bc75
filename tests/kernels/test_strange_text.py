"""When a model of the kernel `combined-body` is too unsure of a language to hold a text."""

import numpy as np
import pytest

from smsift.kernels.features import TABLE_SIZE, feature_rows
from smsift.training.default.weights import Weights

KNOWN_FILLER, STRANGE_FILLER = "well then ", "hmm okay "
LURE, LINK = "claim your cash prize today ", "bit.ly/3xYz"


def holds(text, known, kernel="combined-body"):
    """Score with a model that holds all that it can read."""
    emissions, familiar = np.ones(TABLE_SIZE, np.float32), np.zeros(TABLE_SIZE, np.bool_)
    emissions[feature_rows([KNOWN_FILLER + STRANGE_FILLER])[0][:, 0]] = -50
    familiar[feature_rows([known])[0]] = True
    weights = Weights(
        kernel,
        centroid=np.zeros(TABLE_SIZE, np.float32),
        emissions=emissions,
        familiar=familiar,
        bias=3,
        gain_scale=0,
        gain_cap=10,
        switch_cost=3,
        disguise=0,
        strange=-4.5,
        harmless=0,
    )
    return weights.to_model({"threshold": 0.55}).classify(text).verdict == "spam"


@pytest.mark.parametrize(
    ("text", "is_held", "by_stored_kernel"),
    [
        (LURE, True, True),
        ("other words altogether", False, False),
        (STRANGE_FILLER * 20 + LURE, True, False),
        (STRANGE_FILLER * 20 + "claim today", False, False),
        ((KNOWN_FILLER + STRANGE_FILLER) * 3 + LINK, False, True),
        (KNOWN_FILLER + LINK, False, True),
        (KNOWN_FILLER * 3 + LINK, True, True),
    ],
)
def test_filler_neither_excuses_a_body_nor_blames_one(text, is_held, by_stored_kernel):
    assert holds(text, KNOWN_FILLER + LURE) == is_held
    assert holds(text, KNOWN_FILLER + LURE, "combined") == by_stored_kernel
