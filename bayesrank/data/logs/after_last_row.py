"""What holds after the last row of a run."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Bools, Floats, Ints, as_floats
from bayesrank._core.errors import InputError, unknown_name, warn
from bayesrank._core.validation import check_choice
from bayesrank.data.logs.improvements import Log
from bayesrank.data.results import Results
from bayesrank.data.scores import record_directions, record_magnitudes
from bayesrank.data.selection import as_list, positions_of
from bayesrank.data.tie_rule import RELATIVE_PRECISION
from bayesrank.data.traces.best_so_far import (
    AT_OPTIMUM,
    CUT_SHORT,
    FINISHED,
    Traces,
    effort_text,
)
from bayesrank.data.traces.steps import Steps

AfterEnd: TypeAlias = Literal["keep", "unknown"] | None
Budget: TypeAlias = ArrayLike | Mapping[str, ArrayLike] | None
Finished: TypeAlias = str | Iterable[str] | Bools | None


def traces_from_logs(
    results: Results,
    logs: Mapping[str, Log],
    record: Ints,
    *,
    optimum: ArrayLike | None,
    budget: Budget,
    finished: Finished,
    after_end: AfterEnd,
) -> Traces:
    """Decide until when each run is known. `record` is the record of each logged row."""
    if after_end is not None:
        check_choice("after_end", after_end, ("keep", "unknown"))
    ending = np.full(results.data.sizes["record"], CUT_SHORT, dtype=np.int8)
    ending[_finished(results, record, finished) | (after_end == "keep")] = FINISHED
    first_unit, first = next(iter(logs.items()))
    if optimum is not None:
        ending[_at_optimum(results, first.steps, optimum)] = AT_OPTIMUM

    budgets = _budgets(budget, list(logs), record, len(ending))
    assumption = "Runs went on until their budget, whatever their last row." if budgets else ""
    longest = np.nanmax(first.steps.logged_until)
    stopped_early = (first.steps.logged_until[ending == CUT_SHORT] < longest).any()
    if after_end is None and not budgets and not first.marks_ends and stopped_early:
        budgets = {
            unit: np.full(len(ending), np.nanmax(log.steps.logged_until))
            for unit, log in logs.items()
        }
        assumption = (
            "The log holds only improvements, so every run is taken to have gone on until the "
            f"largest effort in it, {effort_text(longest)} {first_unit}."
        )
        warn(
            f'{assumption} Give `budget=` to say how long they ran, `after_end="keep"` if they '
            'stopped by themselves, or `after_end="unknown"` if each was cut short at its last row.'
        )
    steps = {}
    for unit, log in logs.items():
        last = log.steps.logged_until
        until = np.where(ending == CUT_SHORT, np.fmax(last, budgets.get(unit, np.nan)), np.inf)
        steps[unit] = replace(log.steps, known_until=np.where(np.isnan(last), np.nan, until))
    return Traces(steps=steps, ending=ending, assumption=assumption)


def reaches(results: Results, steps: Steps, values: Floats) -> Bools:
    """Which steps are at least as good as their instance's value, to 12 significant digits."""
    record = steps.record
    value = values[results.data["instance_index"].values][record]
    shortfall = np.where(
        record_directions(results)[record], value - steps.score, steps.score - value
    )
    # Normalised scores carry the rounding of the raw ones.
    size = np.maximum(np.abs(value), record_magnitudes(results)[record])
    return np.asarray(shortfall <= RELATIVE_PRECISION * size)


def _at_optimum(results: Results, steps: Steps, optimum: ArrayLike) -> Bools:
    values = _numbers("optimum", optimum, len(results.instances), "instance")
    return np.isfinite(steps.first_efforts(reaches(results, steps, values)))


def _finished(results: Results, record: Ints, finished: Finished) -> Bools:
    marked = np.zeros(results.data.sizes["record"], dtype=bool)
    if isinstance(finished, np.ndarray) and finished.dtype == bool:
        marked[record[finished]] = True
    elif finished is not None:
        algorithms = positions_of(as_list(finished), results.algorithms, "algorithm")
        marked = np.isin(results.data["algorithm_index"].values, algorithms)
    return marked


def _budgets(budget: Budget, units: list[str], record: Ints, n_records: int) -> dict[str, Floats]:
    if budget is None:
        return {}
    budgets = {}
    for unit, given in (budget if isinstance(budget, Mapping) else {units[0]: budget}).items():
        if unit not in units:
            raise unknown_name("unit of effort", unit, units)
        values = _numbers("budget", given, len(record), "row")
        if (values < 0).any():
            raise InputError(f"`budget=` is {np.nanmin(values):g}. Give an effort of at least 0.")
        budgets[unit] = np.full(n_records, np.nan)
        np.fmax.at(budgets[unit], record, values)
    return budgets


def _numbers(option: str, given: ArrayLike, size: int, per: str) -> Floats:
    try:
        values = np.broadcast_to(as_floats(given), size)
    except (TypeError, ValueError):
        raise InputError(f"`{option}=` must be one number, or one per {per} ({size:,}).") from None
    if np.isinf(values).any():
        raise InputError(f"`{option}=` is infinite. Give a finite number, or NaN where unknown.")
    return values
