"""Target: any bytes as a message, through every kernel and a policy. Nothing may raise."""

import sys
from pathlib import Path

import atheris
import numpy as np

from smsift import Model
from smsift.kernels import tokenizer
from smsift.worker.batch import Batch
from smsift.worker.decisions import Decisions
from smsift.worker.policy import Policy

MODELS = [Model.load(path) for path in sorted(Path().glob("*.smsift"))]
POLICY = Policy.load(Path("policy.toml"))
# Leaves letters, digits and marks in the reused buffers, just past the end of a shorter text.
LITTER = "a1.中b-ก@".encode()


def check(text: bytes) -> None:
    before = LITTER * (len(text) // len(LITTER) + 8)
    # The tokenizer's buffers share one allocation, where AddressSanitizer sees no borders. A read
    # past the end of one shows here instead, as a result that depends on the text before.
    assert tokenizer.template_keys([text])[0] == tokenizer.template_keys([before, text])[1]
    assert all(tokenizer.words(text))
    end = 0
    for link in tokenizer.links(text):
        assert end <= link.start <= link.end <= len(text)
        assert link.domain and link.folded_host.endswith(link.domain)
        end = link.end
    for model in MODELS:
        score = model.classify(text).score
        assert 0 <= score <= 1
        assert score == model.scores([before, text])[1] == model.explain(text).score
    batch = Batch([text, before, text], np.arange(1, 4), None, None, {}, [])
    decisions = Decisions(MODELS[0], batch, POLICY)
    assert decisions.outcome(0) == decisions.outcome(2)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
