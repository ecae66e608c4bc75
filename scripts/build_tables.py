"""Rebuild the tokenizer's tables in kernels/data from Unicode's data and kept libraries.

Run with `uv run --group tables scripts/build_tables.py`. Models depend on these tables:
see docs/architecture.md before committing a change to them.
"""

import re
import unicodedata
import zlib
from array import array
from importlib.resources import files
from pathlib import Path

from confusable_homoglyphs import confusables

DATA = Path(__file__).parent.parent / "kernels" / "data"
# As in kernels/characters.pyx.
TABLE_SIZE = 0x20000
ASCII, STYLED, INVISIBLE, LETTER, HAN, GLYPH, ACCENT = range(7)
KIND_SHIFT, TWIN_SHIFT = 21, 24
EMOJI_MARK = "\x01"

UNSPACED = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "HIRAGANA", "KATAKANA", "CJK")
LATIN_NAME = re.compile(
    r"LATIN (?:(SMALL|CAPITAL) )?LETTER (SMALL CAPITAL )?(?:DOTLESS )?([A-Z])(?: WITH .*)?$"
)


def packed(kind: int, text: str) -> int:
    return kind << KIND_SHIFT | sum(ord(each) << 7 * place for place, each in enumerate(text))


def twin(character: str, script: str) -> str:
    """Find the letter of `script` that Unicode lists as confusable with `character`."""
    found = [each["c"] for each in confusables.confusables_data.get(character, [])]
    if script == "LATIN":
        letters = [each for each in found if len(each) == 1 and each.isascii() and each.isalpha()]
        if letters == ["l"] and character.isupper():
            return "I"
        if not letters and len(found) == 1 and len(found[0]) == 1:
            named = LATIN_NAME.match(unicodedata.name(found[0], ""))
            return named[3].lower() if named else ""
    else:
        letters = [each.lower() for each in found if len(each) == 1 and "\u0410" <= each < "\u0450"]
    return letters[0] if letters else ""


def entry(character: str, simplified: dict[str, str]) -> int:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    normal = unicodedata.normalize("NFKC", character)
    if character.isspace():
        return packed(ASCII, " ")
    if category in ("Cf", "Cc") or "FILLER" in name or "VARIATION SELECTOR" in name:
        return packed(INVISIBLE, "")
    if name.startswith("COMBINING") or character == "\u0640":
        return packed(ACCENT, "")
    if category == "Sc":
        return packed(ASCII, "$")
    if category == "Nd":
        return packed(ASCII, str(unicodedata.digit(character)))
    if normal.isascii() and len(normal) <= 3 and character not in "™℠":
        return packed(STYLED if normal.isalpha() and character > "\xff" else ASCII, normal)
    if named := LATIN_NAME.search(name):
        letter = named[3] if named[1] == "CAPITAL" else named[3].lower()
        return packed(STYLED if named[2] or category == "So" else ASCII, letter)
    if character.casefold().isascii():
        return packed(ASCII, character.casefold())
    if category == "Pd" or character in "‘’":
        return packed(ASCII, "-" if category == "Pd" else "'")
    if category[0] not in "LM":
        return packed(ASCII, EMOJI_MARK if category in ("So", "Cn") else " ")
    target = normal if len(normal) == 1 else character
    target = simplified.get(target, target).lower()[0]
    if "\u4e00" <= target <= "\u9fd5":
        return HAN << KIND_SHIFT | ord(target)
    if unicodedata.name(target, "").startswith(UNSPACED):
        return GLYPH << KIND_SHIFT | ord(target)
    alphabetic = name.startswith(("CYRILLIC", "GREEK", "ARMENIAN", "CHEROKEE", "LATIN", "MATH"))
    latin = twin(character, "LATIN") if alphabetic else ""
    return (ord(latin) if latin else 0) << TWIN_SHIFT | LETTER << KIND_SHIFT | ord(target)


def character_table() -> bytes:
    rows = (files("opencc") / "dictionary/TSCharacters.txt").read_text("utf-8").splitlines()
    pairs = [row.split()[:2] for row in rows]
    simplified = {old: new for old, new in pairs if ord(new) < 0x10000}
    table = array("I", (entry(chr(point), simplified) for point in range(TABLE_SIZE)))
    for point in range(ord("!"), 0x7F):
        cyrillic = twin(chr(point), "CYRILLIC") if chr(point).isalpha() else ""
        table[point] = (ord(cyrillic) - 0x400 if cyrillic else 0) << TWIN_SHIFT | point
    return zlib.compress(table.tobytes(), 9)


def suffix_lists() -> list[str]:
    text = (files("publicsuffixlist") / "public_suffix_list.dat").read_text("utf-8")
    notice = "# From the Public Suffix List, https://publicsuffix.org, under MPL 2.0.\n"
    lists = []
    for part in text.split("===BEGIN PRIVATE DOMAINS==="):
        rules = [row for row in part.splitlines() if row and not row.startswith("//")]
        rules += [rule.encode("idna").decode() for rule in rules if not rule.isascii()]
        lists.append(notice + "\n".join(rules) + "\n")
    return lists


if __name__ == "__main__":
    (DATA / "characters.zlib").write_bytes(character_table())
    for name, rules in zip(("suffixes.txt", "hosting.txt"), suffix_lists(), strict=True):
        (DATA / name).write_text(rules, "utf-8")
