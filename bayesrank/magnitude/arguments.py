"""The arguments that the tests share: `Results` and two names, or two arrays."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats, as_floats
from bayesrank._core.errors import InputError, listing, unknown_name, warn
from bayesrank._core.validation import check_nonnegative
from bayesrank.data.results import Results, from_records
from bayesrank.data.selection import positions_of
from bayesrank.readers import read

Compared: TypeAlias = Results | pd.DataFrame | Mapping[str, ArrayLike] | str | ArrayLike

DRAWS = 50_000
_NOTES_SHOWN = 5
_USAGE = "Pass `Results` and two algorithms' names, or two arrays and `higher_is_better=`."


def unpack(
    compared: tuple[Compared, ...], higher_is_better: bool | None, dimensions: int = 1
) -> tuple[Results, str, str]:
    """A test's positional arguments, as results and two names. A second dimension holds folds."""
    named = all(isinstance(name, str) for name in compared[1:])
    table = Results | pd.DataFrame | Mapping if named else Results
    if compared and isinstance(compared[0], table):
        results = read(compared[0], higher_is_better=higher_is_better)
        return results, *pair_of(results, compared[1:])
    if len(compared) != 2:
        raise InputError(f"There is no pair to compare. {_USAGE}")
    return _from_arrays(compared[0], compared[1], higher_is_better, dimensions)


def pair_of(results: Results, names: tuple[Compared, ...]) -> tuple[str, str]:
    """Two different algorithms. Results that hold only two need not name them."""
    if not names and len(results.algorithms) == 2:
        names = results.algorithms
    if len(names) != 2:
        raise InputError(
            f"Name two of {listing(results.algorithms)}, or use `br.magnitude.pairwise` for a "
            "table of all pairs."
        )
    first, second = positions_of(map(str, names), results.algorithms, "algorithm")
    if first == second:
        raise InputError(f"'{names[0]}' is named twice. Name two different algorithms.")
    return results.algorithms[first], results.algorithms[second]


def _from_arrays(
    x: object, y: object, higher_is_better: bool | None, dimensions: int
) -> tuple[Results, str, str]:
    first, second = _scores(x, "first", dimensions), _scores(y, "second", dimensions)
    if first.shape != second.shape:
        sizes = (" x ".join(map(str, each.shape)) for each in (first, second))
        raise InputError(
            f"The arrays have {' and '.join(sizes)} scores. Give one of each per "
            "instance or fold, with NaN where not run."
        )
    labels = [str(number) for number in range(len(first))]
    names = ["first", "second"]
    if isinstance(x, pd.Series | pd.DataFrame) and isinstance(y, pd.Series | pd.DataFrame):
        if not x.index.equals(y.index):
            raise InputError("The two Series have different indexes. Align them first.")
        if (index := x.index.to_flat_index().map(str)).is_unique:
            labels = list(index)
        if (
            dimensions == 1
            and x.name is not None
            and y.name is not None
            and str(x.name) != str(y.name)
        ):
            names = [str(x.name), str(y.name)]
    algorithm, instance, *fold = np.indices((2, *first.shape)).reshape(dimensions + 1, -1)
    results = from_records(
        algorithm=pd.Categorical.from_codes(algorithm, names),
        instance=pd.Categorical.from_codes(instance, labels),
        run=fold[0] if fold else None,
        score=np.ravel([first, second]),
        higher_is_better=higher_is_better,
    )
    return results, names[0], names[1]


def _scores(values: object, which: str, dimensions: int) -> Floats:
    try:
        scores = as_floats(values)
    except (TypeError, ValueError):
        raise InputError(f"The {which} argument is not an array of numbers. {_USAGE}") from None
    if scores.ndim != dimensions:
        wanted = ["one score per instance or fold", "a row per data set and a column per fold"]
        raise InputError(
            f"The {which} array has shape {scores.shape}. Give {wanted[dimensions - 1]}."
        )
    return scores


def by_measure(
    option: str, value: float | Mapping[str, float], measures: Mapping[str, Results]
) -> dict[str, float]:
    """Check the measures, and give each its size of difference. Those not named get 0."""
    is_mapping = isinstance(measures, Mapping) and len(measures) > 1
    if not is_mapping or not all(isinstance(results, Results) for results in measures.values()):
        raise InputError(
            'Give at least two measures as a mapping of names to `Results`, such as {"quality": '
            'quality, "time": time}. `br.read_measures` makes one from a table.'
        )
    given = value if isinstance(value, Mapping) else dict.fromkeys(measures, value)
    for name in given:
        if name not in measures:
            raise unknown_name("measure", name, measures)
    return {name: check_nonnegative(option, given.get(name, 0.0)) for name in measures}


def no_common_instance(measures: Iterable[str]) -> InputError:
    """The error for measures that cannot be matched."""
    return InputError(
        f"The measures {listing(measures)} have no instance in common. Read them with the same "
        "`instance=` and `run=`."
    )


def check_prior(prior: object) -> float:
    """The prior's weight, in instances."""
    if (weight := check_nonnegative("prior", prior)) == 0:
        raise InputError("`prior=` is 0. Give a positive number of instances, such as 0.5 or 1.")
    return weight


def warn_of(notes: Iterable[str]) -> None:
    """One warning for all the distinct notes."""
    distinct = list(dict.fromkeys(notes))
    more = len(distinct) - _NOTES_SHOWN
    if len(distinct) == 1:
        warn(distinct[0])  # with its kind
    elif distinct:
        warn(" ".join(distinct[:_NOTES_SHOWN]) + (f" There are {more:,} more." * (more > 0)))
