"""Performance profiles: on what share of the instances each algorithm reaches a threshold."""

from typing import Literal

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats, Ints, group_sizes, group_starts
from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import counted, format_percent
from bayesrank._core.notes import advised
from bayesrank._core.validation import check_choice, check_probability
from bayesrank.data.rankings.gaps import Missing, gaps_text, with_missing
from bayesrank.data.reading import holds_battles
from bayesrank.data.results import Results
from bayesrank.data.tie_rule import RELATIVE_PRECISION
from bayesrank.data.units.bootstrap import share_interval
from bayesrank.data.units.cells import Cells, run_cells, summarise_runs
from bayesrank.data.units.folds import overlap_note, units_are_folds
from bayesrank.data.units.table import Families, InstanceWeights, Units, units_of
from bayesrank.magnitude.arguments import warn_of

_MOST_THRESHOLDS = 1000


def profiles(
    results: Results,
    *,
    kind: Literal["score", "ratio"] = "score",
    thresholds: ArrayLike | None = None,
    level: float = 0.95,
    missing: Missing = "skip",
    families: Families = None,
    instance_weights: InstanceWeights = None,
) -> xr.Dataset:
    """Each algorithm's performance profile, with a band. `plots.profiles` draws them.

    A failure reaches no threshold. The bands are the Bayesian bootstrap's over the units of
    evidence, so they speak of new instances. Each holds at one threshold at a time.

    Parameters
    ----------
    results : Results
    kind : {"score", "ratio"}
        "score" is the profile of Agarwal et al. (2021) and rliable: the share of runs with a score
        above the threshold or, where lower is better, at most the threshold. Every instance counts
        alike, however many runs it has. "ratio" is that of Dolan and Moré (2002): the share of
        instances on which the mean score is within that factor of the best algorithm's.
    thresholds : array, optional
        By default every value at which a curve steps, or 1,000 of them.
    level : float
        The level of the bands.
    missing, families, instance_weights
        As in `signed_rank_test`.

    Returns
    -------
    xarray.Dataset
        `share`, `ci_low` and `ci_high` on (`threshold`, `algorithm`). `attrs` holds a `caption`
        and `notes`.

    Examples
    --------
    >>> import bayesrank as br
    >>> times = br.read({"A": [1, 4, 9], "B": [2, 1, 3]}, higher_is_better=False)
    >>> profiles(times, kind="ratio", thresholds=[1, 3])["share"].values.round(2).tolist()
    [[0.33, 0.67], [0.67, 1.0]]
    """
    if not isinstance(results, Results) or holds_battles(results.reading):
        raise InputError("`profiles` takes `Results` with scores, which battles do not have.")
    check_choice("kind", kind, ("score", "ratio"))
    level, results = check_probability("level", level), with_missing(results, missing)
    units = units_of(results, families=families, instance_weights=instance_weights)
    notes: list[str] = [overlap_note(results, units.kind)] * units_are_folds(results, units.kind)
    if gaps := gaps_text(results):
        finding = f"{gaps} Each curve is over its own algorithm's instances."
        notes.append(advised(finding, '`missing="worst"` counts gaps as failures.'))
    cells = (
        run_cells(results) if kind == "score" or units.kind == "run" else summarise_runs(results)
    )
    if kind == "ratio":
        values = _ratios(results, cells, notes)
    elif results.higher_is_better is None:
        raise InputError("The direction differs by instance, so normalise the scores first.")
    else:
        values = -cells.loss if results.higher_is_better else cells.loss
    grid, falling = _grid(values, thresholds, kind), kind == "score" and results.higher_is_better
    reach = grid * (1 + RELATIVE_PRECISION) if kind == "ratio" else grid
    curves = np.full((3, len(grid), cells.n_algorithms), np.nan)
    scored = np.flatnonzero(~np.isnan(values))
    for algorithm, own in pd.Series(scored).groupby(cells.algorithm[scored]):
        weighed = _weighed(cells.row[own], cells, units)
        curves[..., algorithm] = _distribution(values[own], *weighed, reach, level)  # type: ignore[index]
    curves = 1 - curves[[0, 2, 1]] if falling else curves
    warn_of(notes)
    variables = zip(("share", "ci_low", "ci_high"), curves, strict=True)
    return xr.Dataset(
        {name: (("threshold", "algorithm"), each) for name, each in variables},
        {"threshold": grid, "algorithm": list(results.algorithms)},
        _description(results, units, cells, kind, level) | {"notes": notes},
    )


def _ratios(results: Results, cells: Cells, notes: list[str]) -> Floats:
    """How many times worse each score is than the best of its row."""
    instance = cells.instance[cells.row]
    higher, names = results.data["higher_is_better"].values[instance], results.descriptors.index
    best = np.full(len(cells.count), np.inf)
    np.fmin.at(best, cells.row, cells.loss)
    best, failed = best[cells.row], np.isposinf(cells.loss)
    if (negative := ~failed & (np.where(higher, -cells.loss, cells.loss) < 0)).any():
        raise InputError(
            f"Scores are negative on {listing(names[np.unique(instance[negative])], 5)}, so their "
            'ratios mean nothing. Use `kind="score"`, after normalising if need be.'
        )
    if (zero := ~higher & (best == 0)).any():
        finding = (
            f"The best score is 0 on {listing(names[np.unique(instance[zero])], 5)}, and no other "
            "is within any factor of that."
        )
        notes.append(advised(finding, "Raise such scores to the least that can be measured."))
    with np.errstate(invalid="ignore", divide="ignore"):
        ratios = np.abs(np.where(higher, best / cells.loss, cells.loss / best))
    return np.where(failed, np.inf, np.where(cells.loss == best, 1.0, ratios))


def _grid(values: Floats, thresholds: ArrayLike | None, kind: str) -> Floats:
    if thresholds is not None:
        given = pd.to_numeric(pd.Series(np.ravel(thresholds)), errors="coerce").to_numpy(float)
        if not (len(given) and np.isfinite(given).all()):
            raise InputError(f"`thresholds=` is {thresholds!r}. Give one or more finite numbers.")
        return np.unique(given)
    if not len(steps := np.unique(values[np.isfinite(values)])):
        raise InputError("No score is finite, so there is no profile.")
    # Half of them follow the values and half the axis, so that no long stretch is left flat.
    if len(steps) > _MOST_THRESHOLDS:
        even = (np.geomspace if kind == "ratio" else np.linspace)(steps[0], steps[-1], 500)
        places = np.linspace(0, len(steps) - 1, 500), np.searchsorted(steps[:-1], even)
        steps = steps[np.unique(np.concatenate(places).astype(int))]
    if kind == "ratio":
        return np.append(steps, steps[-1] * max(steps[-1] ** 0.05, 1 + 1e-6))
    margin = 0.03 * (np.ptp(steps) or 1)
    return np.concatenate([[steps[0] - margin], steps, [steps[-1] + margin]])


def _weighed(rows: Ints, cells: Cells, units: Units) -> tuple[Ints, Floats, Floats]:
    """For one algorithm's scores: each one's unit, its weight there, and that unit's copies."""
    if units.kind == "run":
        return rows, np.ones(len(rows)), cells.count[rows]
    instance = cells.instance[rows]
    copies = units.copies[units.of_instance[instance]]
    weight = units.portion[instance] / copies / np.bincount(instance)[instance]
    return units.of_instance[instance], weight, copies


def _distribution(
    values: Floats, unit: Ints, weight: Floats, copies: Floats, grid: Floats, level: float
) -> Floats:
    """The share of values up to each threshold, and its interval, as (3, threshold).

    The sums that the interval needs grow with each value passed, so sorting gives them all.
    """
    by_unit = np.lexsort((values, unit))
    values, weight, copies = (each[by_unit] for each in (values, weight, copies))
    unit = unit[by_unit]
    starts = group_starts(unit)
    n_values, before = group_sizes(starts, len(unit)), np.cumsum(weight) - weight
    size = np.repeat(np.add.reduceat(weight, starts), n_values)
    before -= np.repeat(before[starts], n_values)
    gains = copies * weight * np.array([np.ones(len(unit)), 2 * before + weight, size])
    rising = np.argsort(values, kind="stable")
    sums = np.pad(np.cumsum(gains[:, rising], axis=1), ((0, 0), (1, 0)))
    total, total_2, product = sums[:, np.searchsorted(values[rising], grid, side="right")]
    whole, _, size_2 = sums[:, -1]
    ends = share_interval(total, whole, total_2, product, size_2, level=level)
    return np.vstack([total / whole, ends])


def _description(
    results: Results, units: Units, cells: Cells, kind: str, level: float
) -> dict[str, object]:
    counts = "run" if units.kind == "run" or (units.repeated and kind == "score") else "instance"
    score, n = results.reading.score_name, cells.count if units.kind == "run" else units.copies
    reaching = "above the threshold" if results.higher_is_better else "at or below the threshold"
    if kind == "ratio":
        reaching = "within that factor of the best"
        score = f"mean {score}" if units.repeated and counts != "run" else score
    caption = (
        f"Performance profiles over {counted(n.sum(), units.kind)}{', weighted' * units.weighted}: "
        f"the share of {counts}s whose {score} is {reaching}; {results.direction}. Bands are "
        f"{format_percent(level)} intervals at each threshold, by the Bayesian bootstrap."
    )
    about = {"kind": kind, "score_name": score, "direction": results.direction}
    return about | {"counts": counts, "caption": caption}
