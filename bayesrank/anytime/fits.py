"""One fit of the ranking model at each effort."""

import hashlib
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bayesrank._core.errors import BayesrankWarning, DataWarning, InputError, warn
from bayesrank._core.formatting import format_percent
from bayesrank._core.notes import advised, note_of, together
from bayesrank._core.parallel import run_tasks
from bayesrank._core.progress import Progress, progress_reporter
from bayesrank._core.validation import Seed, check_probability, fix_seed
from bayesrank.anytime.best_curves import BestCurves, span_text
from bayesrank.anytime.grid import Axis, axis_of, require_results
from bayesrank.data.results import Results
from bayesrank.data.scores import record_losses
from bayesrank.data.selection import require_rivals
from bayesrank.data.snapshots import traces_of
from bayesrank.data.traces.best_so_far import effort_text
from bayesrank.inference import fit_evidence
from bayesrank.models.evidence import Evidence
from bayesrank.models.options import checked_evidence

_DIAGNOSTICS = ("max_rhat", "min_ess_bulk", "min_ess_tail", "divergences", "converged")


@dataclass(frozen=True, kw_only=True, eq=False)
class _Point:
    """What is kept of one fit: small enough to come back from another machine."""

    summary: pd.DataFrame
    numbers: Mapping[str, float]
    unit: str
    warnings: tuple[BayesrankWarning, ...]


def prob_best_curves(
    results: Results,
    *,
    unit: str | None = None,
    efforts: ArrayLike | None = None,
    level: float = 0.95,
    executor: Executor | None = None,
    rng: Seed = None,
    progress: Progress = True,
    **fit_options: Any,
) -> BestCurves:
    """The probability of being best against effort, with credible bands.

    Each point is `bayesrank.fit(results.at(effort), rng=seed)`, with one seed for all. It is NaN
    where there is nothing to rank.

    Parameters
    ----------
    results : Results
        With traces, and at least two algorithms.
    unit, efforts
        As in `quality_curves`.
    level : float
        Of the pointwise, equal-tailed bands.
    executor : concurrent.futures.Executor, optional
        Runs the fits. The draws are the same with any executor, or none.
    rng : int or numpy.random.Generator, optional
    progress : bool or callable
        Whether to show a bar, or a function that takes the share that is done.
    **fit_options
        Those of `bayesrank.fit`, such as `depth`, `prior` or `by`.

    Returns
    -------
    BestCurves
    """
    require_results(results)
    require_rivals(results)
    level, seed = check_probability("level", level), fix_seed(rng)
    axis = axis_of(results, unit, efforts)
    options, keys, solved = {**fit_options, "rng": seed}, [], []
    tasks: dict[bytes, Evidence] = {}
    refusals: dict[bytes, InputError] = {}
    for then in axis.snapshots():
        # Between improvements nothing changes, so one fit serves the whole stretch.
        keys.append(key := hashlib.sha256(then.data["score"].values.tobytes()).digest())
        solved.append(_solved_share(then))
        try:
            tasks[key] = tasks.get(key) or checked_evidence(then, options)
        except InputError as refusal:  # before the first solution there is nothing to rank
            refusals[key] = refusal
    if not tasks:
        raise refusals[keys[-1]]
    with progress_reporter(progress, "Fitting each effort") as report:
        work = partial(_fit_point, level=level)
        fitted = run_tasks(work, list(tasks.values()), executor=executor, report=report)
    points = dict(zip(tasks, fitted, strict=True))
    points |= {key: _blank(fitted[0], refusal) for key, refusal in refusals.items()}
    curves = _assembled(axis, [points[key] for key in keys], solved, level, seed)
    for doubt in curves.warnings:
        warn(str(doubt), type(doubt))
    return curves


def _solved_share(results: Results) -> float:
    solved = results.data["instance_index"].values[record_losses(results) < np.inf]
    return len(np.unique(solved)) / len(results.instances)


def _blank(like: _Point, refusal: InputError) -> _Point:
    """The point of an effort that has no fit."""
    return replace(
        like,
        summary=like.summary.iloc[:0],
        numbers={**dict.fromkeys(like.numbers, np.nan), "converged": False},
        warnings=(DataWarning(advised("There is no fit.", str(refusal))),),
    )


def _fit_point(evidence: Evidence, *, level: float) -> _Point:
    fitted = fit_evidence(evidence, progress=False)
    diagnostics = fitted.diagnostics
    summary = fitted.summary(level=level).assign(mcse=diagnostics.algorithms["mcse"])
    numbers = {name: getattr(diagnostics, name) for name in _DIAGNOSTICS}
    return _Point(
        summary=summary,
        numbers={**numbers, "tie_share": fitted.tie_share},
        unit=fitted.unit,
        warnings=fitted.warnings,
    )


def _assembled(
    axis: Axis, points: list[_Point], solved: list[float], level: float, seed: int
) -> BestCurves:
    summaries = [point.summary.reindex(axis.results.algorithms) for point in points]
    variables: dict[str, Any] = {
        name: (("effort", "algorithm"), np.array([summary[name] for summary in summaries], float))
        for name in points[0].summary
    }
    variables |= {name: ("effort", [p.numbers[name] for p in points]) for name in points[0].numbers}
    steps, evidence = traces_of(axis.results).steps[axis.unit], points[0].unit
    settled = not np.isfinite(steps.known_until).any() and (steps.effort <= axis.efforts[-1]).all()
    data = axis.dataset(
        {**variables, "solved_share": ("effort", solved)},
        method=(
            f"The probability of ranking first on a new {evidence}, from a fit of the model at "
            f"each effort, with a pointwise {format_percent(level)} credible band."
        ),
        evidence=evidence,
        level=level,
        seed=seed,
        holds_for_ever=int(settled),
    )
    doubts = [
        (effort, doubt)
        for effort, point in zip(axis.efforts, points, strict=True)
        for doubt in point.warnings
    ]
    rows = [(effort, type(doubt).__name__, str(doubt)) for effort, doubt in doubts]
    return BestCurves(
        data=data,
        warnings=_gathered(axis, doubts),
        warnings_by_effort=pd.DataFrame(rows, columns=["effort", "category", "message"]),
    )


def _gathered(
    axis: Axis, doubts: list[tuple[float, BayesrankWarning]]
) -> tuple[BayesrankWarning, ...]:
    """One warning of each kind, which quotes those of the largest effort concerned."""
    kinds: dict[type[BayesrankWarning], dict[float, list[str]]] = {}
    for effort, doubt in doubts:
        kinds.setdefault(type(doubt), {}).setdefault(effort, []).append(note_of(doubt))
    gathered = []
    for kind, at in kinds.items():
        where = f"{len(at)} of {len(axis.efforts)} efforts, at {span_text(min(at), max(at))}"
        last = together(at[max(at)])
        example = f"At {effort_text(max(at))}: {last.finding}"
        finding = f"There are doubts about {where} {axis.unit}. {example}"
        gathered.append(kind(advised(finding, last.remedy)))
    return tuple(gathered)
