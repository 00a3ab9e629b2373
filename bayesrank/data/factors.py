"""Factors: what the algorithms are combinations of."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Ints
from bayesrank._core.errors import InputError, listing, unknown_name
from bayesrank._core.formatting import value_text
from bayesrank.data.scores import Scores, SomeScores

NOT_SET = "(not set)"
# A random search gives each algorithm a value of its own, and only ranges then have an effect.
_MOST_LONE_VALUES, _MOST_RANGES, _PER_RANGE = 8, 4, 10


def with_factors(
    results: SomeScores, table: pd.DataFrame | Mapping[str, Mapping[str, object]]
) -> SomeScores:
    """See `Results.with_factors`."""
    if isinstance(table, Mapping) and all(isinstance(x, Mapping) for x in table.values()):
        table = pd.DataFrame(table)
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            "Give the factors as a DataFrame with a row per algorithm, or as "
            "{factor: {algorithm: level}}."
        )
    table = table.rename(index=str, columns=str)
    for kind, names in [("algorithm", table.index), ("factor", table.columns)]:
        if not names.is_unique:
            raise InputError(f"The {kind} '{names[names.duplicated()][0]}' comes twice. Drop one.")
    if lacking := [name for name in results.algorithms if name not in table.index]:
        raise InputError(
            f"The factors have no row for {listing(lacking)}. Index them by the algorithms' names."
        )
    index = results.data.indexes["algorithm"]
    columns = dict(results.factors.items()) | dict(table.reindex(index).items())
    return replace(results, factors=pd.DataFrame(columns, index=index))


def factor_name(results: Scores, name: str) -> str:
    """The factor that `name` means, in any letter case."""
    known = list(results.factors.columns)
    alike = [each for each in known if each.casefold() == name.strip().casefold()]
    if name in known or len(alike) == 1:
        return name if name in known else str(alike[0])
    if not known:
        raise InputError(
            f"There is no factor '{name}', since these algorithms have names only. Read the "
            'columns that make them up, as in `algorithm=["mutation", "F"]`, or add them with '
            "`Results.with_factors`."
        )
    raise unknown_name("factor", name, known)


def levels_of(column: pd.Series) -> tuple[list[str], Ints]:
    """A factor's levels, and each algorithm's. Numbers are sorted, and text keeps its order."""
    given = column.dropna()
    if pd.api.types.is_numeric_dtype(given) and given.dtype != bool:
        given = given.sort_values()
        texts = given.map(value_text)
        if texts.nunique() > max(_MOST_LONE_VALUES, len(given) / 2):
            texts = _ranges(given)
    else:
        texts = given.astype(object).map(value_text)
    texts = texts.astype(object).reindex(column.index).fillna(NOT_SET)
    labels = list(dict.fromkeys([*texts[given.index], *texts]))
    return labels, np.asarray(pd.Index(labels, dtype=object).get_indexer(pd.Index(texts)))


def _ranges(values: pd.Series) -> pd.Series:
    """Each value's range, of which all hold about equally many."""
    n_ranges = np.clip(len(values) // _PER_RANGE, 2, _MOST_RANGES)
    place = (values.rank(method="min") - 1) * n_ranges // len(values)
    ends = values.groupby(place).agg(["min", "max"]).astype(float)
    for digits in range(3, 18):
        texts = ends.map(f"{{:.{digits}g}}".format)
        if texts.stack().nunique() == ends.stack().nunique():
            break
    return place.map(texts.apply(lambda row: " to ".join(dict.fromkeys(row)), axis=1))
