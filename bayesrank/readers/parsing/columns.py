"""One column of a table, seen as labels or as numbers."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import value_text
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.cell_text import parse_cell

PLAIN_NUMBER = r"^-?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_SAMPLE_SIZE = 300
# Past this, judging a column by a sample is faster than converting it.
_MANY_ROWS = 200_000


@dataclass(frozen=True, eq=False)
class Labels:
    """A code for each row, and the text of each code, in order of first appearance."""

    codes: Ints
    names: list[str]

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def first_rows(self) -> Ints:
        """The row in which each label first appears."""
        return first_rows(self.codes, len(self))

    def rows_of(self, names: Iterable[str]) -> Bools:
        """Which rows have one of these labels."""
        wanted = set(names)
        return np.array([name in wanted for name in self.names], dtype=bool)[self.codes]

    def renamed(self, names: Sequence[str]) -> "Labels":
        """With new names. Those that are now equal become one label."""
        if len(set(names)) == len(names):
            return Labels(self.codes, list(names))
        merged, distinct = pd.factorize(np.array(names, dtype=object))
        return Labels(merged.astype(np.int32)[self.codes], distinct.tolist())

    def categorical(self, codes: Ints | None = None) -> pd.Categorical:
        """As pandas holds labels, for these rows or for other `codes`."""
        names = pd.Index(self.names, dtype=object)
        return pd.Categorical.from_codes(self.codes if codes is None else codes, names)


@dataclass(frozen=True, eq=False)
class Column:
    """`cells` are text or typed numbers. `parts` has an entry for each row of the header."""

    name: str
    cells: pa.ChunkedArray
    parts: tuple[str, ...] = ()
    never_numeric: bool = False

    @cached_property
    def is_typed(self) -> bool:
        """Whether the cells are numbers already."""
        return not pa.types.is_string(self.cells.type)

    @property
    def heading(self) -> str:
        """The lowest part of the name. It is empty where the source gave the column none."""
        return self.parts[-1] if self.parts else self.name

    @cached_property
    def role(self) -> str | None:
        """The role that the name suggests."""
        roles = (vocabulary.role_of(name) for name in (self.name, *reversed(self.parts)))
        return next((role for role in roles if role), None)

    @cached_property
    def labels(self) -> Labels:
        """The cells as text, without stray spaces."""
        encoded = pc.dictionary_encode(self.cells, null_encoding="encode")
        if not encoded.num_chunks:
            return Labels(np.zeros(0, dtype=np.int32), [])
        # The chunks share one dictionary, which Arrow's own joining would compare again and again.
        names = [label_text(value) for value in encoded.chunks[-1].dictionary.to_pylist()]
        codes = pa.concat_arrays([chunk.indices for chunk in encoded.chunks]).to_numpy()
        return Labels(codes, names).renamed(names)

    @cached_property
    def plain_numbers(self) -> Floats | None:
        """The cells as numbers, if every one is blank or written as a program would."""
        if self.is_typed:
            return _floats(self.cells)
        try:
            # A failing cast is slow to give up, so try the first cells alone.
            if len(self.cells) > _SAMPLE_SIZE:
                _floats(_blank_to_null(self.cells[:50]))
            return _floats(_blank_to_null(self.cells))
        except pa.ArrowInvalid:
            return None

    @cached_property
    def kinds(self) -> Counter[str]:
        """How many cells of an even sample are of each kind."""
        if self.never_numeric:
            return Counter(text=len(self.cells))
        if (self.is_typed or len(self.cells) < _MANY_ROWS) and self.plain_numbers is not None:
            blanks = int(np.isnan(self.plain_numbers).sum())
            return Counter(number=len(self.cells) - blanks, blank=blanks)
        filled = is_filled(self.cells)
        cells = self.cells if filled.all() else self.cells.filter(filled)
        kinds: Counter[str] = Counter()
        for text, count in Counter(_sampled(cells)).items():
            kinds[parse_cell(text).kind] += count
        return kinds

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it holds scores or other numbers, perhaps with some stray text."""
        return self.kinds["text"] <= self.kinds["number"] + self.kinds["failed"]

    @property
    def is_boolean(self) -> bool:
        """Whether it holds nothing but true and false."""
        return not self.is_numeric and {n.lower() for n in self.labels.names} <= {
            "true",
            "false",
            "",
        }

    @cached_property
    def is_whole(self) -> bool:
        """Whether it holds numbers, and no fractions among them."""
        return self.is_numeric and not is_fraction(self.sample()).any()

    @property
    def is_empty(self) -> bool:
        """Whether no cell holds anything."""
        if self.is_typed:
            return not self.kinds["number"]
        return not (is_filled(self.cells[:50]).any() or is_filled(self.cells).any())

    def sample(self) -> Floats:
        """Numbers from evenly spaced rows, good enough to judge the column's scale."""
        return self._sample

    @cached_property
    def _sample(self) -> Floats:
        if (self.is_typed or len(self.cells) < _MANY_ROWS) and self.plain_numbers is not None:
            return self.plain_numbers[sample_rows(len(self.cells))]
        cells = [parse_cell(text) for text in _sampled(self.cells)]
        values = [c.with_comma if c.with_point is None else c.with_point for c in cells]
        return np.array(values, dtype=np.float64)

    def rows_with(self, wanted: Iterable[str], source: str) -> Bools:
        """The rows with one of these values, or of those that a value lists between commas."""
        names, chosen = self.labels.names, np.zeros(len(self.labels), dtype=bool)
        for value in wanted:
            hits = [_meant_by(value, names)]
            if not hits[0].any():
                hits = [_meant_by(part.strip(), names) for part in value.split(",")]
            if not all(part.any() for part in hits):
                raise InputError(
                    f"No row of '{source}' has {self.name} = {value}. "
                    f"Choose from {listing(names, 12)}."
                )
            chosen |= np.any(hits, axis=0)
        return chosen[self.labels.codes]

    def take(self, rows: Ints) -> "Column":
        """Some of the rows."""
        return replace(self, cells=self.cells.take(rows))


def _meant_by(value: str, names: list[str]) -> Bools:
    """The labels that `value` means: itself, or else another spelling of it."""
    if value in names:
        return np.array([name == value for name in names])
    if (number := parse_cell(value).with_point) is not None:
        return np.array([parse_cell(name).with_point == number for name in names])
    return np.array([name.casefold() == value.strip().casefold() for name in names])


def text_cells(texts: Iterable[str]) -> pa.ChunkedArray:
    """Cells from text."""
    return pa.chunked_array([pa.array(texts, pa.string())])


def end_to_end(columns: Sequence[Column]) -> Column:
    """The first column, with the cells of the others below its own."""
    if len({column.cells.type for column in columns}) > 1:
        parts = [text_cells(c.labels.names).take(c.labels.codes) for c in columns]
    else:
        parts = [column.cells for column in columns]
    chunks = [chunk for part in parts for chunk in part.chunks]
    return replace(columns[0], cells=pa.chunked_array(chunks, parts[0].type))


def trimmed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text without spaces round it. Most chunks hold none at all, and need no copy."""
    chunks = []
    for chunk in cells.chunks:
        # As signed bytes, all that is not ASCII lies below the space too.
        spaced = np.frombuffer(chunk.buffers()[2] or b"", dtype=np.int8).min(initial=33) <= 32
        chunks.append(pc.utf8_trim_whitespace(chunk) if spaced else chunk)
    return pa.chunked_array(chunks, pa.string())


def holds(chunk: pa.Array, characters: bytes) -> bool:
    """A quick test of whether any of these ASCII characters may occur in a chunk of text."""
    data = bytes(chunk.buffers()[2] or b"")
    return any(character in data for character in characters)


def has_decimal_marks(column: Column) -> bool:
    """Whether it holds text with a point or a comma."""
    return not column.is_typed and pc.any(pc.match_substring_regex(column.cells, "[.,]")).as_py()


def is_filled(cells: pa.ChunkedArray) -> Bools:
    """Which cells of text hold anything."""
    filled, start = np.empty(len(cells), dtype=bool), 0
    for chunk in filter(len, cells.chunks):
        # Arrow keeps where each text begins, and an empty one begins where the next does.
        bounds = np.frombuffer(chunk.buffers()[1], np.int32, len(chunk) + 1, 4 * chunk.offset)
        np.not_equal(bounds[1:], bounds[:-1], out=filled[start : start + len(chunk)])
        start += len(chunk)
    return filled


def label_text(value: Any) -> str:
    """A value as a label. A missing one is empty."""
    if isinstance(value, str):
        text = (
            value if value.isascii() else unicodedata.normalize("NFC", value.replace("\u200b", ""))
        )
        return " ".join(text.split())
    missing = value is None or value is pd.NA or value is pd.NaT
    if missing or (isinstance(value, float | np.floating) and np.isnan(value)):
        return ""
    return value_text(value)


def is_fraction(values: Floats) -> Bools:
    """Which values are finite and not whole."""
    return np.asarray(np.floor(values) < values)


def first_rows(codes: Ints, n_codes: int) -> Ints:
    """The row in which each code first appears."""
    first = np.full(n_codes, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


def sample_rows(n_rows: int) -> Ints:
    """Evenly spaced rows: all of them in a small table."""
    if n_rows <= _SAMPLE_SIZE:
        return np.arange(n_rows)
    return np.linspace(0, n_rows - 1, _SAMPLE_SIZE).round().astype(np.int64)


def _sampled(cells: pa.ChunkedArray) -> list[str]:
    if len(cells) <= _SAMPLE_SIZE:
        return list(cells.to_pylist())
    # Arrow's own take would first join all the chunks.
    return [cells[row].as_py() for row in sample_rows(len(cells)).tolist()]


def _blank_to_null(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    filled = is_filled(cells)
    return cells if filled.all() else pc.if_else(filled, cells, None)


def _floats(cells: pa.ChunkedArray) -> Floats:
    """Chunk by chunk, so that Arrow can use the same memory again."""
    numbers, start = np.empty(len(cells)), 0
    for chunk in cells.chunks:
        cast = chunk.cast(pa.float64(), safe=False)
        numbers[start : start + len(chunk)] = cast.to_numpy(zero_copy_only=False)
        start += len(chunk)
    return numbers
