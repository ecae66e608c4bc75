"""A summary as one HTML file that needs no network and runs no script."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template

from smsift.training.evaluation import plots
from smsift.training.evaluation.summary import Summary
from smsift.training.evaluation.tables import Table, figure_tables, headline, mistake_tables


def render_page(summary: Summary, file_names: Sequence[str]) -> str:
    page = files("smsift.training.evaluation").joinpath("page.html").read_text(encoding="utf-8")
    trial = summary.trial
    return Template(page).substitute(
        files=escape(", ".join(file_names)),
        headline=escape(headline(summary)),
        warnings="".join(f'<p class="warning">{escape(each)}</p>' for each in trial.warnings),
        figures="\n".join(map(_table, figure_tables(summary))),
        trade_off=plots.trade_off(trial),
        calibration=plots.calibration(trial),
        mistakes="\n".join(map(_table, mistake_tables(summary))),
    )


def _table(table: Table) -> str:
    def row(cells: list[str], tag: str) -> str:
        styles = ["figure" if column in table.figures else "words" for column in range(len(cells))]
        return "".join(
            f'<{tag} class="{style}">{escape(cell)}</{tag}>'
            for style, cell in zip(styles, cells, strict=True)
        )

    rows = [row(table.headings, "th"), *(row(cells, "td") for cells in table.rows)]
    body = "\n".join(f"<tr>{each}</tr>" for each in rows)
    return f'<h2>{table.title}</h2>\n<div class="scroll"><table>\n{body}\n</table></div>'
