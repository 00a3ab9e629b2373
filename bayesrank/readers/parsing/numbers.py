"""Columns of cells to numbers, under one decimal mark for the whole table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import SupportsInt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank._core.errors import InputError, listing
from bayesrank._core.questions import Choice, question
from bayesrank.readers.options import Options
from bayesrank.readers.parsing.cell_text import Cell, parse_cell
from bayesrank.readers.parsing.columns import PLAIN_NUMBER, Column, label_text
from bayesrank.readers.parsing.table import SourceTable

_COMMA_NUMBER = r"^-?[0-9]+,[0-9]+([eE][-+]?[0-9]+)?$"
_MAYBE_GROUPED = r"^-?[1-9][0-9]{0,2}[.,][0-9]{3}$"
DECIMAL_COMMA = "The decimal mark is a comma."
_SECONDS = {"ms": 1e-3, "s": 1.0, "sec": 1.0, "min": 60.0, "h": 3600.0}


@dataclass(frozen=True, eq=False)
class Numbers:
    """Both have a row for each of the table's columns that was read."""

    values: Floats
    failed: Bools


@dataclass(frozen=True, eq=False)
class _Readings:
    """Each cell's value under either decimal mark; NaN where it has none."""

    with_point: Floats
    with_comma: Floats
    failed: Bools
    odd_rows: np.ndarray
    odd_codes: np.ndarray
    odd_texts: list[str]
    odd_cells: list[Cell]

    def where(self, marked: Sequence[bool]) -> np.ndarray:
        """The positions of the cells whose distinct text is marked."""
        return self.odd_rows[np.array(marked, dtype=bool)[self.odd_codes]]


def read_numbers(
    table: SourceTable, columns: Sequence[Column], options: Options, excused: Bools | None = None
) -> Numbers:
    """Read the columns together. Text is an error, except in the rows that are `excused`."""
    shape = (len(columns), len(table))
    failed = np.zeros(shape, dtype=bool)
    plain = all(column.plain_numbers is not None for column in columns)
    # In a table that may come from a land of decimal commas, 1.234 is not plain.
    doubtful = options.decimal == "," or (table.separator == ";" and options.decimal is None)
    ready = [c.plain_numbers if c.is_typed or (plain and not doubtful) else None for c in columns]
    written = [position for position, numbers in enumerate(ready) if numbers is None]
    if len(ready) == 1 and ready[0] is not None:
        values = ready[0][None]  # a view, since a copy is dear in a long table
    else:
        values = np.array([np.empty(len(table)) if row is None else row for row in ready])
    if written:
        cells = _Cells(table, [columns[position] for position in written], options)
        values[written], failed[written] = cells.read(excused)
    for marker in _numeric(options.failed):
        failed |= values == marker
    for marker in _numeric(options.not_run):
        values = np.where(values == marker, np.nan, values)
    return Numbers(values, failed)


def _numeric(markers: Sequence[str]) -> list[float]:
    cells = [parse_cell(marker) for marker in markers]
    return [cell.with_point for cell in cells if cell.with_point is not None]


class _Cells:
    """The text of several columns, end to end."""

    def __init__(self, table: SourceTable, columns: Sequence[Column], options: Options) -> None:
        self.table, self.columns, self.options = table, columns, options
        chunks = [chunk for column in columns for chunk in column.cells.chunks]
        self.texts = pa.chunked_array(chunks, pa.string())

    def read(self, excused: Bools | None) -> tuple[Floats, Bools]:
        readings = self._readings()
        self._refuse_text(readings, excused)
        self._refuse_trailing_minus(readings)
        values = self._in_one_unit(self._under_one_mark(readings), readings)
        self._note_conventions(readings)
        shape = (len(self.columns), len(self.table))
        return values.reshape(shape), readings.failed.reshape(shape)

    def _quote(self, position: SupportsInt) -> str:
        column, row = divmod(int(position), len(self.table))
        text = label_text(self.texts[int(position)].as_py())[:60]
        return f"'{text}' ({self.table.place(row, self.columns[column])})"

    def _matches(self, pattern: str) -> Bools:
        return np.asarray(pc.match_substring_regex(self.texts, pattern).to_numpy(), dtype=bool)

    def _readings(self) -> _Readings:
        """Convert simple cells in bulk, and parse each other distinct text once."""
        point, comma = np.full((2, len(self.texts)), np.nan)
        simple = ~self._matches(_MAYBE_GROUPED)
        pointed, commaed = (
            simple & self._matches(PLAIN_NUMBER),
            simple & self._matches(_COMMA_NUMBER),
        )
        point[pointed] = pc.cast(self.texts.filter(pointed), pa.float64()).to_numpy()
        swapped = pc.replace_substring(self.texts.filter(commaed), ",", ".")
        comma[commaed] = pc.cast(swapped, pa.float64()).to_numpy()
        whole = pointed & ~self._matches(r"\.")
        comma[whole] = point[whole]

        rows = np.flatnonzero(~(pointed | commaed))
        encoded = pc.dictionary_encode(self.texts.take(rows).combine_chunks())
        codes, texts = encoded.indices.to_numpy(), encoded.dictionary.to_pylist()
        declared = {"true": Cell("number", 1.0, 1.0), "false": Cell("number", 0.0, 0.0)}
        declared |= {text.casefold(): Cell("failed") for text in self.options.failed}
        declared |= {text.casefold(): Cell("blank") for text in self.options.not_run}
        cells = [declared.get(text.strip().casefold()) or parse_cell(text) for text in texts]
        point[rows] = np.array([cell.with_point for cell in cells], dtype=float)[codes]
        comma[rows] = np.array([cell.with_comma for cell in cells], dtype=float)[codes]
        failed = np.zeros(len(point), dtype=bool)
        failed[rows] = np.array([cell.kind == "failed" for cell in cells], dtype=bool)[codes]
        return _Readings(point, comma, failed, rows, codes, texts, cells)

    def _refuse_text(self, readings: _Readings, excused: Bools | None) -> None:
        stray = readings.where([cell.kind == "text" for cell in readings.odd_cells])
        if excused is not None:
            stray = stray[~excused[stray % len(self.table)]]
        if stray.size:
            others = f", nor are {stray.size - 1:,} more cells" if stray.size > 1 else ""
            raise InputError(
                f"{self._quote(stray[0])} is not a number{others}. Correct it, say what it means "
                "with `failed=` or `not_run=`, or leave its column out with `ignore=`."
            )

    def _refuse_trailing_minus(self, readings: _Readings) -> None:
        """Papers mark a loss so, and some programs a negative number."""
        marks = [cell.mark for cell in readings.odd_cells]
        if set(marks) - {""} == {"-"} and not any(c.has_spread for c in readings.odd_cells):
            position = readings.where([mark == "-" for mark in marks])[0]
            raise InputError(
                f"{self._quote(position)} ends in a minus sign. Put it in front if the number is "
                "negative, and remove it if it marks a test's result."
            )

    def _doubt_thousands(self, readings: _Readings, grouped: Ints) -> None:
        """Unless some cell has both marks, a slip of the finger would look the same."""
        if grouped.size and not any("." in text and "," in text for text in readings.odd_texts):
            self.table.account.guesses.append(
                f"{self._quote(grouped[0])} was read as thousands, since other cells have another "
                "decimal mark; `decimal=` settles it."
            )

    def _under_one_mark(self, readings: _Readings) -> Floats:
        point, comma = readings.with_point, readings.with_comma
        only_point, only_comma = (
            np.isnan(comma) > np.isnan(point),
            np.isnan(point) > np.isnan(comma),
        )
        if self.options.decimal:
            if (wrong := only_comma if self.options.decimal == "." else only_point).any():
                raise InputError(
                    f"{self._quote(np.argmax(wrong))} is not a number with "
                    f'`decimal="{self.options.decimal}"`. Correct it, or leave that option out.'
                )
            return point if self.options.decimal == "." else comma
        either = np.flatnonzero(np.abs(point) != np.abs(comma))
        either = either[~np.isnan(point[either] + comma[either])]
        if only_point.any() and only_comma.any():
            if either.size:
                raise InputError(
                    f"{self._quote(either[0])} has two readings, since the table mixes decimal "
                    "points and commas. Write all numbers in one way."
                )
            self.table.account.guesses.append(
                f"The table mixes decimal points with commas, as in "
                f"{self._quote(np.argmax(only_comma))}; both were read as decimal marks."
            )
            return np.where(only_comma, comma, point)
        if only_comma.any() or (
            not only_point.any() and self._unproven_mark(readings, either) == ","
        ):
            self.table.account.notes.append(DECIMAL_COMMA)
            self._doubt_thousands(readings, either[np.abs(comma[either]) > np.abs(point[either])])
            return comma
        self._doubt_thousands(readings, either[np.abs(point[either]) > np.abs(comma[either])])
        return point

    def _unproven_mark(self, readings: _Readings, either: np.ndarray) -> str:
        """The decimal mark where every number is whole, or is like 1.234 or 1,234."""
        commas = np.abs(readings.with_point[either]) > np.abs(readings.with_comma[either])
        semicolons = self.table.separator == ";"
        some_whole = (np.isfinite(readings.with_point).sum() > either.size) and either.size > 0
        if not commas.any() and not (semicolons and some_whole):
            return "."
        if commas.all() and semicolons:
            self.table.account.guesses.append(
                f"The comma in {self._quote(either[0])} was read as a decimal mark; "
                'pass `decimal="."` if it separates thousands.'
            )
            return ","
        raise question(
            "decimal",
            f"{self._quote(either[np.argmax(commas)])} may have a decimal mark or a thousands "
            "separator.",
            Choice({"decimal": "."}, "if the decimal mark is a point"),
            Choice({"decimal": ","}, "if it is a comma"),
        )

    def _in_one_unit(self, values: Floats, readings: _Readings) -> Floats:
        units = {cell.unit for cell in readings.odd_cells} - {""}
        if not units:
            return values
        rows = {u: readings.where([c.unit == u for c in readings.odd_cells]) for u in sorted(units)}
        bare = np.isfinite(values)
        bare[np.concatenate(list(rows.values()))] = False
        if len(units) > 1:
            if not units <= _SECONDS.keys() or bare.any():
                examples = " and ".join(self._quote(where[0]) for where in list(rows.values())[:2])
                raise InputError(f"{examples} are in different units. Write all scores in one.")
            for unit, where in rows.items():
                values[where] = _scaled(values[where], _SECONDS[unit])
            self.table.account.notes.append("Times were converted to seconds.")
        elif "%" in units and values[bare].any():
            fractions = np.abs(values[bare]).max() <= 1 < np.abs(values[rows["%"]]).max()
            if fractions:
                values[bare] = _scaled(values[bare], 100)
            self.table.account.guesses.append(
                f"Some scores have a per cent sign and {self._quote(np.argmax(bare))} has none; "
                f"such scores were read as {'fractions of 1' if fractions else 'per cent too'}."
            )
        else:
            self.table.account.notes.append(f"Scores are in {units.pop()}, as written.")
        return values

    def _note_conventions(self, readings: _Readings) -> None:
        if any(cell.has_spread for cell in readings.odd_cells):
            self.table.account.notes.append(
                "The first number of each cell is the score; what follows ± or stands in brackets "
                "is not used."
            )
        for kind, meaning in [("blank", "not run"), ("failed", "failed")]:
            pairs = zip(readings.odd_texts, readings.odd_cells, strict=True)
            if texts := [
                text.strip() for text, cell in pairs if cell.kind == kind and text.strip()
            ]:
                self.table.account.notes.append(f"Read as {meaning}: {listing(texts)}.")


def _scaled(values: Floats, factor: float) -> Floats:
    """Multiply as on paper, so that 0.931 and 93.1% still tie."""
    return np.array([float(f"{value * factor:.15g}") for value in values.tolist()])
