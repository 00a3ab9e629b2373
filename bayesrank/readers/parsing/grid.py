"""From a grid of text to a table: find the header, and leave out titles, notes and empty lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayesrank._core.arrays import Bools, Ints
from bayesrank._core.errors import InputError, listing
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.cell_text import parse_cell
from bayesrank.readers.parsing.columns import (
    Column,
    holds,
    is_filled,
    label_text,
    text_cells,
    trimmed,
)
from bayesrank.readers.parsing.header import (
    NOTE,
    count_kinds,
    find_header,
    lead,
    n_filled,
    name_parts,
    names_known_column,
)
from bayesrank.readers.parsing.limits import check_padding
from bayesrank.readers.parsing.table import Account, SourceTable

_HEAD_ROWS = 200


_UNIT = re.compile(r"[(\[].*[)\]]|\D{1,8}")


@dataclass(frozen=True, kw_only=True, eq=False)
class CellGrid:
    """Cells of text, column by column, with each row's line and its number of cells as written."""

    name: str
    cells: list[pa.ChunkedArray]
    lines: Ints
    widths: Ints
    line_word: str = "line"
    separator: str | None = None

    def row(self, row: int) -> list[str]:
        """The text of one row."""
        return [label_text(cells[int(row)].as_py()) for cells in self.cells]

    def place(self, row: int) -> str:
        """Where a row stands, for a message."""
        return f"'{self.name}', {self.line_word} {self.lines[row]}"


def grid_of_rows(
    name: str, rows: Sequence[Sequence[str]], lines: Sequence[int], line_word: str = "line"
) -> CellGrid:
    """A grid from rows of any lengths."""
    lengths = [len(row) for row in rows]
    check_padding(len(rows), max(lengths, default=0), sum(lengths), name)
    widths = np.array(lengths, dtype=np.int16)
    cells = [text_cells(texts) for texts in zip_longest(*rows, fillvalue="")]
    return CellGrid(
        name=name,
        cells=cells,
        lines=np.array(lines, dtype=np.int32),
        widths=widths,
        line_word=line_word,
    )


def tidy(grid: CellGrid, account: Account, named: Sequence[str] = ()) -> SourceTable:
    """The table in a grid. `named` are columns that the user named, which help find the header."""
    grid = replace(grid, cells=[trimmed(cells) for cells in grid.cells])
    filled_cells = np.zeros(len(grid.lines), dtype=np.int16)
    for cells in grid.cells:
        filled_cells += is_filled(cells)
    rows = np.arange(len(filled_cells), dtype=np.int32)
    rows = rows if filled_cells.all() else rows[filled_cells > 0]
    if not rows.size:
        raise InputError(f"'{grid.name}' is empty. Give a header and at least one row of results.")
    first = rows[: _HEAD_ROWS if len(grid.cells) < 500 else 20]
    texts = (cells[: first[-1] + 1].take(first).to_numpy() for cells in grid.cells)
    head = [_as_labels(row) for row in zip(*texts, strict=True)]
    found = find_header(head, named)
    header, start, body = found.rows, found.start, rows[found.stop :]
    if not (any(found.levels) or {*named} & {*head[start]}):
        _doubt_header(grid, head[start:], rows[start], account)
    asides = _asides(grid, body, filled_cells, header)
    _note_lines(grid, account, "text above the header", rows[:start])
    _note_lines(grid, account, "lines that are no results", body[asides])
    if asides.any():
        account.in_sections |= bool((asides[1:-1] > asides[2:]).any())
        body = body[~asides]
    if not body.size:
        raise InputError(
            f"'{grid.name}' has no rows of results below its header. Add at least one."
        )
    header = _aligned(grid, header, rows[start + len(header) - 1], body, account)
    unbroken = body[-1] - body[0] + 1 == len(body)
    span, columns = slice(body[0], body[-1] + 1), []
    for position, (cells, parts) in enumerate(zip(grid.cells, name_parts(header), strict=True)):
        name = " ".join(dict.fromkeys(filter(None, parts))) or f"column {position + 1}"
        column = Column(name, cells[span] if unbroken else cells.take(body), parts)
        if parts[-1] or not column.is_empty:
            columns.append(column)
    return SourceTable(
        name=grid.name,
        columns=columns,
        lines=grid.lines[span] if unbroken else grid.lines[body],
        account=account,
        line_word=grid.line_word,
        separator=grid.separator,
        levels=found.levels,
    )


def _as_labels(trimmed_row: Sequence[str]) -> list[str]:
    """Most rows are plain already, which is quicker to see in all their cells at once."""
    whole = "".join(trimmed_row)
    plain = whole.isascii() and whole.isprintable() and "  " not in whole
    return list(trimmed_row if plain else map(label_text, trimmed_row))


def _doubt_header(grid: CellGrid, rows: list[list[str]], row: int, account: Account) -> None:
    header = [text for text in rows[0] if text]
    numbers = [text for text in header if parse_cell(text).kind == "number"]
    if not numbers or names_known_column(header, {"name"}) or vocabulary.is_index(rows[0][0]):
        return
    # pandas numbers unnamed columns from 0, and people from 1.
    if any(header == [str(n + first) for n in range(len(header))] for first in (0, 1)):
        account.guesses.append(f"{grid.place(row)} was taken to number the columns.")
        return
    below = rows[1] if len(rows) > 1 else rows[0]
    pairs = [(a, b) for a, b in zip(rows[0], below, strict=True) if a and b]
    if all(count_kinds([a], "text") == count_kinds([b], "text") for a, b in pairs):
        raise InputError(
            f"{grid.place(row)} looks like results ({listing(header, 4)}), so the table has no "
            "header. Add a first line that names the columns, such as 'instance,GA,SA'. If these "
            "are the algorithms' names, list them in `score_columns=`."
        )


def _asides(grid: CellGrid, body: Ints, filled_cells: Ints, header: list[list[str]]) -> Bools:
    """Which rows below the header are comments, notes, or the header again."""
    asides = np.zeros(len(body), dtype=bool)
    if not len(body):
        return asides
    width = n_filled(header[-1])
    for position in _positions(_may_be_comment(grid.cells[0]), body):
        row = grid.row(body[position])
        asides[position] = not count_kinds(row[1:], "number", "failed") or row[0][1:2] == " "
    for names in header:
        key = max(position for position, text in enumerate(names) if text)
        for position in _positions(pc.equal(grid.cells[key], names[key]), body):
            asides[position] |= grid.row(body[position]) == names
    if width < 2:
        return asides
    asides[0] |= _is_units(grid.row(body[0]))
    # A lone cell amid the rows is a label without results, and is dealt with later.
    for position in range(len(body) - 1, max(len(body) - _HEAD_ROWS, 0), -1):
        row = grid.row(body[position])
        apart = grid.lines[body[position]] > grid.lines[body[position - 1]] + 1
        wordy = (
            not count_kinds(row, "number", "failed", "blank")
            and grid.widths[body[position]] < width
        )
        filled = filled_cells[body[position]]
        has_scores = count_kinds(row, "number", "failed") > 0
        labelled = bool(NOTE.fullmatch(lead(row))) and (
            apart or lead(row).endswith(":") or not has_scores
        )
        if not ((filled == 1 and not has_scores) or asides[position] or wordy or labelled):
            break
        asides[position] = True
    return asides


def _may_be_comment(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    marked = [
        pc.match_substring_regex(chunk, "^(#|%|//)")
        if holds(chunk, b"#%/")
        else pa.repeat(False, len(chunk))
        for chunk in cells.chunks
    ]
    return pa.chunked_array(marked, pa.bool_())


def _positions(marked: pa.ChunkedArray, body: Ints) -> Ints:
    """Where the marked rows stand in `body`."""
    rows = pc.indices_nonzero(marked).to_numpy().astype(body.dtype)
    return np.searchsorted(body, rows[rows >= body[0]])


def _is_units(row: list[str]) -> bool:
    units = all(_UNIT.fullmatch(text) for text in row if text)
    return units and not row[0] and not count_kinds(row, "number", "failed")


def _note_lines(grid: CellGrid, account: Account, what: str, rows: Ints) -> None:
    if rows.size:
        texts = [lead(grid.row(row))[:40] for row in rows[:3]]
        more = f" and {rows.size - 3:,} more" if rows.size > 3 else ""
        account.left_out.append(f"{what}, from {grid.place(rows[0])}: {listing(texts)}{more}")


def _aligned(
    grid: CellGrid, header: list[list[str]], header_row: int, body: Ints, account: Account
) -> list[list[str]]:
    """Check each row's number of cells against the header's, and allow for R's row names."""
    width, widths = int(grid.widths[header_row]), grid.widths[body]
    beyond = np.zeros(len(body), dtype=bool)
    for cells in grid.cells[width:]:
        beyond |= is_filled(cells)[body]
    if beyond.any():
        firsts = grid.cells[0].take(body)
        row_names = (widths == width + 1).all() and len(pc.unique(firsts)) == len(body)
        # Under a name like 'dataset', text followed by numbers is no row name: a cell is extra.
        taken = vocabulary.role_of(header[-1][0]) in {"instance", "algorithm"}
        first = grid.row(body[0])
        if row_names and not (
            taken and count_kinds(first[:1], "text") and count_kinds(first[1:2], "number")
        ):
            return [["", *names[:-1]] for names in header]
        row = body[np.argmax(beyond)]
        raise InputError(
            f"{grid.place(row)} has {grid.widths[row]} cells, but the header has {width}. Name "
            "every column, and put quotes round any name or number that holds the separator."
        )
    used = max(position for position, text in enumerate(header[-1]) if text) + 1
    if (short := body[widths < used]).size:
        if grid.separator == " " and (grid.widths[short] > 1).any():
            raise InputError(
                f"{grid.place(short[0])} has {grid.widths[short[0]]} cells, but the header has "
                f"{width}. Write a dash for a missing score, and quote names that hold spaces."
            )
        account.guesses.append(
            f"{short.size:,} row(s) have fewer cells than the header, from "
            f"{grid.place(short[0])}; the last cells were taken to be blank."
        )
    return header
