"""Several measures: a fit for each, beside the probability of not being dominated."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import pandas as pd

from bayesrank._core.errors import BayesrankWarning, InputError, listing, warn
from bayesrank._core.formatting import marked_like
from bayesrank._core.notes import advised, note_of
from bayesrank._core.progress import Progress, part_of, progress_reporter
from bayesrank._core.reprs import Printable, Section
from bayesrank._core.validation import Seed, fix_seed
from bayesrank.data.results import Results
from bayesrank.inference import fit_evidence
from bayesrank.magnitude.arguments import by_measure
from bayesrank.magnitude.pareto import ParetoResult, pareto
from bayesrank.models.options import checked_evidence
from bayesrank.models.settings import UNIT_OPTIONS
from bayesrank.posterior.fit import Fit, state_of


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Measures(Printable):
    """Who is best on each measure, and who is not dominated on all of them.

    Attributes
    ----------
    table : pandas.DataFrame
        A row per algorithm, the least dominated first: its `prob_best` in a column for each
        measure, and then `prob_nondominated`, `ci_low`, `ci_high` and `prob_front` of `pareto`.
        `attrs` holds a `caption`.
    fits : mapping
        Each measure's `Fit`, with the intervals of `prob_best` and all other queries.
    pareto : ParetoResult
    warnings : tuple of BayesrankWarning
        Those of the fits, each with the measures that it concerns.
    """

    table: pd.DataFrame
    fits: Mapping[str, Fit]
    pareto: ParetoResult
    warnings: tuple[BayesrankWarning, ...]

    def _sections(self) -> list[Section]:
        return [self.table.attrs["caption"], self.table, *self.pareto.notes]


def fit_measures(
    measures: Mapping[str, Results],
    *,
    tolerance: float | Mapping[str, float] = 0.0,
    level: float = 0.95,
    rng: Seed = None,
    progress: Progress = True,
    executor: Executor | None = None,
    **fit_options: Any,
) -> Measures:
    """Fit each measure alone, and find who is not dominated on all of them together.

    Each fit is `fit(results, rng=seed)`, with one seed for all. Dominance is `magnitude.pareto`,
    which owes nothing to the model.

    Parameters
    ----------
    measures : mapping
        Each measure's name and `Results`, as from `read_measures`.
    tolerance : float or mapping
        As in `fit`: one for all measures, or one by name.
    level : float
        The level of the intervals.
    rng, progress, executor, **fit_options
        Those of `fit`, such as `model="two-stage"`. Dominance follows `combine_runs`, `missing`,
        `families` and `instance_weights`.

    Returns
    -------
    Measures
    """
    tolerances, seed = by_measure("tolerance", tolerance, measures), fix_seed(rng)
    shared = {name: fit_options[name] for name in UNIT_OPTIONS if name in fit_options}
    joint = pareto(measures, tolerance=tolerances, level=level, rng=seed, **shared)
    overall = joint.table.drop(columns="observed")
    if taken := [name for name in measures if name in {"algorithm", *overall}]:
        raise InputError(f"The table has a column {listing(taken)} already. Rename that measure.")
    evidence = {}
    for name, results in measures.items():
        options = {**fit_options, "tolerance": tolerances[name], "rng": seed}
        try:
            evidence[name] = checked_evidence(results, options)
        except InputError as error:
            raise InputError(f"Cannot fit '{name}'. {error}") from None
    fits = {}
    with progress_reporter(progress, "Fitting each measure") as report:
        for done, name in enumerate(measures):
            part = part_of(report, done / len(measures), (done + 1) / len(measures))
            fits[name] = fit_evidence(evidence[name], progress=part, executor=executor)

    best = {name: fit.prob_best().to_frame() for name, fit in fits.items()}
    table = pd.DataFrame({name: each["prob_best"] for name, each in best.items()}, overall.index)
    table = marked_like(table.join(overall), overall, {name: name for name in overall})
    for name, each in best.items():
        marked_like(table, each, {name: "prob_best"})
    table.attrs["caption"] = _caption(next(iter(fits.values())), joint)
    doubts = _gathered(fits)
    for doubt in doubts:
        warn(doubt.args[0], type(doubt))
    return Measures(table=table, fits=fits, pareto=joint, warnings=doubts)


def _caption(fit: Fit, joint: ParetoResult) -> str:
    model = "two-stage" if fit.settings.model == "two-stage" else "Plackett-Luce"
    pooled = " Dominance takes all instances together, without strata or covariates."
    return (
        f"For each measure, the probability of ranking first on a new {fit.unit}, from a {model} "
        f"fit of it alone. {joint.table.attrs['caption']}"
        f"{pooled * state_of(fit).model.varies}"
    )


def _gathered(fits: Mapping[str, Fit]) -> tuple[BayesrankWarning, ...]:
    """Each distinct warning once, with its measures."""
    concerned: dict[str, tuple[BayesrankWarning, list[str]]] = {}
    for name, fit in fits.items():
        for doubt in fit.warnings:
            concerned.setdefault(str(doubt), (doubt, []))[1].append(name)
    gathered = []
    for doubt, names in concerned.values():
        note = note_of(doubt)
        finding = f"On {listing(names)}: {note.finding}"
        gathered.append(type(doubt)(advised(finding, note.remedy, note.kind, note.subject)))
    return tuple(gathered)
