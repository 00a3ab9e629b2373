"""Orderings and ranks that are given directly, as records."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bayesrank._core.arrays import as_floats
from bayesrank._core.errors import InputError, unknown_name
from bayesrank.data.reading import Reading
from bayesrank.data.records import encode, read_records
from bayesrank.data.scores import SomeScores
from bayesrank.data.selection import as_list


def read_orderings(
    kind: type[SomeScores],
    orderings: Iterable[Iterable[Hashable | Iterable[Hashable]]],
    algorithms: Sequence[str] | None,
    counts: ArrayLike | None,
) -> SomeScores:
    """Results with each algorithm's place as its score."""
    known = None if algorithms is None else _distinct_names(algorithms)
    rows = orderings.to_numpy() if isinstance(orderings, pd.DataFrame) else orderings
    names: list[str] = []
    instances: list[int] = []
    places: list[int] = []
    for number, ordering in enumerate(rows, start=1):
        if isinstance(ordering, str | set | frozenset) or not isinstance(ordering, Iterable):
            raise InputError(
                f"Ordering {number} is {ordering!r}. Give a list of orderings, each a list of "
                'algorithms, best first: [["GA", "SA"], ["SA", "GA"]].'
            )
        listed: list[str] = []
        for block in ordering:
            tied = sorted(_name(entry, known, number) for entry in as_list(block))
            places += [len(listed) + 1] * len(tied)
            listed += tied
        if not listed:
            raise InputError(f"Ordering {number} is empty. List its algorithms, or remove it.")
        name, times = Counter(listed).most_common(1)[0]
        if times > 1:
            raise InputError(f"Ordering {number} lists '{name}' {times} times. List it once.")
        names += listed
        instances += [number] * len(listed)
    return read_records(
        kind,
        algorithm=names if known is None else pd.Categorical(names, categories=known),
        instance=instances,
        score=places,
        higher_is_better=False,
        reading=Reading(source="orderings", layout="orderings, best first", score_name="place"),
        count=counts,
    )


def read_ranks(
    kind: type[SomeScores],
    ranks: ArrayLike | pd.DataFrame,
    algorithms: Sequence[str] | None,
    counts: ArrayLike | None,
) -> SomeScores:
    """Results with each rank as a score."""
    try:
        table = as_floats(ranks)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The ranks are not a table of numbers ({error}). Give a row per instance and a "
            "column per algorithm; lists of names go to `Results.from_orderings`."
        ) from None
    if table.ndim != 2:
        raise InputError(
            f"The ranks have shape {table.shape}. Give a row per instance and a column per "
            "algorithm."
        )
    if (table < 1).any():
        row, column = np.argwhere(table < 1)[0]
        raise InputError(
            f"Row {row + 1}, column {column + 1} has the rank {table[row, column]:g}. Ranks start "
            "at 1 for the best, and NaN means not run. Positions of algorithms, best first, go to "
            "`Results.from_orderings`."
        )
    n_instances, n_algorithms = table.shape
    columns: Iterable[object] = range(1, n_algorithms + 1)
    instances: Iterable[object] = range(1, n_instances + 1)
    if isinstance(ranks, pd.DataFrame):
        columns = ranks.columns
        instances = ranks.index if ranks.index.is_unique else instances
    names = _distinct_names(columns if algorithms is None else algorithms)
    if len(names) != n_algorithms:
        raise InputError(f"There are {len(names)} names for {n_algorithms} columns of ranks.")
    rows, cells = np.indices(table.shape).reshape(2, -1)
    return read_records(
        kind,
        algorithm=pd.Categorical.from_codes(cells, names),
        instance=pd.Categorical.from_codes(rows, encode(list(map(str, instances)), "instance")[1]),
        score=table.ravel(),
        higher_is_better=False,
        reading=Reading(source="ranks", layout="table of ranks", score_name="rank"),
        count=counts,
    )


def _distinct_names(algorithms: Iterable[object]) -> list[str]:
    names = [str(name) for name in algorithms]
    for name, times in Counter(names).items():
        if times > 1:
            raise InputError(f"{times} algorithms are named '{name}'. Give each its own name.")
    return names


def _name(entry: object, known: list[str] | None, number: int) -> str:
    if entry is None or entry != entry:
        raise InputError(f"Ordering {number} has a blank entry. Leave out what was not run.")
    if known is None:
        return str(entry)
    if isinstance(entry, Integral):
        if not 0 <= int(entry) < len(known):
            raise InputError(
                f"Ordering {number} holds {entry}. Positions in `algorithms=` run from 0 to "
                f"{len(known) - 1}."
            )
        return known[int(entry)]
    if str(entry) not in known:
        raise InputError(f"Ordering {number}: {unknown_name('algorithm', entry, known)}")
    return str(entry)
