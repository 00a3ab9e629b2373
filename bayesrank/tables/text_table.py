"""A frame laid out as rows of text, which each format for reading then dresses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from bayesrank._core.errors import unknown_name
from bayesrank._core.formatting import MISSING, format_frame

# The row of a place in the header.
HEADER = -1


@dataclass(frozen=True, kw_only=True)
class TextTable:
    """The first `n_labels` columns name the rows. `numeric` columns hold no users' text.

    `bold` holds the (row, column) of cells to stress. LaTeX wraps text past `longest_cell`.
    `spreads` follow their cells after a ±, and then `signs`. The last `n_totals` rows sum up.
    `spans` gives some columns a heading above their own, which neighbours share.
    """

    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    n_labels: int
    bold: frozenset[tuple[int, int]] = frozenset()
    longest_cell: int = 28
    spreads: Mapping[tuple[int, int], str] = field(default_factory=dict)
    signs: Mapping[tuple[int, int], str] = field(default_factory=dict)
    n_totals: int = 0
    spans: Mapping[int, str] = field(default_factory=dict)

    def highlighting(self, name: str) -> "TextTable":
        """The table with this name in bold: as a heading, or else wherever it names a row."""
        heads = {(HEADER, j): text for j, text in enumerate(self.header) if j >= self.n_labels}
        labels = {(i, j): row[j] for i, row in enumerate(self.rows) for j in range(self.n_labels)}
        for texts in (heads, labels):
            if places := {place for place, text in texts.items() if text == name}:
                return replace(self, bold=self.bold | places)
        raise unknown_name(
            "row or column", name, dict.fromkeys([*heads.values(), *labels.values()])
        )


def dressed(
    table: TextTable, escape: Callable[[str, bool], str], bold: str, plain: str = "%s"
) -> list[list[str]]:
    """The header and the rows, each cell in one of two templates.

    `escape` takes a cell's text, and whether it is a number.
    """

    def cell(place: tuple[int, int], text: str) -> str:
        text = escape(text, table.numeric[place[1]] and place[0] != HEADER)
        text = (bold if place in table.bold else plain if table.bold else "%s") % text
        spread = f"± {table.spreads[place]}" if place in table.spreads else ""
        return " ".join(filter(None, [text, spread, table.signs.get(place)]))

    header = [
        f"{table.spans[j]} {x}" if j in table.spans else x for j, x in enumerate(table.header)
    ]
    rows = enumerate([header, *table.rows], HEADER)
    return [[cell((i, j), text) for j, text in enumerate(row)] for i, row in rows]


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


def with_interval(frame: pd.DataFrame, estimate: str, low: str, high: str) -> pd.DataFrame:
    """The frame with an estimate and the two ends of its interval in one cell."""
    cells = format_frame(frame[[estimate, low, high]])
    text = cells[estimate] + " [" + cells[low] + ", " + cells[high] + "]"
    return frame.assign(**{estimate: text}).drop(columns=[low, high])


def _label(name: object) -> str:
    if isinstance(name, tuple):
        return " ".join(filter(None, map(_label, name)))
    if isinstance(name, float):
        return f"{name:.12g}"
    return "" if name is None else str(name)
