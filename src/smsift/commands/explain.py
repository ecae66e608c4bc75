"""`smsift explain`: why one message gets its verdict."""

import math
import sys
from dataclasses import dataclass
from typing import Any

import msgspec

from smsift.errors import InputError
from smsift.settings import argument
from smsift.worker.text_settings import TextSettings


@dataclass(frozen=True, kw_only=True)
class Options(TextSettings):
    """Show why a message gets its verdict: the rule or the score, each word, and each link."""

    text: str = argument("the message, in quotes")


def run(options: Options) -> int:
    report = _report(options)
    output = msgspec.json.encode(report) if options.json else "\n".join(_lines(report)).encode()
    sys.stdout.buffer.write(output + b"\n")
    return 0


def _report(options: Options) -> dict[str, Any]:
    from smsift.worker.batch import Batch
    from smsift.worker.decisions import Decisions, shown_score

    try:
        options.text.encode()
    except UnicodeEncodeError:
        raise InputError("TEXT is not UTF-8") from None
    model, policy = options.load_model(), options.load_policy()
    explanation = model.explain(options.text)
    batch = Batch.of_texts([options.text], options.sender, options.tenant)
    decisions = Decisions(model, batch, policy)
    outcome, threshold = decisions.outcome(0), float(decisions.thresholds[0])
    return {
        "verdict": outcome.verdict,
        "score": float(shown_score(decisions.scores[0], threshold)),
        "threshold": threshold,
        "model": model.id,
        "reasons": outcome.reasons,
        "rule": outcome.reasons[0] if outcome.by_rule else None,
        "shadow": outcome.shadow,
        "folded": explanation.folded,
        "words": [
            {"word": word, "state": state, "weight": round(float(weight), 4)}
            for word, state, weight in explanation.words
        ],
        "links": [
            {"host": host, "domain": domain, "findings": findings}
            for host, domain, findings in explanation.links
        ],
    }


def _lines(report: dict[str, Any]) -> list[str]:
    verdict = report["verdict"]
    if report["rule"]:
        verdict += f", by policy rule {report['rule']}, whatever the score"
    elif report["reasons"]:
        verdict += f" ({', '.join(report['reasons'])})"
    if report["shadow"]:
        verdict += "; delivered in shadow mode"
    # Rounded up, the threshold is the lowest score that can be shown beside spam.
    threshold = math.ceil(round(report["threshold"] * 10_000, 8)) / 10_000
    lines = [
        f"verdict  {verdict}",
        f"score    {report['score']:.4f} (spam from {threshold:.4f})",
        f"model    {report['model']}",
        f"read as  {_printable(report['folded'])}",
    ]
    for link in report["links"]:
        findings = ", ".join(link["findings"]) or "no findings"
        lines.append(_printable(f"link     {link['host']} (domain {link['domain']}): {findings}"))
    if report["words"]:
        lines += ["", f"{'weight':>7}  {'state':<8}word"]
    return lines + [
        f"{word['weight']:+7.2f}  {word['state']!s:<8}{_printable(word['word'])}"
        for word in report["words"]
    ]


def _printable(text: str) -> str:
    """A message must not steer the terminal that shows it."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
