"""The tricks that senders use to slip past filters, for training against them and measuring."""

import re
from collections.abc import Callable
from random import Random

from smsift.kernels.tokenizer import links

WORD = re.compile(r"(?<!\S)[A-Za-z]{4,}(?![^\s.,!?:]|[.:]\S)")
SHARE_OF_WORDS = 0.7


def _table(letters: str, first: int) -> dict[int, int]:
    return {ord(letter): first + place for place, letter in enumerate(letters)}


LOWER = "abcdefghijklmnopqrstuvwxyz"
WIDE = _table(LOWER, 0xFF41) | _table(LOWER.upper(), 0xFF21)
BOLD = _table(LOWER.upper() + LOWER, 0x1D400)
CYRILLIC = str.maketrans("aceopxy", "асеорху")
LEET = str.maketrans("oeiaOEIA", "03140314")
ALPHABETS = {"words": LOWER, "references": LOWER + "0123456789", "numbers": "0123456789"}

TRICKS: dict[str, Callable[[str], str]] = {
    "full width": lambda word: word.translate(WIDE),
    "styled letters": lambda word: word.translate(BOLD),
    "invisible characters": "\u200b".join,
    "look-alikes": lambda word: word.translate(CYRILLIC),
    "digits for letters": lambda word: word.translate(LEET),
    "dotted words": lambda word: f"{word[:2]}.{word[2:]}",
    "spaced letters": " ".join,
}


def disguise(text: str, trick: str, random: Random) -> str:
    """Apply a trick to most words, leaving links as they are so that they still open."""
    change = TRICKS[trick]
    return WORD.sub(lambda w: change(w[0]) if random.random() < SHARE_OF_WORDS else w[0], text)


def noise(kind: str, random: Random) -> list[str]:
    """Give random strings, such as spammers add to make each copy unique."""
    return ["".join(random.choices(ALPHABETS[kind], k=random.randint(3, 10))) for _ in range(5000)]


def pad(text: str, chat: list[str], random: Random, words: int = 20) -> str:
    """Hide a text among so many words of chat."""
    filler = _filler(chat, random, words)
    before = random.choice([0, words // 2, words])
    return " ".join([*filler[:before], text, *filler[before:]])


def interrupt(text: str, chat: list[str], random: Random, words: int = 20) -> str:
    """Put so many words of chat before a text's first link, or if it has none, anywhere."""
    pieces = text.split()
    linked = (place for place, piece in enumerate(pieces) if links(piece))
    place = next(linked, random.randrange(len(pieces)))
    return " ".join([*pieces[:place], *_filler(chat, random, words), *pieces[place:]])


def _filler(chat: list[str], random: Random, words: int) -> list[str]:
    filler: list[str] = []
    while len(filler) < words:
        filler += random.choice(chat).split()
    return filler[:words]
