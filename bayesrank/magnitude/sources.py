"""From `Results` or two arrays to the columns that the tests compare."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats, Ints, as_floats
from bayesrank._core.errors import InputError, listing
from bayesrank._core.validation import check_choice
from bayesrank.data.rankings.gaps import gaps_as_failures
from bayesrank.data.rankings.run_summaries import summarise_runs
from bayesrank.data.results import Results, from_records
from bayesrank.data.selection import positions_of
from bayesrank.magnitude.differences import Column, Differences, Units

CombineRuns: TypeAlias = Literal["mean", "median"]
Missing: TypeAlias = Literal["skip", "worst"]

_USAGE = "Pass `Results` and two algorithms' names, or two arrays and `higher_is_better=`."


@dataclass(frozen=True, kw_only=True, eq=False)
class Study:
    """The units of evidence, and each algorithm's column by its name."""

    units: Units
    column: Callable[[str], Column]

    def differences(self, first: str, second: str) -> Differences:
        """The gains of `first` over `second`."""
        return self.units.differences(self.column(first), self.column(second))


def unpack(compared: tuple[Any, ...], higher_is_better: bool | None) -> tuple[Results, str, str]:
    """A test's positional arguments, as results and two names."""
    if compared and isinstance(compared[0], Results):
        results = compared[0]
        if higher_is_better is not None and higher_is_better != results.higher_is_better:
            raise InputError(
                f"In these results {results.direction}. Leave out `higher_is_better=`."
            )
        return results, *pair_of(results, compared[1:])
    if len(compared) != 2:
        raise InputError(f"There is no pair to compare. {_USAGE}")
    return _from_arrays(compared[0], compared[1], higher_is_better)


def pair_of(results: Results, names: tuple[Any, ...]) -> tuple[str, str]:
    """Two different algorithms. Results that hold only two need not name them."""
    if not names and len(results.algorithms) == 2:
        names = results.algorithms
    if len(names) != 2:
        raise InputError(
            f"Name two of {listing(results.algorithms)}, or use `br.magnitude.pairwise` for a "
            "table of all pairs."
        )
    first, second = positions_of(names, results.algorithms, "algorithm")
    if first == second:
        raise InputError(f"'{names[0]}' is named twice. Name two different algorithms.")
    return results.algorithms[first], results.algorithms[second]


def _from_arrays(x: Any, y: Any, higher_is_better: bool | None) -> tuple[Results, str, str]:
    first, second = _scores(x, "first"), _scores(y, "second")
    if len(first) != len(second):
        raise InputError(
            f"The arrays have {len(first)} and {len(second)} scores. Give one of each per "
            "instance or fold, with NaN where not run."
        )
    labels = [str(number) for number in range(len(first))]
    names = ["first", "second"]
    if isinstance(x, pd.Series) and isinstance(y, pd.Series):
        if not x.index.equals(y.index):
            raise InputError("The two Series have different indexes. Align them first.")
        if (index := x.index.to_flat_index().map(str)).is_unique:
            labels = list(index)
        if x.name is not None and y.name is not None and str(x.name) != str(y.name):
            names = [str(x.name), str(y.name)]
    results = from_records(
        algorithm=pd.Categorical.from_codes(np.repeat([0, 1], len(first)), names),
        instance=pd.Categorical.from_codes(np.tile(np.arange(len(first)), 2), labels),
        score=np.concatenate([first, second]),
        higher_is_better=higher_is_better,
    )
    return results, names[0], names[1]


def _scores(values: Any, which: str) -> Floats:
    try:
        scores = as_floats(values)
    except (TypeError, ValueError):
        raise InputError(f"The {which} argument is not an array of numbers. {_USAGE}") from None
    if scores.ndim != 1:
        raise InputError(
            f"The {which} array has shape {scores.shape}. Give one score per instance or fold."
        )
    return scores


def with_missing(results: Results, missing: Missing) -> Results:
    """Apply `missing=`."""
    check_choice("missing", missing, ("skip", "worst"))
    return gaps_as_failures(results) if missing == "worst" else results


def study_of(results: Results, combine_runs: CombineRuns) -> Study:
    """The instances, with their runs summarised; or the runs, if there is only one instance."""
    check_choice("combine_runs", combine_runs, ("mean", "median"))
    if len(results.instances) == 1 and results.data.sizes["run"] > 1:
        return by_run(results, 0, "run")
    return by_instance(results, combine_runs)


def by_instance(results: Results, combine_runs: CombineRuns, unit: str = "instance") -> Study:
    """One summary per instance."""
    cells = summarise_runs(results, combine_runs)

    def column(name: str) -> Column:
        own = cells.algorithm_index == results.algorithms.index(name)
        loss, failed_share, magnitude = (
            _spread(values[own], cells.instance_index[own], cells.shape[0])
            for values in (cells.loss, cells.failed_share, cells.magnitude)
        )
        return Column(name=name, loss=loss, failed_share=failed_share, magnitude=magnitude)

    units = Units(
        unit=unit,
        labels=results.data.indexes["instance"],
        count=cells.instance_count,
        score_name=results.reading.score_name,
        direction=results.direction,
    )
    return Study(units=units, column=column)


def by_run(results: Results, instance: int, unit: str) -> Study:
    """The runs of one instance, paired by their ids."""
    data = results.data
    if not data.attrs["has_run_ids"]:
        raise InputError(
            f"The runs on '{results.instances[instance]}' have no ids, so they cannot be paired. "
            "Name their column in `run=` when reading, or use an unpaired test from "
            "`br.baselines`."
        )
    records = slice(*np.searchsorted(data["instance_index"].values, [instance, instance + 1]))
    runs, run = np.unique(data["run_index"].values[records], return_inverse=True)
    algorithm = data["algorithm_index"].values[records]
    higher = bool(data["higher_is_better"].values[instance])
    loss = data["score"].values[records] * (-1 if higher else 1)
    size = data["magnitude"].values[records] if "magnitude" in data else np.zeros(len(run))

    def column(name: str) -> Column:
        own = algorithm == results.algorithms.index(name)
        losses, magnitude = (_spread(values[own], run[own], len(runs)) for values in (loss, size))
        failed = np.isposinf(losses).astype(float)
        return Column(name=name, loss=losses, failed_share=failed, magnitude=magnitude)

    units = Units(
        unit=unit,
        labels=data.indexes["run"][runs],
        count=np.ones(len(runs)),
        score_name=results.reading.score_name,
        direction=f"{'higher' if higher else 'lower'} is better",
    )
    return Study(units=units, column=column)


def _spread(values: Floats, positions: Ints, size: int) -> Floats:
    spread = np.full(size, np.nan)
    spread[positions] = values
    return spread
