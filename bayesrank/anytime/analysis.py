"""All the curves that apply to a study, in one call."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from bayesrank._core.formatting import visible
from bayesrank._core.notes import advised
from bayesrank._core.progress import Progress, part_of, progress_reporter
from bayesrank._core.validation import Seed, fix_seed
from bayesrank.anytime.best_curves import BestCurves
from bayesrank.anytime.fits import prob_best_curves
from bayesrank.anytime.grid import require_results
from bayesrank.anytime.pvalues import Test, pvalue_curves
from bayesrank.anytime.quality import quality_curves
from bayesrank.anytime.running_time import TimeToTarget, time_to_target
from bayesrank.anytime.success import RateTest, success_curves
from bayesrank.data.normalisation import PerInstance
from bayesrank.data.results import Results
from bayesrank.data.snapshots import record_text, traces_of
from bayesrank.data.traces.best_so_far import effort_text
from bayesrank.data.traces.steps import effort_kind

TIME_ALONE = "time alone"  # a kind of note
_SHARE_OF_TESTS = 0.2


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Analysis:
    """The curves of a study. Those that do not apply are None.

    Attributes
    ----------
    quality : xarray.Dataset
        From `quality_curves`.
    pvalues : xarray.Dataset or None
        From `pvalue_curves`, with several algorithms.
    best : BestCurves or None
        From `prob_best_curves`, with several algorithms.
    success : xarray.Dataset or None
        From `success_curves`, with a target.
    time_to_target : TimeToTarget or None
        From `time_to_target`, with a target.
    unit : str
        Of effort.
    notes : tuple of str
        What a reader should know, such as what holds after a run ends.
    """

    quality: xr.Dataset
    pvalues: xr.Dataset | None
    best: BestCurves | None
    success: xr.Dataset | None
    time_to_target: TimeToTarget | None
    unit: str
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        headline = repr(self.best) if self.best else visible(self.quality.attrs["caption"])
        times = [repr(self.time_to_target)] if self.time_to_target else []
        return "\n".join([headline, *times, *map(visible, self.notes)])


def analyse(
    results: Results,
    *,
    unit: str | None = None,
    efforts: ArrayLike | None = None,
    target: PerInstance | None = None,
    statistic: Literal["mean", "median"] = "mean",
    test: Test | None = None,
    rate_test: RateTest | None = None,
    whole_curve: bool = False,
    executor: Executor | None = None,
    rng: Seed = None,
    progress: Progress = True,
    **fit_options: Any,
) -> Analysis:
    """Every curve that applies to the study, along one unit of effort.

    Parameters
    ----------
    results : Results
        With traces.
    unit, efforts, statistic
        As in `quality_curves`. The statistic also summarises each instance's runs for the tests.
    target, rate_test
        The `target` and `test` of `success_curves`.
    test, whole_curve
        As in `pvalue_curves`.
    executor, rng, progress, **fit_options
        As in `prob_best_curves`.

    Returns
    -------
    Analysis
    """
    require_results(results)
    traces, seed = traces_of(results), fix_seed(rng)
    unit = traces.unit_named(unit)
    along: dict[str, Any] = {"unit": unit, "efforts": efforts}
    families = fit_options.get("families")
    quality = quality_curves(results, statistic=statistic, families=families, rng=seed, **along)
    success = times = pvalues = best = None
    if target is not None:
        success = success_curves(results, target, test=rate_test, **along)
        times = time_to_target(results, target, unit=unit, rng=seed)
    if len(results.algorithms) > 1:
        with progress_reporter(progress, "Comparing along effort") as report:
            pvalues = pvalue_curves(
                results,
                test=test,
                whole_curve=whole_curve,
                combine_runs=statistic,
                rng=seed,
                progress=part_of(report, 0, _SHARE_OF_TESTS),
                **treatment_of(fit_options),
                **along,
            )
            fitting = part_of(report, _SHARE_OF_TESTS, 1)
            best = prob_best_curves(
                results, executor=executor, rng=seed, progress=fitting, **along, **fit_options
            )
    return Analysis(
        quality=quality,
        pvalues=pvalues,
        best=best,
        success=success,
        time_to_target=times,
        unit=unit,
        notes=notes_on(results, unit, efforts, fit_options),
    )


def treatment_of(fit_options: Mapping[str, Any]) -> dict[str, Any]:
    """Those options of the fits that the tests share."""
    shared = ("missing", "tolerance", "families")
    return {name: fit_options[name] for name in shared if name in fit_options}


def notes_on(
    results: Results, unit: str | None, efforts: ArrayLike | None, fit_options: Mapping[str, object]
) -> tuple[str, ...]:
    """What to say beside any curve of these results."""
    traces = traces_of(results)
    notes, unit = [traces.rule], traces.unit_named(unit)
    steps = traces.steps[unit]
    longest = np.nanmax(steps.logged_until)
    if efforts is None and (steps.known_until < longest).any():
        first = int(np.nanargmin(steps.known_until))
        notes.append(
            advised(
                f"The last budget common to all runs is {effort_text(steps.known_until[first])} "
                f"{unit}, where {record_text(results, first)} ends; the longest goes on until "
                f"{effort_text(longest)}.",
                "To see further, select instances or give `efforts=`.",
            )
        )
    if fit_options.get("families"):
        notes.append("Success rates and times to a target count instances, and not families.")
    if fit_options.get("instance_weights") is not None:
        notes.append("Only the probabilities of being best use the weights of the instances.")
    if len(results.algorithms) == 1:
        notes.append(f"{results.algorithms[0]} is the only algorithm: there is nothing to compare.")
    if all(effort_kind(unit) == "relative" for unit in traces.units):
        notes.append(
            advised(
                "Effort is given as time alone, which depends on the machine and the "
                "implementation.",
                "Count evaluations or iterations as well.",
                TIME_ALONE,
            )
        )
    return tuple(notes)
