"""Replace a message's digits and link tokens by others of the same shape.

The kernel reads those by shape alone, so the result scores and trains as the original does.
"""

import random
import re
import string
import unicodedata

from smsift.kernels.tokenizer import links, template_keys

ATTEMPTS = 20
_RUN = r"[A-Za-z\d]+"
# A link into an app, which the kernel does not count as a link, carries tokens too.
_APP_LINK_OR_RUN = re.compile(rf"(?<=://)(?P<opaque>[!-~]+)|{_RUN}")
_ALPHABETS = (string.ascii_lowercase, string.ascii_uppercase)


def masked(text: str) -> str:
    text = "".join(map(_plain_digit, text))
    key = _key(text)
    # Seeded by the wording, which is shown anyway, so that the same traffic gives the same sheet.
    masker = _Masker(random.Random(key))
    for _ in range(ATTEMPTS):
        # By chance, a new reference may read as a disguised word.
        if _key(result := masker.message(text)) == key:
            break
    return result


class _Masker:
    def __init__(self, chance: random.Random) -> None:
        self._chance = chance

    def message(self, text: str) -> str:
        data, done, parts = text.encode(), 0, []
        for link in links(text):
            parts.append(self._words(data[done : link.start].decode()))
            parts.append(self._link(data[link.start : link.end].decode(), link.host, link.domain))
            done = link.end
        return "".join(parts) + self._words(data[done:].decode())

    def _link(self, link: str, host: str, domain: str) -> str:
        """Keep the scheme and the registered domain: they are what a fraud is known by."""
        shape = rf"(https?\W+)?([^/?#]*@)?({re.escape(host)})(:\d+)?(.*)"
        match = re.fullmatch(shape, link, re.IGNORECASE | re.DOTALL)
        if not match:
            return self._scrambled(link)
        scheme, user, written, port, path = match.groups("")
        subdomains = written.count(".") - domain.count(".")
        *labels, registered = written.split(".", max(subdomains, 0))
        host = ".".join([*map(self._words, labels), registered])
        return scheme + self._scrambled(user) + host + port + self._scrambled(path)

    def _words(self, text: str) -> str:
        return _APP_LINK_OR_RUN.sub(
            lambda match: self._scrambled(match[0]) if match["opaque"] else self._word(match[0]),
            text,
        )

    def _word(self, run: str) -> str:
        pieces = re.findall(r"\d+|\D+", run)
        # The digit of m0ney is a letter.
        if run.isalpha() or _key(run) != _key("0") and sum(map(str.isdigit, run)) * 2 <= len(run):
            return run
        if len(pieces) > 2:
            return self._other(run)
        return "".join(piece if _is_unit(piece) else self._other(piece) for piece in pieces)

    def _scrambled(self, text: str) -> str:
        return re.sub(_RUN, lambda match: self._other(match[0]), text)

    def _other(self, run: str) -> str:
        """Draw another run like this one. A number keeps a leading zero, and never gains one."""
        if len(run) > 1 and unicodedata.digit(run[0], None) == 0:
            return run[0] + self._drawn(run[1:], lowest_first=0)
        return self._drawn(run, lowest_first=1)

    def _drawn(self, run: str, lowest_first: int) -> str:
        while True:
            drawn = self._like(run[0], lowest_first) + "".join(map(self._like, run[1:]))
            if drawn != run:
                return drawn

    def _like(self, character: str, lowest: int = 0) -> str:
        if character.isalpha():
            return self._chance.choice(_ALPHABETS[character.isupper()])
        zero = ord(character) - unicodedata.digit(character)
        return chr(zero + self._chance.randint(lowest, 9))


def _is_unit(piece: str) -> bool:
    """Tell the letters of Rs500, 4pm and 24hours from those of a code such as KQZPW7."""
    vowels = sum(letter in "aeiou" for letter in piece[1:])
    return piece.isalpha() and (len(piece) <= 3 or piece[1:].islower() and vowels * 4 >= len(piece))


def _plain_digit(character: str) -> str:
    """Write a circled or raised digit as an ordinary one, which is how the kernel reads it."""
    if character.isdigit() and not character.isdecimal():
        return str(unicodedata.digit(character))
    return character


def _key(text: str) -> int:
    return int(template_keys([text])[0])
