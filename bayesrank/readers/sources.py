"""`read`: the one way in, for every kind of source."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import IO, Any, Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import xarray as xr
from numpy.typing import ArrayLike

from bayesrank._core.arrays import as_floats
from bayesrank._core.errors import InputError, listing, warn
from bayesrank._core.notes import of_kind, without_kind
from bayesrank._core.questions import Question, in_full
from bayesrank.data.results import Results
from bayesrank.readers import formats
from bayesrank.readers.assembly import assemble
from bayesrank.readers.battles import read_battles
from bayesrank.readers.formats.battle_columns import battle_columns
from bayesrank.readers.options import Options, checked_options
from bayesrank.readers.parsing.columns import has_decimal_marks
from bayesrank.readers.parsing.containers import array_table, container_table, labelled_array
from bayesrank.readers.parsing.files import Files, gather, is_file
from bayesrank.readers.parsing.frames import arrow_table, frame_table, to_frame
from bayesrank.readers.parsing.several_files import table_of_files
from bayesrank.readers.parsing.table import Account, SourceTable
from bayesrank.readers.roles.exports import export_plan
from bayesrank.readers.roles.header_levels import with_levels_as_rows
from bayesrank.readers.roles.measures import one_measure
from bayesrank.readers.roles.orientation import with_keys_in_order
from bayesrank.readers.roles.rows import clean_rows, selected, with_exceptions
from bayesrank.readers.roles.steps import assign_roles

_File: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes]
_Labelled: TypeAlias = pd.DataFrame | pd.Series | xr.DataArray | xr.Dataset | pa.Table
Source: TypeAlias = (
    Results | _File | _Labelled | ArrayLike | Mapping[str, object] | Sequence[object]
)
Columns: TypeAlias = str | Sequence[str] | None
Values: TypeAlias = str | float | Sequence[str | float] | None


def read(
    source: Source,
    *,
    higher_is_better: bool | None = None,
    algorithm: Columns = None,
    instance: Columns = None,
    run: Columns = None,
    score: str | None = None,
    score_columns: Columns = None,
    instance_columns: Columns = None,
    descriptors: Columns = None,
    ignore: Columns = None,
    keep: Columns = None,
    average: Columns = None,
    where: Mapping[str, Any] | None = None,
    effort: Columns = None,
    optimum: str | float | None = None,
    budget: str | float | None = None,
    finished: Columns = None,
    after_end: Literal["keep", "unknown"] | None = None,
    status: str | None = None,
    direction: str | None = None,
    failed: Values = None,
    not_run: Values = None,
    algorithms_as_rows: bool | None = None,
    algorithm_names: Sequence[str] | None = None,
    decimal: Literal[".", ","] | None = None,
    sheet: str | int | None = None,
) -> Results:
    """Read the results of a study, as they were saved.

    Most sources need only the direction. The other options settle what a table leaves open, and an
    error names the one that it needs. Whatever was guessed or left out is reported in one
    `DataWarning`, and kept in the results' `reading`.

    Parameters
    ----------
    source : path, stream, list of these, DataFrame, array, DataArray, dict, list or Results
        A file, folder or zip ("-" is standard input), or a table in memory. An array has the shape
        (instances, algorithms) or (instances, algorithms, runs).
    higher_is_better : bool
        The direction. It is required unless the format or a column gives it.
    algorithm, instance, run : str or list of str, optional
        The columns (or dimensions) that together name each.
    score : str, optional
        The column of scores in a long table, or the measure to use where there are several.
    score_columns : list of str, optional
        The columns of scores in a wide table.
    instance_columns : list of str, optional
        The same for a table with a row per algorithm, whose columns are instances.
    descriptors : str or list of str, optional
        Columns that describe the instances, such as their size.
    ignore : str or list of str, optional
        Columns to leave out, or the labels of rows.
    keep : str or list of str, optional
        Columns or rows of a wide table that hold scores, though they look like summaries or sizes.
    average : str or list of str, optional
        Columns that number the repeats within a run, such as episodes. A run's score is their mean.
    where : mapping, optional
        Read only the rows in which each of these columns has the value, or one of the values.
    effort : str or list of str, optional
        Columns of effort, such as evaluations, in a table with a row for each checkpoint of a run.
    optimum : str or float, optional
        The best possible score, or the column that holds it. A run that reaches it keeps it.
    budget : str or float, optional
        The effort until which runs went on, or its column, for logs of improvements alone.
    finished : str or list of str, optional
        Algorithms that stop by themselves, and so keep their last score at any larger effort.
    after_end : {"keep", "unknown"}, optional
        What holds after the last row of any other run.
    status : str, optional
        The column that says whether a run finished.
    direction : str, optional
        The column that says "max" or "min" for each instance.
    failed, not_run : str, number or list of these, optional
        Further scores or statuses that mean a failure, or no result.
    algorithms_as_rows : bool, optional
        Whether a wide table or an array has a row per algorithm and a column per instance.
    algorithm_names : list of str, optional
        Names for the algorithms of an array.
    decimal : {".", ","}, optional
        The decimal mark, where the numbers do not show it.
    sheet : str or int, optional
        The sheet of a workbook: its name, or its position from 1.

    Returns
    -------
    Results

    Raises
    ------
    InputError
        If the source cannot be read, or can be read in several ways.

    Examples
    --------
    >>> table = pd.DataFrame({"problem": ["p1", "p2"], "GA": [3.0, 5.0], "SA": [4.0, 4.5]})
    >>> results = read(table, higher_is_better=False)
    >>> results.algorithms, results.instances
    (('GA', 'SA'), ('p1', 'p2'))
    """
    given = {name: value for name, value in locals().items() if name != "source"}
    account, options = Account(), checked_options(given)
    source = gathered(source)
    try:
        results = _read(source, options, account)
    except Question as first:
        raise in_full(
            first, lambda more: _read(source, checked_options({**given, **more}), Account())
        ) from None
    if idle := _kept_anyway(source, options, results):
        account.no_effect("keep", f"for {listing(idle)}, as the reading is the same without it")
    if not isinstance(source, Results):
        results = replace(results, reading=results.reading.with_options(given))
    left_out = (
        [f"Left out {'; '.join(dict.fromkeys(account.left_out))}."] if account.left_out else []
    )
    if remarks := [*dict.fromkeys(account.guesses), *left_out]:
        warn(" ".join(remarks))
    return results


def _kept_anyway(source: Any, options: Options, results: Results) -> list[str]:
    """The names in `keep` that neither change the reading nor settle a doubt."""
    if not options.keep:
        return []
    try:
        plain = _read(source, replace(options, keep=()), account := Account())
    except InputError:
        return []
    if plain.reading == results.reading:
        return list(options.keep)
    labels, doubts = {*plain.algorithms, *plain.instances}, " ".join(account.guesses)
    return [name for name in options.keep if name in labels and f"'{name}'" not in doubts]


def gathered(source: object) -> Any:
    """Files, where the source is any. They can be read again, unlike a stream."""
    if isinstance(source, list | tuple) and source and all(map(is_file, source)):
        return gather(source)
    is_table = isinstance(source, pd.DataFrame | xr.DataArray | xr.Dataset)
    return gather([source]) if not is_table and is_file(source) else source


def _read(source: Any, options: Options, account: Account) -> Results:
    if isinstance(source, Results):
        return _passed_through(source, options)
    if isinstance(source, Files):
        if (results := formats.read_files(source, options)) is not None:
            return _reported(results, account)
        return _read_table(table_of_files(source, options, account), options)
    if options.sheet is not None:
        raise InputError("`sheet=` applies only to a workbook. Leave it out.")
    if isinstance(source, Mapping) and not isinstance(source, xr.Dataset):
        results = formats.read_arrays(source, higher_is_better=options.higher_is_better)
        if results is not None:
            options.refuse_all_but((), f"this source ({results.reading.layout})")
            return _reported(results, account)
    if (array := _as_array(source)) is not None:
        options.refuse_all_but(
            ("algorithm_names", "algorithms_as_rows", "failed", "not_run"), "an array"
        )
        labelled = labelled_array(array, options, account)
        options = replace(options, algorithms_as_rows=None, algorithm_names=())
        return _read_array(labelled, "array", options, account)
    if isinstance(source, xr.DataArray):
        return _read_array(source, "DataArray", options, account)
    return _read_table(_memory_table(source, account), options)


def _passed_through(results: Results, options: Options) -> Results:
    options.refuse_all_but(("where",), "results that have been read already")
    asked = options.higher_is_better
    if asked is not None and asked is not results.higher_is_better:
        raise InputError(
            f"In these results {results.direction}, which contradicts "
            f"`higher_is_better={asked!r}`. Leave that option out."
        )
    return results.select(where=options.where) if options.where else results


def _reported(results: Results, account: Account) -> Results:
    """Warn of what a format's reader left out unasked, and of notes that offer an option."""
    account.left_out += without_kind(results.reading.left_out, formats.UNWANTED)
    account.guesses += of_kind(results.reading.notes, formats.DEFAULT)
    return results


def _as_array(source: Any) -> np.ndarray | None:
    """Numbers without labels."""
    if isinstance(source, np.ndarray):
        return None if source.dtype.names else source
    if not isinstance(source, list | tuple) or not source or isinstance(source[0], Mapping):
        return None
    try:
        if any(isinstance(value, str) for value in source[0]):
            return None
        return as_floats(source)
    except (TypeError, ValueError):
        raise InputError(
            "The list is no table. Give rows of numbers that have one length, or a list of records."
        ) from None


def _memory_table(source: Any, account: Account) -> SourceTable:
    if isinstance(source, xr.Dataset):
        source = source.to_dataframe()
    if isinstance(source, np.ndarray):
        source = pd.DataFrame(source)
    if isinstance(source, pd.Series):
        source = source.to_frame(source.name or "score")
    if isinstance(source, pd.DataFrame):
        return frame_table(source, "DataFrame", account)
    if hasattr(source, "__arrow_c_stream__"):
        return arrow_table(pa.table(source), type(source).__name__, account)
    if isinstance(source, Mapping | list | tuple):
        return container_table(source, type(source).__name__, account)
    raise InputError(
        f"Cannot read a source of type {type(source).__name__}. Give a path, an open file, "
        "a DataFrame, an array or a DataArray."
    )


def _read_array(array: xr.DataArray, name: str, options: Options, account: Account) -> Results:
    if options.decimal:
        account.no_effect("decimal", "on an array")
    table, options = array_table(array, name, options, account)
    return assemble(assign_roles(selected(table, options), options), "array")


def _read_table(table: SourceTable, options: Options) -> Results:
    if options.algorithm_names:
        raise InputError("`algorithm_names=` applies only to an array. Leave it out.")
    if options.decimal and not any(map(has_decimal_marks, table.columns)):
        table.account.no_effect("decimal", "here, where no number is written with a mark")
    table, options = with_exceptions(*with_keys_in_order(table, options))
    if (layout := battle_columns(table, options)) is not None:
        return read_battles(selected(table, options), layout, options)
    export = formats.reshape_export(to_frame(table), score=options.score)
    if export is not None and not options.score_columns:
        return assemble(export_plan(export, table, options), export.layout)
    table, options = one_measure(with_levels_as_rows(table, options), options)
    return assemble(assign_roles(clean_rows(table, options), options))
