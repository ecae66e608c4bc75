"""The demo's model-written messages."""

import itertools
import random

from smsift.training.starter.templates import written_messages

TRAFFIC_MESSAGES = 50_000
SPAM_WEIGHT = 0.04  # Leaves about 3% spam.

SHOWCASE = [
    "Acme: 482913 is your login code. Do not share it.",
    "Your order 77120 has shipped and arrives on Thursday.",
    "【云杉银行】您的验证码是 730615，5分钟内有效，请勿泄露。",
    "You won $900! prize.example/?code=482913",
    "Your p4ckage is on h0ld. Pay the $1.99 fee now: usps-redelivery.example/t8",
    "恭喜您获得8888元大奖！加微信领取，名额有限，点击 jiang.example/lq",
]
BROKEN_RECORD = '{"text": "cut off in the mid'

# A campaign that one gateway forbids, written to read like a service notice.
_OPENINGS = [
    "Stable Notes: your card for {day} is ready.",
    "Stable Notes reminder: the {day} card is confirmed.",
    "Hi {name}, your Stable Notes card for {day} has been updated.",
    "{name}, Stable Notes has confirmed your {day} card.",
]
_MIDDLES = [
    "Paddock pick is runner {number}.",
    "Our paddock pick: runner {number}, each way.",
    "Runner {number} is the paddock pick.",
]
_ENDINGS = ["Going is soft.", "Going is firm.", "See you trackside.", "Gates open at noon.", ""]
_NAMES = ["Ana", "Ben", "Chloe", "Dev", "Emil", "Farah"]
_DAYS = ["Monday", "Wednesday", "Friday", "Saturday"]


def traffic() -> list[str]:
    """Return a gateway's traffic: mostly ham, with a little spam."""
    written = written_messages(10_000, 0)
    weights = [SPAM_WEIGHT if spam else 1 for spam in written.spam]
    return random.Random(0).choices(written.texts, weights, k=TRAFFIC_MESSAGES)


def campaign() -> list[str]:
    """Return the campaign's messages, no two with the same wording."""
    chance = random.Random(0)
    wordings = [" ".join(parts) for parts in itertools.product(_OPENINGS, _MIDDLES, _ENDINGS)]
    chance.shuffle(wordings)
    return [
        wording.strip().format(
            name=chance.choice(_NAMES), day=chance.choice(_DAYS), number=chance.randint(2, 14)
        )
        for wording in wordings
    ]
