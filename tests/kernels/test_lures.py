"""When the words around a risky link are judged apart from the rest of the body."""

import numpy as np
import pytest

from smsift import Model, ModelError
from smsift.kernels.features import TABLE_SIZE, feature_rows
from smsift.training.default.weights import Weights

BAIT, CALM, LINK = "prize ", "code ", "bit.ly/3xYz "


def model(lure_cost=3.0):
    """Each word of bait weighs 2, and each calm word -2."""
    centroid = np.zeros(TABLE_SIZE, np.float32)
    centroid[feature_rows([BAIT + "ก 奖 " + CALM])[0][:, 0]] = 2, 2, 2, -2
    weights = Weights(
        "combined-body",
        centroid=centroid,
        emissions=np.ones(TABLE_SIZE, np.float32),
        familiar=np.ones(TABLE_SIZE, np.bool_),
        bias=0,
        gain_scale=0,
        gain_cap=10,
        switch_cost=3,
        disguise=0,
        strange=0,
        harmless=0,
        lure_cost=lure_cost,
    )
    return weights.to_model({"threshold": 0.55})


@pytest.mark.parametrize(
    "text",
    [
        CALM * 16 + BAIT * 13 + LINK,
        LINK + BAIT * 13 + CALM * 16,
        CALM * 40 + BAIT * 6 + LINK + BAIT * 7 + CALM * 40,
        "a.example " + CALM * 20 + BAIT * 13 + LINK,
    ],
)
def test_lure_keeps_its_own_margin_less_the_cost(text):
    odds = 2 * 13 / np.sqrt(16 + 4) - 3

    assert model().classify(text).score == pytest.approx(1 / (1 + np.exp(-odds)))
    assert model(lure_cost=None).classify(text).verdict == "ham"


@pytest.mark.parametrize(
    "text",
    [
        CALM * 15 + BAIT * 13 + LINK,
        CALM * 30 + BAIT * 6 + LINK,
        CALM * 30 + BAIT * 13,
        CALM * 30 + BAIT * 13 + "paypal.com",
        CALM * 30 + BAIT * 13 + CALM * 20 + LINK,
        CALM * 30 + "ก " * 13 + LINK,
        CALM * 30 + "奖 " * 13 + LINK,
    ],
    ids=["little else", "short", "no link", "known link", "far link", "Thai", "Chinese"],
)
def test_body_is_otherwise_judged_whole(text):
    assert model().classify(text) == model(lure_cost=None).classify(text)


@pytest.mark.parametrize("cost", [[-1.0], [np.nan], [], [1.0, 2.0]])
def test_crafted_cost_is_refused(cost):
    with pytest.raises(ModelError, match="lure_cost"):
        Model.build(model().header, model().arrays | {"lure_cost": np.array(cost)})
