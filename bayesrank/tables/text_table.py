"""A frame laid out as rows of text, which each format for reading then dresses."""

from dataclasses import dataclass

import pandas as pd

from bayesrank._core.formatting import MISSING, format_frame


@dataclass(frozen=True, kw_only=True)
class TextTable:
    """The first `n_labels` columns name the rows. `numeric` columns hold no users' text.

    `bold` holds the (row, column) of cells to stress. LaTeX wraps text past `longest_cell`.
    """

    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    n_labels: int
    bold: frozenset[tuple[int, int]] = frozenset()
    longest_cell: int = 28


def stressed(
    table: TextTable, rows: list[list[str]], bold: str, plain: str = "%s"
) -> list[list[str]]:
    """Put the table's cells, once escaped as `rows`, into one of two templates."""
    if not table.bold:
        return rows
    return [
        [(bold if (i, j) in table.bold else plain) % cell for j, cell in enumerate(row)]
        for i, row in enumerate(rows)
    ]


def index_levels(frame: pd.DataFrame) -> list[pd.Index]:
    """The levels of the index, unless it merely numbers the rows."""
    index = frame.index
    if index.nlevels == 1 and index.name is None and index.dtype.kind in "iu":
        return []
    return [index.get_level_values(level) for level in range(index.nlevels)]


def header_of(frame: pd.DataFrame) -> list[str]:
    """The names of the index, then of the columns."""
    return [_label(name) for name in [*(level.name for level in index_levels(frame)), *frame]]


def to_text_table(frame: pd.DataFrame) -> TextTable:
    """Round the numbers, and put the index first."""
    levels = index_levels(frame)
    columns = [[MISSING if pd.isna(name) else _label(name) for name in level] for level in levels]
    columns += [column.tolist() for _, column in format_frame(frame).items()]
    dtypes = [*(level.dtype for level in levels), *frame.dtypes]
    return TextTable(
        header=header_of(frame),
        rows=[list(row) for row in zip(*columns, strict=True)],
        numeric=[dtype.kind in "iuf" for dtype in dtypes],
        n_labels=len(levels),
    )


def _label(name: object) -> str:
    if isinstance(name, tuple):
        return " ".join(filter(None, map(_label, name)))
    if isinstance(name, float):
        return f"{name:.12g}"
    return "" if name is None else str(name)
