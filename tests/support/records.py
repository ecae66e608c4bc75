"""Records without a broker, and a model whose scores a test can read off the text."""

import json
import re
from pathlib import Path

import numpy as np
from confluent_kafka import Message

from smsift import settings
from smsift.worker.judge import Judge
from smsift.worker.record_settings import JudgeSettings

EXAMPLES = Path(__file__).parents[2] / "examples"
HAM_TEXT = "Acme: 482913 is your login code. Do not share it."
SPAM_TEXT = "You won $900! prize.example/?code=482913"


class StatedScores:
    """Gives a text the score that it states, as in `p=0.95`, and otherwise 0."""

    id = "0123456789abcdef"

    def __init__(self, threshold=0.9):
        self.threshold = threshold

    def assess(self, texts, listener=None):
        texts = [text.decode() if isinstance(text, bytes) else text for text in texts]
        stated = [re.search(r"p=([\d.e-]+)", text) for text in texts]
        scores = np.array([float(found[1]) if found else 0.0 for found in stated])
        return scores, np.zeros(len(texts), np.uint32)


def message(value, **parts):
    """Make a consumed message. A dict or list is written as JSON."""
    if isinstance(value, dict | list):
        value = json.dumps(value).encode()
    return Message(value=value, **parts)


def gateway_settings(name):
    arguments = ["--config", str(EXAMPLES / "gateways" / f"{name}.toml")]
    return settings.resolve(JudgeSettings, arguments, "test", set)


def rulings(judge_settings, messages, model=None):
    judge = Judge(judge_settings)
    try:
        return judge.rule(model or StatedScores(), messages)
    finally:
        judge.close()


def header(value, model=None, **options):
    """Return the header that one record gets under these settings."""
    record = value if isinstance(value, Message) else message(value)
    return json.loads(rulings(JudgeSettings(**options), [record], model).headers[0])
