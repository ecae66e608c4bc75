"""How a verdict is written: the bytes that stand before its score, and those after."""

from functools import lru_cache

import msgspec

from smsift.worker.decisions import Outcome

Frame = tuple[bytes, bytes]


@lru_cache(maxsize=4096)
def header_frame(model_id: str, outcome: Outcome) -> Frame:
    """The `smsift` header."""
    return _json_frame(outcome, model=model_id)


@lru_cache(maxsize=4096)
def json_line_frame(outcome: Outcome) -> Frame:
    before, after = _json_frame(outcome)
    return before, after + b"\n"


@lru_cache(maxsize=4096)
def text_line_frame(outcome: Outcome) -> Frame:
    """Verdict, score and reasons, separated by tabs."""
    why = outcome.cause or ",".join(outcome.reasons)
    return f"{outcome.verdict}\t".encode(), f"\t{why}\n".encode() if why else b"\n"


def _json_frame(outcome: Outcome, **origin: str) -> Frame:
    fields: dict[str, object] = {"verdict": outcome.verdict}
    fields |= {"cause": outcome.cause} if outcome.cause else {"score": None, **origin}
    if outcome.reasons:
        fields["reasons"] = outcome.reasons
    if not outcome.scored and not outcome.cause:
        fields["unscored"] = True
    if outcome.shadow:
        fields["shadow"] = True
    whole = msgspec.json.encode(fields)
    if not outcome.scored:
        return whole, b""
    before, _, after = whole.partition(b"null")
    return before, after
