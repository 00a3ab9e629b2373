"""Arrays, lists and dicts as tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from bayesrank._core.arrays import as_floats
from bayesrank._core.errors import InputError, listing
from bayesrank.readers.options import Options
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column, label_text
from bayesrank.readers.parsing.frames import frame_table, records_table, table_of_columns, to_cells
from bayesrank.readers.parsing.grid import grid_of_rows, tidy
from bayesrank.readers.parsing.limits import check_padding, check_shape
from bayesrank.readers.parsing.table import Account, SourceTable

_AXES = ("instance", "algorithm", "run")


def labelled_array(array: np.ndarray, options: Options, account: Account) -> xr.DataArray:
    """Name the axes of an array: (instance, algorithm) or (instance, algorithm, run)."""
    if array.ndim not in {2, 3} or not array.size:
        raise InputError(
            f"The array has shape {array.shape}. Give one of shape (instances, algorithms) or "
            "(instances, algorithms, runs)."
        )
    if isinstance(array, np.ma.MaskedArray):
        array = as_floats(array)
    array = np.asarray(array.swapaxes(0, 1) if options.algorithms_as_rows else array)
    names = options.algorithm_names or [f"A{n + 1}" for n in range(array.shape[1])]
    if len(names) != array.shape[1] or len(set(names)) != len(names):
        raise InputError(
            f"`algorithm_names=` is {listing(names)}, but the array has {array.shape[1]} "
            "algorithms. Give each a name of its own."
        )
    if not options.algorithm_names:
        account.notes.append("The algorithms are numbered; `algorithm_names=` names them.")
    return xr.DataArray(array, {"algorithm": list(names)}, _AXES[: array.ndim])


def array_table(
    array: xr.DataArray, name: str, options: Options, account: Account
) -> tuple[SourceTable, Options]:
    """A long table with a column for each dimension and coordinate."""
    check_shape(array.size, array.ndim + 1, name)
    columns = []
    for key in dict.fromkeys([*array.dims, *array.coords]):
        if key not in array.dims and not array[key].ndim:
            continue
        values = array[key].values + 1 if key not in array.coords else array[key].values
        if key in array.dims and (index := pd.Index(values)).has_duplicates:
            raise InputError(f"'{index[index.duplicated()][0]}' is twice on '{key}'. Rename one.")
        positions = xr.Variable(array[key].dims, np.arange(values.size).reshape(values.shape))
        rows = positions.set_dims(dict(array.sizes)).values.ravel()
        columns.append(Column(str(key), to_cells(pd.Series(values.ravel())).take(rows)))
    dims = columns[: array.ndim]
    score = str(array.name) if array.name and array.name not in array.coords else "score"
    columns.append(Column(score, to_cells(pd.Series(array.values.ravel()))))
    given = {*options.algorithm, *options.instance, *options.run, *options.effort, *options.where}
    unknown = [dim.name for dim in dims if dim.role is None and dim.name not in given]
    has_algorithm = options.algorithm or any(dim.role == "algorithm" for dim in dims)
    has_instance = options.instance or any(dim.role == "instance" for dim in dims)
    if not has_algorithm or len(unknown) > (not has_instance):
        raise InputError(
            f"The array has the dimensions {listing(array.dims)}. Say which is which with "
            "`algorithm=`, `instance=` and `run=`."
        )
    if options.score not in {None, score}:
        account.no_effect("score", "on an array, which holds one measure")
    if options.algorithm_names:
        account.no_effect("algorithm_names", "on an array that has coordinates")
    options = replace(options, score=score, instance=options.instance or tuple(unknown))
    return table_of_columns(columns, array.size, name, account), options


def container_table(data: Any, name: str, account: Account) -> SourceTable:
    """The table in nested lists and dicts, as JSON gives them."""
    if isinstance(data, Mapping):
        return _mapping_table(data, name, account)
    if _is_list(data) and len(data):
        if all(isinstance(row, Mapping) for row in data):
            return records_table(data, name, account)
        if all(map(_is_list, data)):
            rows = [[label_text(value) for value in row] for row in data]
            return tidy(grid_of_rows(name, rows, range(1, len(rows) + 1), "row"), account)
    raise _no_table(name)


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range | pd.Series) or (
        isinstance(value, np.ndarray) and value.ndim > 0
    )


def _no_table(name: str) -> InputError:
    return InputError(
        f"'{name}' holds no table. Give a list of records, a list for each column, or scores "
        "nested by algorithm and then instance."
    )


def _mapping_table(data: Mapping[Any, Any], name: str, account: Account) -> SourceTable:
    if _is_list(data.get("columns")) and _is_list(data.get("data")):
        try:
            frame = pd.DataFrame(data["data"], data.get("index"), data["columns"])
        except (TypeError, ValueError):
            raise _no_table(name) from None
        return frame_table(frame, name, account)
    lists = {key: value for key, value in data.items() if _is_list(value) and len(value)}
    records = [key for key, value in lists.items() if isinstance(next(iter(value)), Mapping)]
    is_columns = len(lists) == len(data) > 1 and len(set(map(len, lists.values()))) == 1
    if len(records) == 1 and not is_columns:
        if others := [key for key in data if key != records[0]]:
            account.left_out.append(f"the entries {listing(others)}, beside '{records[0]}'")
        return container_table(data[records[0]], name, account)
    if len(records) == len(data) > 1:
        if not all(isinstance(row, Mapping) for rows in data.values() for row in rows):
            raise _no_table(name)
        inner = {vocabulary.role_of(str(key)) for key in data[records[0]][0]}
        outer = "instance" if "algorithm" in inner else "algorithm"
        rows = [{outer: key, **row} for key, rows in data.items() for row in rows]
        return records_table(rows, name, account)
    if data and len(lists) == len(data):
        return _columns_table(data, name, account)
    if data and all(isinstance(value, Mapping) for value in data.values()):
        return _nested_table(data, name, account)
    if len(data) > 1 and not any(_is_list(v) or isinstance(v, Mapping) for v in data.values()):
        return records_table([data], name, account)
    raise _no_table(name)


def _columns_table(data: Mapping[Any, Any], name: str, account: Account) -> SourceTable:
    if all(isinstance(values, pd.Series) for values in data.values()):
        return frame_table(pd.DataFrame(dict(data)), name, account)
    lengths = {key: len(values) for key, values in data.items()}
    if len(set(lengths.values())) > 1:
        shortest, longest = (
            min(lengths, key=lengths.__getitem__),
            max(lengths, key=lengths.__getitem__),
        )
        raise InputError(
            f"In '{name}', '{shortest}' has {lengths[shortest]} values and '{longest}' has "
            f"{lengths[longest]}. Give every column one value per row, with NaN where not run."
        )
    columns = [Column(label_text(key), to_cells(list(values))) for key, values in data.items()]
    return table_of_columns(columns, max(lengths.values()), name, account)


def _nested_table(data: Mapping[Any, Any], name: str, account: Account) -> SourceTable:
    """Outer keys are columns, as in pandas: so algorithms, unless they name roles."""
    leaves = [value for inner in data.values() for value in inner.values()]
    if any(vocabulary.role_of(str(key)) == "algorithm" for key in next(iter(data.values()))):
        return records_table([{"index": key, **row} for key, row in data.items()], name, account)
    if any(_is_list(leaf) or isinstance(leaf, Mapping) for leaf in leaves):
        table = records_table(list(_nested_records(data)), name, account)
    else:
        keys = list(dict.fromkeys(key for inner in data.values() for key in inner))
        check_padding(len(keys), len(data), len(leaves), name)
        rows = [{"": key, **{outer: data[outer].get(key) for outer in data}} for key in keys]
        table = records_table(rows, name, account)
        table = replace(
            table, columns=[replace(table.columns[0], name="index"), *table.columns[1:]]
        )
    return replace(table, nested=True)


def _nested_records(data: Mapping[Any, Any]) -> Iterator[dict[Any, Any]]:
    for algorithm, inner in data.items():
        for instance, leaf in inner.items():
            labels = {"algorithm": algorithm, "instance": instance}
            runs: Sequence[Any] = list(leaf) if _is_list(leaf) else [leaf]
            for run in runs:
                yield labels | (dict(run) if isinstance(run, Mapping) else {"score": run})
