"""Compile jieba's dictionary and its model of unknown words into the file that segmenter.pyx maps.

setup.py runs this, so it imports nothing of smsift. The file holds, in native byte order:

    uint64   weight count, node count
    uint32   code[CHARACTERS]: a character's rank by frequency, which stands for it below
    float64  weight of a character that starts no word
    float64  start[4], transition[4][4], emission[CHARACTERS][4]   in the order of STATES
    float64  weights: each distinct log probability of a word; the first is minus infinity
    uint64   nodes of a double-array trie: parent << 40 | base << 16 | index of the weight

Node c is the word of the one character c. The child of a node by c is at its base + c, and is real
if it names that node as its parent.
"""

import math
import runpy
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path

import numpy as np

HAN = "".join(map(chr, range(0x4E00, 0x9FD5 + 1)))
CHARACTERS = len(HAN)
STATES = "BMES"
IMPOSSIBLE = -3.14e100  # jieba's own figure: finite, so that it decides ties as there.
NO_PARENT = 0xFFFFFF


def compile_dictionary(target: Path) -> None:
    package = find_spec("jieba")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("building smsift needs jieba")
    source = Path(package.origin).parent
    counts, total = _word_counts(source / "dict.txt")
    distinct = sorted(set(counts.values()))
    weights = [-math.inf, *(math.log(count) - math.log(total) for count in distinct)]
    ranks = {count: rank for rank, count in enumerate(distinct, 1)}
    codes = _codes(counts)
    nodes = _trie({word: ranks[count] for word, count in counts.items()}, codes)
    parts = [
        np.array([len(weights), len(nodes)], np.uint64).tobytes(),
        np.array([codes[each] for each in HAN], np.uint32).tobytes(),
        np.array([-math.log(total), *_unknown_word_model(source, codes), *weights]).tobytes(),
        np.array(nodes, np.uint64).tobytes(),
    ]
    # Replaced whole, because a running process may have the old file mapped.
    draft = target.with_suffix(".draft")
    draft.write_bytes(b"".join(parts))
    draft.replace(target)


def _codes(counts: dict[str, int]) -> dict[str, int]:
    """Number the characters from the commonest down, so that the busiest share cache lines."""
    uses = dict.fromkeys(HAN, 0)
    for word, count in counts.items():
        for character in word:
            uses[character] += count
    return {each: code for code, each in enumerate(sorted(HAN, key=lambda each: -uses[each]))}


def _word_counts(path: Path) -> tuple[dict[str, int], int]:
    counts, total = {}, 0
    for line in path.read_text(encoding="utf-8").splitlines():
        word, count = line.split(" ")[:2]
        total += int(count)
        if min(word) >= HAN[0] and max(word) <= HAN[-1]:
            counts[word] = int(count)
    return counts, total


def _unknown_word_model(source: Path, codes: dict[str, int]) -> list[float]:
    start, transition, emission = (
        runpy.run_path(str(source / "finalseg" / f"prob_{name}.py"))["P"]
        for name in ("start", "trans", "emit")
    )
    return [
        *(start[state] for state in STATES),
        *(transition[old].get(new, IMPOSSIBLE) for old in STATES for new in STATES),
        *(emission[state].get(each, IMPOSSIBLE) for each in codes for state in STATES),
    ]


def _trie(ranks: dict[str, int], codes: dict[str, int]) -> list[int]:
    children: dict[str, set[int]] = defaultdict(set)
    for word in ranks:
        for length in range(1, len(word)):
            children[word[:length]].add(codes[word[length]])
    bases = _bases({prefix: sorted(each) for prefix, each in children.items()})

    def slot(prefix: str) -> int:
        return bases.get(prefix[:-1], 0) + codes[prefix[-1]]

    nodes = [NO_PARENT << 40] * (max(bases.values()) + CHARACTERS)
    for prefix in ranks.keys() | children.keys():
        parent = slot(prefix[:-1]) if len(prefix) > 1 else NO_PARENT
        nodes[slot(prefix)] = parent << 40 | bases.get(prefix, 0) << 16 | ranks.get(prefix, 0)
    return nodes


def _bases(children: dict[str, list[int]]) -> dict[str, int]:
    """Give each prefix a base at which all its children find free slots, the largest first."""
    taken = np.zeros(NO_PARENT, bool)
    taken[:CHARACTERS] = True
    bases, start, size = {}, 0, 0
    for prefix in sorted(children, key=lambda prefix: (-len(children[prefix]), prefix)):
        codes = children[prefix]
        if len(codes).bit_length() != size:
            # Smaller families fit the gaps that larger ones had to pass over.
            start, size = CHARACTERS, len(codes).bit_length()
        slot, start = _first_fit(taken, [code - codes[0] for code in codes], start)
        bases[prefix] = slot - codes[0]
    return bases


def _first_fit(taken: np.ndarray, offsets: list[int], start: int) -> tuple[int, int]:
    """Take the slots at these offsets from one at or after `start`. Say where to look next."""
    width = min(256 * len(offsets), 8192)
    while True:
        blocked = taken[start : start + width].copy()
        for offset in offsets[1:]:
            blocked |= taken[start + offset : start + offset + width]
        slot = start + int(blocked.argmin())
        if not blocked[slot - start]:
            for offset in offsets:
                taken[slot + offset] = True
            return slot, start
        start += width
