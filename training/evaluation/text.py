"""A summary for the terminal."""

from smsift.training.evaluation.summary import Summary
from smsift.training.evaluation.tables import Table, figure_tables, headline, mistake_tables


def render_text(summary: Summary) -> str:
    tables = [*figure_tables(summary), *mistake_tables(summary)]
    warnings = [f"Warning: {warning}" for warning in summary.trial.warnings]
    return "\n\n".join([headline(summary), *map(_table, tables), *warnings])


def _table(table: Table) -> str:
    rows = [[_printable(cell) for cell in row] for row in (table.headings, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [table.title]
    for row in rows:
        cells = [
            cell.rjust(width) if column in table.figures else cell.ljust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        lines.append(("  " + "  ".join(cells)).rstrip())
    return "\n".join(lines)


def _printable(cell: str) -> str:
    """Spell out control characters, so that a message cannot drive the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in cell)
