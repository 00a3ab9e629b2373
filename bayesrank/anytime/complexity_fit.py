"""Empirical complexity: effort = c * n^exponent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bayesrank._core.errors import InputError, listing, warn
from bayesrank._core.validation import Seed, check_count, check_probability, fix_seed
from bayesrank.anytime.complexity_points import measured_points, size_descriptor
from bayesrank.anytime.grid import require_results
from bayesrank.anytime.power_law import Line, fit_line
from bayesrank.data.normalisation import PerInstance
from bayesrank.data.results import Results

_ADVISED_SPAN = 100


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Complexity:
    """Power laws fitted on log-log axes.

    Attributes
    ----------
    table : pandas.DataFrame
        A row per algorithm, or per stratum and algorithm: `complexity` (such as "Ô(n^2.22)"),
        `exponent`, `ci_low`, `ci_high`, `constant`, `r_squared`, `n_instances`, `min_size`,
        `max_size`, `misfit_pvalue` and `misfit_factor` (how surely, and how far, the points bend
        away from the line), and `fits`, which is False where no power law does.
    points : pandas.DataFrame
        A row per algorithm and instance: `algorithm`, `stratum` (with `by=`), `instance`, `size`,
        `effort` (the geometric mean of its runs) and `fitted`.
    size, unit, measured : str
        The descriptor that is n, the unit of effort, and which effort was taken.
    level : float
        Of the intervals.
    seed : int
        Repeats the intervals when it is passed as `rng`.
    warnings : tuple of str
        All that was warned of.
    """

    table: pd.DataFrame
    points: pd.DataFrame
    size: str
    unit: str
    measured: str
    level: float
    seed: int
    warnings: tuple[str, ...]

    @property
    def caption(self) -> str:
        """What the table shows, in words."""
        where = f", where n is {self.size}" * (self.size != "n")
        return (
            f"Empirical complexity: {self.measured} = constant × n^exponent{where} "
            "(lower is better). Least squares on log-log axes, with "
            f"{100 * self.level:g}% wild bootstrap-t intervals over instances."
        )

    def __repr__(self) -> str:
        lines = [self.caption]
        for key, row in self.table.iterrows():
            interval = f"{row['ci_low']:.3f} to {row['ci_high']:.3f}"
            lines.append(
                f"{_name(key)}: {row['complexity']}, "
                f"{'no interval' if np.isnan(row['ci_low']) else interval}, from "
                f"{row['n_instances']} instances of size {row['min_size']:g} to "
                f"{row['max_size']:g}{'' if row['fits'] else '; no power law fits'}"
            )
        return "\n".join(lines)


def complexity(
    results: Results,
    *,
    size: str | None = None,
    by: str | Sequence[str] | None = None,
    unit: str | None = None,
    target: PerInstance | None = None,
    level: float = 0.95,
    n_resamples: int = 2000,
    rng: Seed = None,
) -> Complexity:
    """Fit effort = c * n^exponent to each algorithm, in each stratum.

    The instance is the unit of evidence: its runs count as one point, their geometric mean. Warns
    when the sizes span less than a factor of 100, and when no power law fits.

    Parameters
    ----------
    results : Results
        Their scores are the efforts, such as seconds or counted operations. If they have traces,
        the effort of a run is that of its last row instead, or that at which it reached `target`.
    size : str, optional
        The descriptor that is n. By default, the one with a name such as size, n or dimension.
    by : str or list of str, optional
        Descriptors whose strata are fitted separately.
    unit : str, optional
        The unit of effort, where the traces have several.
    target : float, mapping from instances to floats, or the name of a descriptor, optional
        The score that a run has to reach.
    level : float
        Of the interval for the exponent.
    n_resamples : int
        Of the bootstrap.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    Complexity
    """
    require_results(results)
    level, seed = check_probability("level", level), fix_seed(rng)
    n_resamples = check_count("n_resamples", n_resamples, minimum=100)
    size = size_descriptor(results, size)
    measured = measured_points(results, size, by, unit, target)
    points = measured.points.assign(fitted=np.nan)
    keys = ["stratum", "algorithm"] if by else ["algorithm"]
    rows, one_size = {}, []
    for key, group in points.groupby(keys, observed=True):
        if group["size"].nunique() < 2:
            one_size.append(key)
            continue
        x, y = np.log(group[["size", "effort"]].to_numpy()).T
        line = fit_line(x, y, level, n_resamples, np.random.default_rng(seed))
        points.loc[group.index, "fitted"] = np.exp(line.intercept + line.slope * x)
        rows[key] = _row(line, group["size"])
    if not rows:
        raise InputError(
            f"No algorithm has efforts at two values of '{size}'{' within a stratum' * bool(by)}, "
            "so there is no slope to fit. Measure instances of several sizes."
        )
    index = pd.MultiIndex.from_tuples(list(rows), names=keys)
    table = pd.DataFrame(rows.values(), index if by else index.get_level_values(0))
    warnings = (*measured.warnings, *_caveats(table, one_size))
    for message in warnings:
        warn(message)
    return Complexity(
        table=table,
        points=points.astype(dict.fromkeys(keys, object)),
        size=size,
        unit=measured.unit,
        measured=measured.description,
        level=level,
        seed=seed,
        warnings=warnings,
    )


def _row(line: Line, sizes: pd.Series) -> dict[str, Any]:
    return {
        "complexity": f"Ô(n^{line.slope:z.2f})",
        "exponent": line.slope,
        "ci_low": line.ci_low,
        "ci_high": line.ci_high,
        "constant": np.exp(line.intercept),
        "r_squared": line.r_squared,
        "n_instances": len(sizes),
        "min_size": sizes.min(),
        "max_size": sizes.max(),
        "misfit_pvalue": line.misfit_pvalue,
        "misfit_factor": line.misfit_factor,
        "fits": line.fits,
    }


def _name(key: object) -> str:
    return ", ".join(key[::-1]) if isinstance(key, tuple) else str(key)


def _caveats(table: pd.DataFrame, one_size: Sequence[object]) -> list[str]:
    def names(marked: pd.Series) -> str:
        return listing(map(_name, table.index[marked]))

    caveats = []
    if one_size:
        caveats.append(
            f"There is one size only, and so no fit, for {listing(map(_name, one_size))}."
        )
    span = table["max_size"] / table["min_size"]
    if (narrow := span < _ADVISED_SPAN * (1 - 1e-12)).any():
        at_most = " or less" if span[narrow].nunique() > 1 else ""
        caveats.append(
            f"The sizes span a factor of only {span[narrow].max():.3g}{at_most} for "
            f"{names(narrow)}. Over less than a factor of {_ADVISED_SPAN}, terms of lower order "
            "can pass for another exponent. Add smaller or larger instances."
        )
    if not table["fits"].all():
        caveats.append(
            f"No power law fits {names(~table['fits'])}: the efforts leave the line by a factor of "
            f"up to {table['misfit_factor'][~table['fits']].max():.3g}, in a pattern. The exponent "
            "is only an average slope, so do not extrapolate with it."
        )
    if (bare := table["ci_low"].isna()).any():
        caveats.append(
            f"There is no interval for {names(bare)}. It needs three sizes, or two instances of "
            "each of two sizes."
        )
    return caveats
