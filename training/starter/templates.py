"""Turn the model-written templates into messages."""

import re
import zlib
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from smsift.training.corpus import Corpus
from smsift.training.starter import inventions

FOLDER = Path(__file__).with_name("templates")
SLOT = re.compile(r"\{([^{}]*)\}")
DIGITS = re.compile(r"\d{3,}")
HELD_OUT_ONE_IN = 12


class Template(NamedTuple):
    spam: bool
    category: str
    text: str
    file: str

    @property
    def held_out(self) -> bool:
        return zlib.crc32(self.text.encode()) % HELD_OUT_ONE_IN == 0

    def write(self, random: Random) -> str:
        def fill(slot: re.Match[str]) -> str:
            if "|" in slot[1]:
                return random.choice(slot[1].split("|"))
            return inventions.fill(slot[1], random)

        def vary(digits: re.Match[str]) -> str:
            return digits[0][:-2] + f"{random.randrange(100):02}"

        return SLOT.sub(fill, DIGITS.sub(vary, self.text)).replace("\\n", "\n")


@cache
def all_templates() -> tuple[Template, ...]:
    return tuple(
        Template(label == "spam", category, text, path.stem)
        for path in sorted(FOLDER.glob("*.tsv"))
        for label, category, text in (
            line.split("\t") for line in path.read_text("utf-8").splitlines()[1:]
        )
    )


def training_templates() -> list[Template]:
    return [each for each in all_templates() if not each.held_out]


def write_all(templates: list[Template], seed: int) -> Corpus:
    """Write one message from each template."""
    random = Random(seed)
    return Corpus(
        [template.write(random) for template in templates],
        np.array([template.spam for template in templates], bool),
        [template.category for template in templates],
    )


def held_out_templates() -> Corpus:
    """One message from each template that the starter model never trains on."""
    return write_all([each for each in all_templates() if each.held_out], seed=0)


def written_messages(count: int, seed: int) -> Corpus:
    """Varied sample messages, for demonstrations, tests and benchmarks."""
    return write_all(Random(seed).choices(all_templates(), k=count), seed)
