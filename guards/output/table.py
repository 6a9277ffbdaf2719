"""Rows of text in aligned columns."""

from collections.abc import Sequence

from click import style

from guards.core.text import printable


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A short row's last cell runs on across the columns that the row lacks."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [
        max(len(line[column]) for line in lines if column < len(line) - 1)
        for column in range(len(header) - 1)
    ]
    first, *rest = ("  ".join([*map(str.ljust, line[:-1], widths), line[-1]]) for line in lines)
    return "\n".join([style(first, bold=True), *map(str.rstrip, rest)])
