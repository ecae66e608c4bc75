"""How a verdict is written: the bytes that stand before its score, and those after."""

from functools import lru_cache

import msgspec

from smsift.worker.decisions import Outcome

Frame = tuple[bytes, bytes]


@lru_cache(maxsize=4096)
def json_frame(model_id: str, outcome: Outcome) -> Frame:
    """The `smsift` header."""
    fields: dict[str, object] = {"verdict": outcome.verdict}
    fields |= {"cause": outcome.cause} if outcome.cause else {"score": None, "model": model_id}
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
