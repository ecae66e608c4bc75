"""Target: any bytes as a message, through the tokenizer and every kernel. Nothing may raise."""

import sys
from pathlib import Path

import atheris

from smsift import Model
from smsift.kernels import tokenizer

MODELS = [Model.load(path) for path in sorted(Path().glob("*.smsift"))]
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


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
