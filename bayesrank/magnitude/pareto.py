"""Several measures at once: which of all algorithms no other dominates."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools, Floats
from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import counted, format_percent, mark
from bayesrank._core.reprs import Printable, Section
from bayesrank._core.validation import (
    Seed,
    check_choice,
    check_count,
    check_probability,
    fix_seed,
)
from bayesrank.data.rankings.from_scores import CombineRuns
from bayesrank.data.rankings.gaps import Missing, with_missing
from bayesrank.data.results import Results
from bayesrank.data.selection import require_rivals
from bayesrank.data.units.bootstrap import DRAWS, Means
from bayesrank.data.units.cells import run_cells, summarise_runs, summary_of_runs
from bayesrank.data.units.folds import overlap_note, units_are_folds
from bayesrank.data.units.table import Families, InstanceWeights, paired_instances, units_of
from bayesrank.magnitude.arguments import by_measure, no_common_instance, warn_of


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ParetoResult(Printable):
    """Who is not dominated: no other is as good on every measure, and better on one.

    Attributes
    ----------
    table : pandas.DataFrame
        A row per algorithm, the least dominated first. `attrs` holds a `caption`.

        - `prob_nondominated`, `ci_low`, `ci_high`: the probability that no other dominates it on a
          new unit, with its interval. It is to this table what `prob_best` is to a fit.
        - `prob_front`: the probability that no other dominates it in the true mean ranks. It is
          what `prob_strongest` is to a fit, and goes to 0 or 1 as the study grows.
        - `observed`: the share of the study in which it was not dominated.
    pairs : pandas.DataFrame
        Indexed by `algorithm` and `opponent`: `prob_dominates`, `ci_low`, `ci_high` and `observed`,
        likewise for the first dominating the second. `attrs` holds a `caption`.
    directions : mapping
        For each measure.
    level : float
        The level of the intervals.
    unit : str
    n : float
        The units of evidence on which every algorithm has every measure.
    notes : tuple of str
    """

    table: pd.DataFrame
    pairs: pd.DataFrame
    directions: Mapping[str, str]
    level: float
    unit: str
    n: float
    notes: tuple[str, ...]

    def _sections(self) -> list[Section]:
        return [self.table.attrs["caption"], self.table, *self.notes]


def pareto(
    measures: Mapping[str, Results],
    *,
    tolerance: float | Mapping[str, float] = 0.0,
    combine_runs: CombineRuns = "weight",
    missing: Missing = "skip",
    families: Families = None,
    instance_weights: InstanceWeights = None,
    level: float = 0.95,
    draws: int = DRAWS,
    rng: Seed = None,
) -> ParetoResult:
    """How probable is it that no other algorithm dominates each one? All algorithms at once.

    It is a Bayesian bootstrap that weighs each unit alike on all measures, and so keeps their
    dependence. Instances and runs are matched by name, and count where every algorithm has every
    measure. Runs that cannot be matched are averaged, with a warning.

    Parameters
    ----------
    measures : mapping
        Each measure's name and `Results`, as from `bayesrank.read_measures`.
    tolerance : float or mapping
        As in `bayesrank.fit`: one for all measures, or one by name.
    combine_runs, missing, families, instance_weights
        As in `bayesrank.fit`.
    level : float
        The level of the intervals.
    draws : int
        Of the mean ranks. All but `prob_front` is computed without draws.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    ParetoResult
    """
    tolerances = by_measure("tolerance", tolerance, measures)
    check_choice("combine_runs", combine_runs, ("weight", "mean", "median", "pool"))
    level, draws = check_probability("level", level), check_count("draws", draws)
    names = _algorithms(measures)
    measures = {name: with_missing(results, missing) for name, results in measures.items()}
    rows, ranks, combine_runs, notes = _matched_ranks(measures, tolerances, combine_runs, names)

    instance = rows.get_level_values("instance")
    study = next(iter(measures.values())).select(instances=instance.unique())
    units = units_of(study, combine_runs, None, families, instance_weights)
    owner, by_run = study.data.indexes["instance"].get_indexer(instance), units.kind == "run"
    unit = np.arange(len(rows)) if by_run else units.of_instance[owner]
    copies = units.copies[owner] if by_run else units.copies
    weight = units.portion[owner] / copies[unit] / (1 if by_run else np.bincount(owner)[owner])
    notes += [overlap_note(study, units.kind)] * units_are_folds(study, units.kind)

    def means_of(values: Floats | Bools) -> Means:
        totals = np.zeros((len(copies), values.shape[1]))
        np.add.at(totals, unit, values * weight[:, None])
        return Means(totals, np.bincount(unit, weight)[:, None], copies)

    free, pairs = np.ones(ranks.shape[:2], dtype=bool), {}
    for position, name in enumerate(names):
        dominated = _dominated_by(position, ranks)
        free &= ~dominated
        pairs[name] = _shares(means_of(dominated), "prob_dominates", names, level).drop(name)
    table = _shares(means_of(free), "prob_nondominated", names, level)
    front = _prob_front(ranks, means_of(ranks.reshape(len(rows), -1)), draws, fix_seed(rng))
    table.insert(3, "prob_front", front)
    table = table.sort_values(["prob_nondominated", "prob_front"], ascending=False)
    in_order = {name: pairs[name].loc[table.index.drop(name)] for name in table.index}
    pair_table = pd.concat(in_order, names=["algorithm", "opponent"])
    mark(table, probabilities=["prob_front"], mcse=0.5 / draws**0.5)

    n, directions = float(copies.sum()), {name: each.direction for name, each in measures.items()}
    about = _about(directions, tolerances, combine_runs if units.repeated else None)
    scope = (
        f"on a new {units.kind}, with {format_percent(level)} intervals by a Bayesian bootstrap of "
        f"{counted(n, units.kind)}"
    )
    table.attrs["caption"] = (
        f"The probability of not being dominated {scope}, and of lying on the Pareto front of the "
        f"true mean ranks. {about}"
    )
    pair_table.attrs["caption"] = f"The probability of dominating the opponent {scope}. {about}"
    warn_of(notes)
    return ParetoResult(
        table=table,
        pairs=pair_table,
        directions=directions,
        level=level,
        unit=units.kind,
        n=n,
        notes=tuple(notes),
    )


def _algorithms(measures: Mapping[str, Results]) -> pd.Index:
    names = pd.unique(np.concatenate([each.data["algorithm"].values for each in measures.values()]))
    for measure, results in measures.items():
        require_rivals(results)
        if lacking := [name for name in names if name not in results.algorithms]:
            raise InputError(
                f"The measure '{measure}' lacks {listing(lacking)}. Select the same algorithms for "
                "every measure."
            )
    return pd.Index(names, name="algorithm")


def _matched_ranks(
    measures: Mapping[str, Results],
    tolerances: Mapping[str, float],
    how: CombineRuns,
    names: pd.Index,
) -> tuple[pd.Index, Floats, CombineRuns, list[str]]:
    """The complete rows, their ranks as (row, algorithm, measure), how runs count, and notes."""

    def joined(how: CombineRuns) -> pd.DataFrame:
        parts = {name: _ranks(measures[name], how, tolerances[name])[names] for name in measures}
        return pd.concat(parts, axis=1)

    summary: CombineRuns = summary_of_runs(how)
    everything, notes = joined(summary), []
    _check_counts(measures)
    if (ranks := everything.dropna()).empty:
        raise _nothing_complete(everything, measures)
    if len(partial := everything.index.difference(ranks.index, sort=False)):
        notes.append(
            f"Some algorithm lacks a measure on {len(partial):,} of "
            f"{counted(len(everything), 'instance')}, which dominance leaves out: "
            f"{listing(partial, 5)}."
        )
    repeated = [units_of(results).repeated for results in measures.values()]
    if how != summary and any(repeated):
        paired = all(
            each.data.attrs["has_run_ids"] and paired_instances(each).all()
            for each in measures.values()
        )
        runs = joined(how).loc[ranks.index] if paired and all(repeated) else None
        if runs is not None and len(runs.dropna().index.unique("instance")) == len(ranks):
            ranks, summary = runs.dropna(), how
            if n_left := len(runs) - len(ranks):
                notes.append(
                    f"Some algorithm lacks a measure in {n_left:,} of "
                    f"{counted(len(runs), 'run')}, which dominance leaves out."
                )
        else:
            notes.append(
                "The runs do not have the same ids for all algorithms and measures, so dominance "
                "compares each instance's mean scores."
            )
    by_name = ranks.to_numpy().reshape(len(ranks), len(measures), -1)
    return ranks.index, by_name.swapaxes(1, 2), summary, notes


def _ranks(results: Results, how: CombineRuns, tolerance: float) -> pd.DataFrame:
    """Mid-ranks in each instance or run, and NaN where an algorithm has no score."""
    data = results.data
    if how == "mean" or how == "median":
        cells, index = summarise_runs(results, how), data.indexes["instance"]
    else:
        cells = run_cells(results, data["run_index"].values)
        run = np.zeros_like(cells.instance)
        run[cells.row] = data["run_index"].values
        labels = [data.indexes["instance"][cells.instance], data.indexes["run"][run].map(str)]
        index = pd.MultiIndex.from_arrays(labels)
    ranks = cells.tables()[0]
    ranks[cells.row, cells.algorithm] = np.where(
        np.isnan(cells.loss), np.nan, cells.places(tolerance).mid_ranks()
    )
    return pd.DataFrame(ranks, index, results.algorithms)


def _check_counts(measures: Mapping[str, Results]) -> None:
    counts = pd.concat([each.data["count"].to_series() for each in measures.values()], axis=1)
    if len(uneven := counts.index[counts.max(axis=1) > counts.min(axis=1)]):
        raise InputError(f"The measures give {listing(uneven)} different counts. Make them agree.")


def _nothing_complete(ranks: pd.DataFrame, measures: Mapping[str, Results]) -> InputError:
    if not reduce(set.intersection, (set(each.instances) for each in measures.values())):
        return no_common_instance(measures)
    measure, name = ranks.columns[ranks.isna().sum().argmax()]
    return InputError(
        f"On no instance has every algorithm every measure: '{name}' lacks '{measure}' most often. "
        'Leave out the algorithms with gaps, or count gaps as failures with `missing="worst"`.'
    )


def _dominated_by(algorithm: int, ranks: Floats) -> Bools:
    """Whom it dominates, as (row, algorithm), from ranks as (row, algorithm, measure)."""
    own = ranks[:, [algorithm]]
    return np.asarray((own <= ranks).all(axis=2) & (own < ranks).any(axis=2))


def _shares(means: Means, column: str, names: pd.Index, level: float) -> pd.DataFrame:
    """Posterior means with the two pseudo-units of `share_interval`."""
    observed, n = means.copies @ means.totals / (means.copies @ means.sizes), _size(means)
    low, high = means.share_interval(level)
    chances = {column: (n * observed + 0.5) / (n + 1), "ci_low": low, "ci_high": high}
    table = pd.DataFrame({**chances, "observed": observed}, index=names)
    return mark(table, probabilities=chances, shares=["observed"])


def _size(means: Means) -> float:
    """Kish's effective number of units."""
    return float(((means.copies @ means.sizes) ** 2 / (means.copies @ means.sizes**2)).item())


def _prob_front(ranks: Floats, mean_ranks: Means, n_draws: int, seed: int) -> Floats:
    """One imagined unit, ranked at random, keeps a few units from giving certainty."""
    rng, (n_algorithms, n_measures) = np.random.default_rng(seed), ranks.shape[1:]
    drawn = mean_ranks.draws(rng, n_draws).reshape(n_draws, n_algorithms, n_measures)
    imagined = 1 + rng.random(drawn.shape).argsort(axis=1)
    drawn += rng.beta(1, _size(mean_ranks), (n_draws, 1, 1)) * (imagined - drawn)
    for measure in range(n_measures):
        # Those who tie throughout stay tied, so that the other measures decide between them.
        twin: dict[bytes, int] = {}
        first = [twin.setdefault(x.tobytes(), i) for i, x in enumerate(ranks[..., measure].T)]
        drawn[..., measure] = drawn[:, first, measure]
    dominated = reduce(np.logical_or, (_dominated_by(i, drawn) for i in range(n_algorithms)))
    return np.asarray(1 - dominated.mean(axis=0))


def _about(
    directions: Mapping[str, str], tolerances: Mapping[str, float], runs: CombineRuns | None
) -> str:
    names: dict[str, list[str]] = {}
    for name, direction in directions.items():
        ties = f" (ties within {tolerances[name]:g})" * bool(tolerances[name])
        names.setdefault(direction, []).append(f"{name}{ties}")
    compared = f"{runs} scores" if runs in {"mean", "median"} else "single runs"
    return (
        "An algorithm dominates another if it is as good on every measure and better on one"
        f"{f', here in {compared}' * bool(runs)}. "
        + " ".join(f"{', '.join(own)}: {direction}." for direction, own in names.items())
    )
