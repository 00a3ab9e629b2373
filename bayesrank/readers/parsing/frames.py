"""Tables that are in memory already: pandas, polars and Arrow frames, and plain containers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bayesrank._core.arrays import as_floats
from bayesrank._core.errors import InputError
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column, label_text, text_cells
from bayesrank.readers.parsing.limits import check_padding, check_shape
from bayesrank.readers.parsing.table import Account, SourceTable


def frame_table(frame: pd.DataFrame, name: str, account: Account) -> SourceTable:
    """The table of a DataFrame. Its index counts as columns, unless it only numbers the rows."""
    check_shape(len(frame), len(frame.columns), name)
    index = frame.index
    numbers_rows = index.names == [None] and pd.api.types.is_integer_dtype(index)
    columns = []
    for level in range(0 if numbers_rows else index.nlevels):
        heading = label_text(index.names[level])
        if heading not in frame.columns:
            fallback = "index" if index.nlevels == 1 else f"level_{level}"
            cells = to_cells(index.get_level_values(level))
            columns.append(Column(heading or fallback, cells, (heading,)))
    for key, values in frame.items():
        parts = tuple(filter(None, map(label_text, key if isinstance(key, tuple) else [key])))
        heading = " ".join(parts) or f"column {len(columns) + 1}"
        columns.append(Column(heading, to_cells(values), parts or ("",)))
    table = table_of_columns(columns, len(frame), name, account)
    return replace(table, levels=tuple(map(label_text, frame.columns.names)))


def arrow_table(frame: pa.Table, name: str, account: Account) -> SourceTable:
    """The table of an Arrow frame."""
    check_shape(frame.num_rows, frame.num_columns, name)
    if frame.schema.pandas_metadata:
        return frame_table(frame.to_pandas(), name, account)
    pairs = zip(frame.column_names, frame.columns, strict=True)
    columns = [Column(label_text(key), _arrow_cells(cells)) for key, cells in pairs]
    return table_of_columns(columns, len(frame), name, account)


def table_of_columns(
    columns: list[Column], n_rows: int, name: str, account: Account
) -> SourceTable:
    """A table without its empty rows."""
    filled = np.zeros(n_rows, dtype=bool)
    for column in columns:
        cells = column.cells
        blank = pc.is_null(cells, nan_is_null=True) if column.is_typed else pc.equal(cells, "")
        filled |= ~blank.to_numpy().astype(bool)
    if not filled.any():
        raise InputError(f"'{name}' has no rows of results. Give at least one score.")
    lines = np.arange(1, n_rows + 1)
    return SourceTable(name=name, columns=columns, lines=lines, account=account).keep(filled)


def to_frame(table: SourceTable) -> pd.DataFrame:
    """The cells as a DataFrame, without copying them."""
    arrays = [pd.arrays.ArrowExtensionArray(column.cells) for column in table.columns]
    frame = pd.DataFrame(dict(enumerate(arrays)), copy=False)
    frame.columns = pd.Index([column.name for column in table.columns], dtype=object)
    return frame


def to_cells(values: pd.Series | pd.Index | Sequence[Any]) -> pa.ChunkedArray:
    """Typed numbers where all values are numbers, and else text."""
    if getattr(values, "dtype", object) == np.dtype(object) and np.float32 in map(type, values):
        # Beside other numbers, Arrow would widen these before we see them.
        values = [float(str(value)) if type(value) is np.float32 else value for value in values]
    try:
        cells = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        return _as_text(values)
    if pa.types.is_nested(cells.type):
        return _as_text(values)
    return _arrow_cells(cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells]))


def _arrow_cells(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = cells.type
    if pa.types.is_dictionary(kind) and not pa.types.is_string_view(kind.value_type):
        return _arrow_cells(cells.cast(kind.value_type))
    if pa.types.is_integer(kind):
        return cells
    if kind in (pa.float32(), pa.float16()):
        return pa.chunked_array([pa.array(as_floats(cells.to_numpy()), from_pandas=True)])
    if pa.types.is_floating(kind) or pa.types.is_null(kind):
        return cells.cast(pa.float64())
    if pa.types.is_duration(kind):
        return pa.chunked_array([pa.array(cells.to_pandas().dt.total_seconds())])
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        return cells.cast(pa.string()).fill_null("")
    return _as_text(cells.to_pylist())


def _as_text(values: Iterable[Any]) -> pa.ChunkedArray:
    texts = (label_text(v.decode(errors="replace") if isinstance(v, bytes) else v) for v in values)
    return text_cells([text.encode(errors="replace").decode() for text in texts])


def records_table(records: Sequence[Mapping[Any, Any]], name: str, account: Account) -> SourceTable:
    """The table of a list of records. Nested keys are joined by a dot, and a list gives runs."""
    rows = [row for record in records for row in _one_per_run(_flat(record))]
    keys = list(dict.fromkeys(key for row in rows for key in row))
    check_padding(len(rows), len(keys), sum(map(len, rows)), name)
    columns = [
        Column(".".join(key), to_cells([row.get(key) for row in rows]), key[-1:]) for key in keys
    ]
    return table_of_columns(columns, len(rows), name, account)


def _flat(record: Mapping[Any, Any], above: tuple[str, ...] = ()) -> dict[tuple[str, ...], Any]:
    flat: dict[tuple[str, ...], Any] = {}
    for key, value in record.items():
        if isinstance(value, Mapping) and len(above) < 8:
            flat |= _flat(value, (*above, label_text(key)))
        else:
            flat[*above, label_text(key)] = value
    return flat


def _one_per_run(row: dict[tuple[str, ...], Any]) -> list[dict[tuple[str, ...], Any]]:
    """Spread a record over rows where its only numbers are lists of one length."""
    lists = {key: value for key, value in row.items() if isinstance(value, list) and value}
    if len({len(value) for value in lists.values()}) != 1:
        return [row]
    others = [key[-1] for key, value in row.items() if key not in lists and isinstance(value, Real)]
    if not all(vocabulary.role_of(name) or vocabulary.hints_at_size(name) for name in others):
        return [row]
    if not all(isinstance(item, Real | None) for value in lists.values() for item in value):
        return [row]
    return [row | dict(zip(lists, run, strict=True)) for run in zip(*lists.values(), strict=True)]
