"""Descriptor tables of any dtype as datasets that netCDF can hold, and back.

Columns are numbered, since their names are any text. Plain numbers are stored as they are,
categories as codes, and anything else as a JSON text per cell. Nothing is pickled.
"""

import datetime
import json
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from bayesrank._core.errors import warn

_READERS: dict[str, Callable[..., object]] = {
    "NA": lambda: pd.NA,
    "NaT": lambda: pd.NaT,
    "timestamp": pd.Timestamp,
    "timedelta": pd.Timedelta,
    "date": datetime.date.fromisoformat,
    "time": datetime.time.fromisoformat,
    "period": pd.Period,
    "interval": pd.Interval,
    "decimal": Decimal,
    "tuple": lambda *items: items,
    "list": lambda *items: list(items),
}


def table_to_dataset(table: pd.DataFrame) -> xr.Dataset:
    """The columns without the index."""
    variables, columns = {}, []
    for number, (name, column) in enumerate(table.items()):
        about: dict[str, Any] = {"name": str(name), "dtype": str(column.dtype)}
        if isinstance(column.dtype, pd.CategoricalDtype):
            categories = column.dtype.categories
            about["categories"] = _cells(categories, name)
            about.update(dtype=str(categories.dtype), ordered=bool(column.dtype.ordered))
            values = column.cat.codes.to_numpy()
        elif isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            values = column.to_numpy()
        else:
            values = np.array([json.dumps(cell) for cell in _cells(column, name)], dtype=object)
        variables[f"column_{number}"] = ("row", values)
        columns.append(about)
    return xr.Dataset(variables, attrs={"columns": json.dumps(columns)})


def table_from_dataset(dataset: xr.Dataset, index: pd.Index) -> pd.DataFrame:
    """The inverse of `table_to_dataset`."""
    columns = json.loads(dataset.attrs["columns"])
    restored = [_column(dataset[f"column_{n}"].values, about) for n, about in enumerate(columns)]
    if not restored:
        return pd.DataFrame(index=index)
    return pd.concat(restored, axis=1, keys=[about["name"] for about in columns]).set_axis(index)


def _column(values: np.ndarray, about: dict[str, Any]) -> pd.Series:
    if "categories" in about:
        categories = _series(about["categories"], about["dtype"])
        index = pd.Index(categories, dtype=categories.dtype)
        return pd.Series(pd.Categorical.from_codes(values, index, ordered=about["ordered"]))
    if values.dtype.kind in "biuf":
        return pd.Series(values)
    return _series([json.loads(text) for text in values], about["dtype"])


def _series(cells: list[Any], dtype: str) -> pd.Series:
    series = pd.Series([_from_json(cell) for cell in cells], dtype=object)
    try:
        # Before pandas 3, "str" would spell a missing value as the text "nan".
        return (
            series.astype(dtype).where(series.notna()) if dtype == "str" else series.astype(dtype)
        )
    except TypeError:  # a dtype that cannot be named in text; the values stand
        return series


def _cells(values: pd.Series | pd.Index, name: object) -> list[Any]:
    unknown: set[str] = set()
    cells = [_to_json(value, unknown) for value in values.tolist()]
    if unknown:
        warn(
            f"The descriptor '{name}' holds values of type {min(unknown)}, which are saved as text."
        )
    return cells


def _to_json(value: Any, unknown: set[str]) -> Any:
    """The value itself where JSON has it, else a list of its kind and its parts."""
    match value:
        case _ if value is pd.NA or value is pd.NaT:
            return ["NA" if value is pd.NA else "NaT"]
        case None | bool() | int() | float() | str():
            return value
        case datetime.datetime() | np.datetime64():
            return ["timestamp", pd.Timestamp(value).isoformat()]
        case datetime.timedelta() | np.timedelta64():
            return ["timedelta", str(pd.Timedelta(value))]
        case np.bool_() | np.integer() | np.floating():
            return value.item()
        case datetime.date() | datetime.time():
            return ["date" if isinstance(value, datetime.date) else "time", value.isoformat()]
        case pd.Period():
            return ["period", str(value), value.freqstr]
        case pd.Interval():
            ends = (_to_json(end, unknown) for end in (value.left, value.right))
            return ["interval", *ends, value.closed]
        case Decimal():
            return ["decimal", str(value)]
        case tuple() | list():
            kind = "tuple" if isinstance(value, tuple) else "list"
            return [kind, *(_to_json(item, unknown) for item in value)]
    unknown.add(type(value).__name__)
    return str(value)


def _from_json(cell: Any) -> object:
    return _READERS[cell[0]](*map(_from_json, cell[1:])) if isinstance(cell, list) else cell
