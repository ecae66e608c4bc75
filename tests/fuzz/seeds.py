"""What the fuzzer starts from: model-written messages, a model of each kernel, and pieces."""

from pathlib import Path

from smsift import Model
from smsift.kernels import modelfile
from smsift.kernels.combined import KERNELS
from smsift.training.papers import train_paper
from smsift.training.recipe import train
from smsift.training.starter.templates import written_messages

DICTIONARY = "pieces.dict"
CHAT = "lol yeah i think she was gonna sleep haha ok dear"
LINKS = "http:// https:// www. .com .co.uk .ck .Click .github.io bit.ly/ wa.me/ xn-- paypal :80 ?a="
NUMBERS = "+44 (020) 1.250.000 10.0.0.1 2026-03-14 09:30 **1234 $9 €5 ٣ ４"
DISGUISES = "m0ney mo.ney m-o-n-e-y fr@ud ca$h pаypal пpивет 𝐟𝐫𝐞𝐞 ﬃ ℀ ⒜ … ß"
SCRIPTS = "中国 國 研究生命 ก รางวัล カ \ufa6c \U00020000 💰 \u200b \u0301 \ufe0f \U000e0041"
JSON = '"kernel" "threshold" "dtype" "shape" "data_offsets" "__metadata__" null true 1e999 [[ {}'
DTYPES = '"BOOL" "I8" "U64" "F16" "BF16" "F8_E4M3" "F8_E8M0" "F4" "C64" 18446744073709551615'
# Cut short, overlong, a surrogate, past U+10FFFF, and the tokenizer's own marks.
BROKEN = [b"\xe4\xb8", b"\xe0\x81\xa1", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\x02", b"\x03"]

POLICY = """
[[block]]
id = "blocked"
phrases = ["free", "your code is", "中国", "win 900"]
domains = ["bit.ly", "xn--pypal-4ve.com"]
phones = ["+44 20 7946 0000", "87121"]
[[allow]]
id = "allowed"
domains = ["paypal.com"]
"""


def write(folder: Path) -> None:
    corpus = written_messages(400, seed=0)
    gapped = [text.replace(" ", f" {CHAT} ", 4) for text in corpus.texts[:50]]
    _write_inputs(folder / "texts", [text.encode() for text in corpus.texts + gapped])

    (folder / "policy.toml").write_text(POLICY, encoding="utf-8")
    Model.starter().save(folder / "starter.smsift")
    trained = train(written_messages(2000, seed=0))
    for kernel in KERNELS:
        stored = Model.build(trained.header | {"kernel": kernel}, trained.arrays)
        stored.save(folder / f"{kernel}.smsift")
    for method in ("hmm", "de"):
        train_paper(corpus, method, seed=0).save(folder / f"paper-{method}.smsift")
    # Three short texts make a model small enough to be an input.
    few = corpus.take([corpus.spam.argmin(), corpus.spam.argmax(), 0])
    few.texts[:] = ["login code", "win cash", "hello"]
    files = [train_paper(few, method, seed=0).to_bytes() for method in ("hmm", "de")]
    bodies = [file[modelfile.PREAMBLE.size :] for file in files]
    _write_inputs(folder / "models", files + bodies)

    pieces = " ".join([LINKS, NUMBERS, DISGUISES, SCRIPTS, JSON, DTYPES]).encode().split() + BROKEN
    escaped = ["".join(f"\\x{byte:02x}" for byte in piece) for piece in pieces]
    (folder / DICTIONARY).write_text("".join(f'"{piece}"\n' for piece in escaped))


def _write_inputs(folder: Path, inputs: list[bytes]) -> None:
    folder.mkdir(exist_ok=True)
    for index, data in enumerate(inputs):
        (folder / f"seed-{index}").write_bytes(data)
