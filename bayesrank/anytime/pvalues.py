"""The p-value that one algorithm beats another, against effort."""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Literal

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError
from bayesrank._core.progress import Progress, progress_reporter
from bayesrank._core.validation import Seed, check_choice, check_count, check_nonnegative, fix_seed
from bayesrank.anytime.gaps import warn_of_gaps
from bayesrank.anytime.grid import axis_of, require_results
from bayesrank.anytime.whole_curve import by_relabelling, by_swapping
from bayesrank.baselines.arrays.mean_tests import bootstrap_test
from bayesrank.baselines.arrays.outcomes import TestResult
from bayesrank.baselines.arrays.rank_sums import rank_sum_test
from bayesrank.baselines.arrays.samples import mid_ranks
from bayesrank.baselines.arrays.signed_ranks import signed_rank_test
from bayesrank.baselines.blocks.table import Blocks
from bayesrank.data.rankings.gaps import Missing, with_missing
from bayesrank.data.results import Results
from bayesrank.data.selection import require_rivals
from bayesrank.data.units.cells import Cells, cells_of
from bayesrank.data.units.table import Families, Summary

Test = Literal["mann-whitney", "wilcoxon", "bootstrap"]
PAIR_DIMS = ("effort", "algorithm", "opponent")

_ON_RUNS = {
    "mann-whitney": "Mann-Whitney test on the runs",
    "bootstrap": "bootstrap test on the runs",
}
_ON_INSTANCES = {
    "wilcoxon": "Wilcoxon signed-rank test on each {unit}'s {how}",
    "bootstrap": "paired bootstrap test on each {unit}'s {how}",
}


def pvalue_curves(
    results: Results,
    *,
    test: Test | None = None,
    whole_curve: bool = False,
    combine_runs: Summary = "mean",
    missing: Missing = "skip",
    tolerance: float = 0.0,
    families: Families = None,
    unit: str | None = None,
    efforts: ArrayLike | None = None,
    n_resamples: int = 2000,
    rng: Seed = None,
    progress: Progress = True,
) -> xr.Dataset:
    """For each ordered pair, the one-sided p-value that the algorithm beats its opponent.

    The p-values are pointwise: each holds for an effort that was chosen beforehand. To claim that
    an algorithm is better *somewhere* along the curve, use `whole_curve=True`. Neither kind is
    corrected for the number of pairs, or for looking at both directions.

    Parameters
    ----------
    results : Results
        With traces. Differences across instances are those of the scores as they are given.
    test : {"mann-whitney", "wilcoxon", "bootstrap"}, optional
        By default Mann-Whitney on the runs of one instance, and Wilcoxon across several. The
        bootstrap test compares means, and so starts where every run of both has a solution.
    whole_curve : bool
        Whether to add p-values that are corrected over all efforts, by permuting whole curves
        within each instance (Westfall and Young's step-down method).
    combine_runs : {"mean", "median"}
        The summary of an instance's runs, where there are several instances.
    missing, tolerance, families
        As in `bayesrank.fit`.
    unit, efforts
        As in `quality_curves`.
    n_resamples : int
        Of the bootstrap test and of the correction.
    rng : int or numpy.random.Generator, optional
    progress : bool or callable

    Returns
    -------
    xarray.Dataset
        Over (effort, algorithm, opponent): `pvalue`, and with `whole_curve` also
        `pvalue_whole_curve`. They are NaN on the diagonal and where there is nothing to test.
    """
    require_results(results)
    require_rivals(results)
    check_choice("combine_runs", combine_runs, ("mean", "median"))
    n_resamples, seed = check_count("n_resamples", n_resamples), fix_seed(rng)
    axis = axis_of(results, unit, efforts, families)
    lone = axis.units.kind == "run"
    test, test_text = _chosen(test, lone)
    test_text = test_text.format(unit=axis.units.kind, how="mean" if families else combine_runs)
    tolerance = check_nonnegative("tolerance", tolerance)
    if test == "bootstrap" and tolerance:
        raise InputError(
            "The bootstrap test takes means, where nothing ties. Leave `tolerance=` out."
        )
    if missing == "skip":
        warn_of_gaps(results, "Each pair is tested on the instances that it shares.")
    snapshots = (with_missing(then, missing) for then in axis.snapshots())
    cells = (cells_of(then, axis.units, combine_runs) for then in snapshots)
    if lone:
        compare = partial(_of_runs, list(cells), tolerance)
    else:
        blocks = [Blocks.of(results, axis.units, own, combine_runs, tolerance) for own in cells]
        compare = partial(_of_instances, blocks)
    n = len(results.algorithms)
    pairs = list(combinations(range(n), 2))
    pvalues = np.full((1 + bool(whole_curve), len(axis.efforts), n, n), np.nan)
    with progress_reporter(progress, "Testing") as report:
        for done, (first, second) in enumerate(pairs, start=1):
            pointwise, correct = compare(first, second, test, n_resamples, seed)
            # A permutation p-value can fall below another test's, but a correction must not.
            kinds = [pointwise, np.maximum(pointwise, correct())] if whole_curve else [pointwise]
            pvalues[:, :, first, second], pvalues[:, :, second, first] = np.swapaxes(kinds, 0, 1)
            report(done / len(pairs))
    scope = "They are pointwise: each holds for one effort chosen beforehand"
    if whole_curve:
        within = "a family" if families else "an instance"
        scope += f"; those for the whole curve are corrected by permuting curves within {within}"
    scope += f". Scores within {tolerance:g} tie" * bool(tolerance)
    names = ("pvalue", "pvalue_whole_curve")
    return axis.dataset(
        {name: (PAIR_DIMS, values) for name, values in zip(names, pvalues, strict=False)},
        method=(
            f"One-sided p-values that an algorithm beats its opponent, by the {test_text}. {scope}."
        ),
        test=test,
        seed=seed,
    )


def _chosen(test: Test | None, lone: bool) -> tuple[Test, str]:
    default: Test = "mann-whitney" if lone else "wilcoxon"
    test, texts = test or default, _ON_RUNS if lone else _ON_INSTANCES
    check_choice("test", test, {**_ON_RUNS, **_ON_INSTANCES})
    if test not in texts:
        cause = "pairs several instances" if lone else "compares the runs of one instance"
        remedy = "" if lone else ", or select one instance"
        raise InputError(f'`test="{test}"` {cause}. Pass `test="{default}"`{remedy}.')
    return test, texts[test]


# A pair's pointwise p-values both ways round, and a function that gives the corrected ones.
_PValues = tuple[Floats, Callable[[], Floats]]


def _of_runs(
    by_effort: list[Cells], tolerance: float, first: int, second: int, test: Test, n: int, seed: int
) -> _PValues:
    n_first = len(by_effort[0].losses_of(first))
    pooled = np.array([[*cells.losses_of(first), *cells.losses_of(second)] for cells in by_effort])
    pvalues, scored = np.full((2, len(pooled)), np.nan), np.full(pooled.shape, np.nan)
    for point, loss in enumerate(pooled):
        known = ~np.isnan(loss)
        x, y = np.split(loss[known], [known[:n_first].sum()])
        if test == "mann-whitney" and len(x) and len(y):
            ranks = mid_ranks(loss[known], tolerance=tolerance)
            pvalues[:, point] = _both_ways(rank_sum_test, ranks, len(x))
            scored[point, known] = ranks
        elif min(len(x), len(y)) > 1 and np.isfinite(loss[known]).all():
            pvalues[:, point] = _both_ways(bootstrap_test, x, y, n_resamples=n, rng=seed)
            scored[point, known] = loss[known] - loss[known].min()
    return pvalues, lambda: by_relabelling(scored.T, n_first, n, np.random.default_rng(seed))


def _of_instances(
    by_effort: list[Blocks], first: int, second: int, test: Test, n: int, seed: int
) -> _PValues:
    pvalues = np.full((2, len(by_effort)), np.nan)
    signed = np.zeros((len(by_effort[0].loss), len(by_effort)))
    for point, blocks in enumerate(by_effort):
        shared = blocks.ran[:, first] & blocks.ran[:, second]
        differences = blocks.advantages(second, first)
        x, y = blocks.loss[shared][:, [first, second]].T
        if test == "wilcoxon" and shared.any():
            pvalues[:, point] = _both_ways(signed_rank_test, differences)
            signed[shared, point] = differences.signed_ranks()
        elif len(x) > 1 and np.isfinite([x, y]).all():
            options = {"paired": True, "n_resamples": n, "rng": seed}
            pvalues[:, point] = _both_ways(bootstrap_test, x, y, **options)
            signed[shared, point] = differences.values
    return pvalues, lambda: by_swapping(signed, n, np.random.default_rng(seed))


def _both_ways(test: Callable[..., TestResult], *samples: object, **options: object) -> list[float]:
    return [test(*samples, alternative=tail, **options).pvalue for tail in ("less", "greater")]
