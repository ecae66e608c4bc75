"""End written login codes with a link to their sender, as real ones often end."""

import re
from random import Random

from smsift.training.corpus import Corpus
from smsift.training.starter.templates import FOLDER, Template, write_all

ANY_LANGUAGE = ["{site:NAME}", "{site:NAME}", "@{host:NAME} #482913"]
WORDED_SHARE, NAMED_SHARE = 0.75, 0.6
CAPITALISED = re.compile(r"(?<![{|])\b(?!Your|This|Please)[A-Z][A-Za-z]{3,}\b")


def with_links(codes: list[Template], seed: int) -> Corpus:
    """Write one message from each template."""
    random = Random(seed)
    english = (FOLDER / "code-endings.txt").read_text("utf-8").splitlines()
    ended = []
    for code in codes:
        worded = code.file.startswith("english") and random.random() < WORDED_SHARE
        ending = random.choice(english if worded else ANY_LANGUAGE)
        sender = CAPITALISED.search(code.text) if random.random() < NAMED_SHARE else None
        name = sender[0].lower() if sender else ""
        ended.append(code._replace(text=f"{code.text} {ending.replace('NAME', name)}"))
    return write_all(ended, seed)
