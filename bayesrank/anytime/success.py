"""The rate of reaching a target, against effort."""

from collections.abc import Callable
from functools import cache
from itertools import permutations
from typing import Any, Literal

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats, check_dense
from bayesrank._core.errors import InputError, warn
from bayesrank._core.formatting import format_percent
from bayesrank._core.validation import check_choice, check_probability
from bayesrank.anytime.gaps import warn_of_gaps
from bayesrank.anytime.grid import N_EFFORTS, Axis, checked_efforts, log_grid, require_results
from bayesrank.anytime.pvalues import PAIR_DIMS
from bayesrank.anytime.target import hitting_efforts
from bayesrank.baselines.arrays.rates import RATE_TESTS, mcnemar_test, rate_bounds
from bayesrank.baselines.arrays.signed_ranks import wilcoxon
from bayesrank.data.normalisation import PerInstance, in_words
from bayesrank.data.results import Results
from bayesrank.data.scores import cell_of_records
from bayesrank.data.snapshots import KEEP_REMEDY, record_text, traces_of
from bayesrank.data.traces.best_so_far import effort_text

RateTest = Literal["fisher", "boschloo", "barnard", "taillard"]
# The successes and the runs of two algorithms on each instance -> that the first does better.
_PValue = Callable[[Floats, Floats, Floats, Floats], float]
_SPELLINGS = {"mcnemar": "McNemar"}


def success_curves(
    results: Results,
    target: PerInstance,
    *,
    test: RateTest | None = None,
    unit: str | None = None,
    efforts: ArrayLike | None = None,
    level: float = 0.9,
) -> xr.Dataset:
    """The share of runs that have reached a target, and tests of it, at each effort.

    A run that has reached the target is a success for ever. An algorithm's curve ends with its
    first run that is cut short before the target, since leaving that out would raise the rate.

    Parameters
    ----------
    results : Results
        With traces.
    target : float, mapping from instances to floats, or the name of a descriptor
        A run succeeds once its score is at least this good. For "within 1% of the optimum",
        normalise the results first and pass 1.
    test : {"fisher", "boschloo", "barnard", "taillard"}, optional
        The test on the runs of one instance; Fisher's by default. Several instances are paired:
        by McNemar's test if each has one run, and else by Wilcoxon's on their success rates.
    unit, efforts
        As in `quality_curves`.
    level : float
        Of Wilson's band. Each instance counts as one trial, which errs on the wide side.

    Returns
    -------
    xarray.Dataset
        Over (effort, algorithm): `success_rate`, in which instances count equally, `ci_low` and
        `ci_high`. Over algorithm: `n`, the units of evidence. With several algorithms, over
        (effort, algorithm, opponent): the pointwise, one-sided `pvalue` that the rate is higher.
    """
    require_results(results)
    level, traces = check_probability("level", level), traces_of(results)
    unit = traces.unit_named(unit)
    steps, hit = traces.steps[unit], hitting_efforts(results, target, unit)
    known_until = np.where(np.isfinite(hit), np.inf, steps.known_until)
    grid = log_grid(steps, known_until, N_EFFORTS) if efforts is None else checked_efforts(efforts)
    if (known_until < grid[-1]).any():
        first = int(np.nanargmin(known_until))
        warn(
            f"Success rates end with an algorithm's first run that is cut short before the target: "
            f"{record_text(results, first)} ends at {effort_text(known_until[first])} {unit}. "
            f"{KEEP_REMEDY}"
        )
    warn_of_gaps(results)
    runs = _per_cell(results, ~np.isnan(hit))
    check_dense((len(grid), *runs.shape), "Select fewer algorithms or instances.")
    successes = np.array(
        [_per_cell(results, np.where(known_until < at, np.nan, hit <= at)) for at in grid]
    )
    n_instances = (runs > 0).sum(axis=0)
    axis = Axis(results=results, unit=unit, efforts=grid)
    n = runs[0] if axis.units.kind == "run" else n_instances
    with np.errstate(invalid="ignore", divide="ignore"):
        rate = (successes / np.maximum(runs, 1)).sum(axis=1) / n_instances
        low, high = rate_bounds(rate * n, n, level)
    curves = {"success_rate": rate, "ci_low": low, "ci_high": high}
    variables: dict[str, Any] = {name: (PAIR_DIMS[:2], values) for name, values in curves.items()}
    variables["n"] = (("algorithm",), n.astype(int))
    test_name, pvalue = _chosen(test, runs)
    method = (
        f"The share of runs that have reached {in_words(target)}, with a pointwise "
        f"{format_percent(level)} Wilson band."
    )
    if len(results.algorithms) > 1:
        variables["pvalue"] = (PAIR_DIMS, _pvalues(successes, runs, rate, pvalue))
        spelt = _SPELLINGS.get(test_name, test_name.title())
        method += f" P-values are pointwise and one-sided, by {spelt}'s test."
    return axis.dataset(
        variables, method=method, target=in_words(target), test=test_name, level=level
    )


def _per_cell(results: Results, values: ArrayLike) -> Floats:
    """The sum over each algorithm's runs on each instance."""
    shape = (len(results.instances), len(results.algorithms))
    index, weights = cell_of_records(results), np.asarray(values, dtype=float)
    sums = np.bincount(np.ravel_multi_index(index, shape), weights, shape[0] * shape[1])
    return np.asarray(sums, dtype=float).reshape(shape)


def _chosen(test: RateTest | None, runs: Floats) -> tuple[str, _PValue]:
    if len(runs) == 1:
        name = test or "fisher"
        check_choice("test", name, RATE_TESTS)
        outcome = cache(RATE_TESTS[name])
        return name, lambda *counts: outcome(*(c[0] for c in counts), alternative="greater").pvalue
    if test is not None:
        raise InputError(
            f"The '{test}' test compares the runs of one instance, and there are {len(runs):,}. "
            "Select one instance, or leave the test out for a paired one."
        )
    if runs.max() == 1:
        return (
            "mcnemar",
            lambda a, n, b, m: (
                mcnemar_test(int((a > b).sum()), int((a < b).sum()), alternative="greater").pvalue
            ),
        )
    return "wilcoxon", lambda a, n, b, m: wilcoxon(a / n, b / m, alternative="greater").pvalue


def _pvalues(successes: Floats, runs: Floats, rate: Floats, pvalue: _PValue) -> Floats:
    n_algorithms = runs.shape[1]
    pvalues = np.full((len(rate), n_algorithms, n_algorithms), np.nan)
    for first, second in permutations(range(n_algorithms), 2):
        shared = (runs[:, first] > 0) & (runs[:, second] > 0)
        for point in np.flatnonzero(~np.isnan(rate[:, first] + rate[:, second]) & shared.any()):
            won, ran = successes[point, shared], runs[shared]
            pvalues[point, first, second] = pvalue(
                won[:, first], ran[:, first], won[:, second], ran[:, second]
            )
    return pvalues
