"""Text with a separator between its cells: CSV, TSV and their kin."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa

from bayesrank._core.errors import InputError
from bayesrank.readers.parsing.aligned import aligned_grid, split_at_spaces
from bayesrank.readers.parsing.cell_text import parse_cell
from bayesrank.readers.parsing.grid import CellGrid, grid_of_rows
from bayesrank.readers.parsing.limits import check_padding, check_shape
from bayesrank.readers.parsing.long_text import LongText

_SEPARATORS = "\t;|,"
_HEAD_CHARACTERS = 2**19


def delimited_grid(text: str, name: str) -> CellGrid:
    """The cells of a text, whose separator is found from its first lines."""
    text, separator = _with_separator(text, name)
    grid = aligned_grid(text, name) if separator == " " else _parse(text, separator, name)
    return replace(grid, separator=separator)


def long_delimited_grid(text: LongText, name: str) -> CellGrid | None:
    """The same cells, faster; None if the text is too irregular for that."""
    head_text, separator = _with_separator(text.head, name)
    head = _parse(head_text, separator, name)
    if separator == " " or not len(head.widths):
        return None
    if (middle := text.middle(separator, int(head.widths[-1]), name)) is None:
        return None
    tail = _parse(text.tail, separator, name, int(middle.lines[-1]) + 1)
    return replace(_stacked([head, middle, tail]), separator=separator)


def _with_separator(text: str, name: str) -> tuple[str, str]:
    """The text, without Excel's line that declares a separator, and the separator."""
    if declared := re.match(r'"?sep=([^"\n])"?[,;\t]*\n', text, re.I):
        return text[declared.end() - 1 :], declared[1]
    return text, _find_separator(text, name)


def _find_separator(text: str, name: str) -> str:
    """The separator that gives the most lines one width, and leaves the most cells as numbers."""
    lines = text[:_HEAD_CHARACTERS].split("\n")
    check_shape(1, max(lines[0].count(separator) for separator in _SEPARATORS), name)
    lines = [line for line in lines[: max(2, len(lines) - 1)] if line.strip()]
    lines = [line for line in lines if not line.startswith(("#", "%"))] or lines
    lines = lines[: max(5, min(60, 20_000 // len(lines[-1])))] if lines else []
    merits = {}
    for separator in (each for each in _SEPARATORS if any(each in line for line in lines)):
        try:
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except csv.Error:
            continue
        merits[separator] = _merit(rows)
    merits[" "] = _merit([split_at_spaces(line) for line in lines]) - 0.3
    best = max(merits, key=lambda separator: merits[separator])
    return best if merits[best] > 0 else ","


def _merit(rows: list[list[str]]) -> float:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0
    width, count = max(widths.items(), key=lambda item: item[::-1])
    regular = [row for row in rows if len(row) == width]
    cells = [cell for row in regular[-10:] for cell in row[:50]]
    kinds = [parse_cell(cell).kind for cell in cells]
    numbers = kinds.count("number") / max(1, len(kinds) - kinds.count("blank"))
    # A wrong choice leaves the right separator inside the cells, or the header in one piece.
    split_wrongly = sum(any(mark in cell.strip() for mark in "\t;|") for cell in cells) / len(cells)
    has_header = any(len(row) > 1 and re.search(r"[^\W\d]", row[-1] + row[1]) for row in rows)
    agreement = (count + widths.total()) / (2 * len(rows))
    return agreement + 0.5 * (numbers > 0) + 0.25 * numbers + 0.5 * has_header - split_wrongly


def _parse(text: str, separator: str, name: str, first_line: int = 1) -> CellGrid:
    if separator != "\t":
        text = re.sub(rf'"[ \t]+(?={re.escape(separator)}|$)', '"', text, flags=re.M)
    # An odd quote in a comment would swallow the lines below it.
    text = re.sub(
        r"^#.*", lambda m: m[0].replace('"', "") if m[0].count('"') % 2 else m[0], text, flags=re.M
    )
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows, lines, line = [], [], first_line
    try:
        for row in reader:
            if reader.line_num + first_line - line > 1:
                _refuse_open_quote(row, separator, f"'{name}', line {line}")
            if row:
                rows.append(row)
                lines.append(line)
            line = reader.line_num + first_line
    except csv.Error:
        raise InputError(
            f"'{name}', line {line} has a cell of over {csv.field_size_limit():,} characters. "
            "Close its quotation mark, or shorten it."
        ) from None
    return grid_of_rows(name, rows, lines)


def _refuse_open_quote(row: list[str], separator: str, place: str) -> None:
    """A cell may hold line breaks, but not what are evidently further rows."""
    for cell in row:
        inner = cell.split("\n")[1:]
        if any(re.search(rf"{re.escape(separator)}-?[\d.]+$", line) for line in islice(inner, 5)):
            raise InputError(f"{place} opens a quotation mark that it does not close. Close it.")


def _stacked(grids: list[CellGrid]) -> CellGrid:
    grids = [grid for grid in grids if len(grid.lines)]
    n_columns = max(len(grid.cells) for grid in grids)
    n_written = sum(len(grid.lines) * len(grid.cells) for grid in grids)
    check_padding(sum(len(grid.lines) for grid in grids), n_columns, n_written, grids[0].name)
    parts = [pa.table(grid.cells, list(map(str, range(len(grid.cells))))) for grid in grids]
    columns = pa.concat_tables(parts, promote_options="default").columns
    cells = [column.fill_null("") if column.null_count else column for column in columns]
    lines = np.concatenate([grid.lines for grid in grids])
    widths = np.concatenate([grid.widths for grid in grids])
    return CellGrid(name=grids[0].name, cells=cells, lines=lines, widths=widths)
