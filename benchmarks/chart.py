"""Draw each ratio against its goal, as an SVG bar chart on a logarithmic axis."""

import math
from collections.abc import Iterable
from html import escape

from benchmarks.harness import Row
from benchmarks.report import with_unit

WIDTH, LEFT, RIGHT, TOP, ROW_HEIGHT = 900, 380, 830, 44, 36
REACHED, MISSED = "#2b7bba", "#d9730d"


def as_svg(rows: Iterable[Row]) -> str:
    """Chart the rows that have a speed-up to reach."""
    ratios = [(row, row.goal) for row in rows if row.unit == "x" and row.goal and not row.at_most]
    values = [1.0, 10.0, *(value for row, goal in ratios for value in (*row.samples, goal))]
    low, high = math.log10(min(values) / 2), math.log10(max(values))

    def position(ratio: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (math.log10(ratio) - low) / (high - low), 1)

    bottom = TOP + ROW_HEIGHT * len(ratios)
    shapes = [
        f'<rect width="{WIDTH}" height="{bottom + 30}" fill="white"/>',
        _text(10, 22, "Times as fast as the peer: median (bar), range (line), goal (black mark)"),
    ]
    for power in range(math.ceil(low), math.floor(high) + 1):
        x = position(10**power)
        shapes.append(_line(x, TOP - 6, x, bottom, "#ccc"))
        shapes.append(_text(x, bottom + 16, with_unit(10**power, "x"), anchor="middle"))
    for index, (row, goal) in enumerate(ratios):
        y = TOP + ROW_HEIGHT * index
        least, most = position(min(row.samples)), position(max(row.samples))
        shapes += [
            _text(LEFT - 10, y + 10, row.work, anchor="end"),
            _text(LEFT - 10, y + 24, f"beside {row.beside}", anchor="end", colour="#666"),
            _line(LEFT, y + 12, position(row.median), y + 12, _colour(row), width=18),
            _line(least, y + 12, most, y + 12, "#333"),
            _line(position(goal), y - 1, position(goal), y + 25, "black", width=3),
            _text(max(most, position(goal)) + 8, y + 16, with_unit(row.median, "x")),
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 30}" '
        'font-family="sans-serif" font-size="12">\n' + "\n".join(shapes) + "\n</svg>\n"
    )


def _colour(row: Row) -> str:
    return REACHED if row.reached else MISSED


def _line(x1: float, y1: float, x2: float, y2: float, colour: str, width: int = 1) -> str:
    return f'<path d="M{x1} {y1}L{x2} {y2}" stroke="{colour}" stroke-width="{width}"/>'


def _text(x: float, y: float, words: str, anchor: str = "start", colour: str = "black") -> str:
    words = escape(words.replace("`", ""))
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{words}</text>'
