"""Which descriptor groups instances that rank the algorithms alike, and so look like families."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from bayesrank._core.arrays import Floats, Ints
from bayesrank.data.scores import Scores
from bayesrank.data.units.cells import summarise_runs

# Fewer groups are no sample of families. They are strata.
_FEWEST_FAMILIES = 5
_SIGNIFICANCE, _LEAST_CORRELATION = 0.01, 0.2
# Below this many instances to a unit, families would widen the intervals by under a quarter.
_LEAST_DESIGN_EFFECT = 1.5
# From this many on they would double them, however slight the correlation is.
_GRAVE_DESIGN_EFFECT = 4


@dataclass(frozen=True, kw_only=True)
class Resemblance:
    """How alike an algorithm's ranks are on two instances with the same value of a descriptor."""

    descriptor: str
    n_families: int
    correlation: float
    design_effect: float
    pvalue: float


def likely_families(
    results: Scores, stratum: Ints | None = None, known: Collection[str] = ()
) -> Resemblance | None:
    """The descriptor under which instances repeat each other most, if any plainly does.

    What instances share with their whole `stratum` does not count, nor do `known` descriptors.
    """
    candidates = {}
    for name, column in results.descriptors.items():
        family, values = pd.factorize(column)
        if (
            name not in known
            and family.min() >= 0
            and _FEWEST_FAMILIES <= len(values) < len(family)
        ):
            candidates[str(name)] = family
    if not candidates:
        return None
    cells = summarise_runs(results)
    ranks = (cells.places().mid_ranks() - 0.5) / np.bincount(cells.row)[cells.row]
    series = cells.algorithm + (0 if stratum is None else stratum[cells.row] * cells.n_algorithms)
    found = [
        _resemblance(name, family, family[cells.row], pd.factorize(series)[0], ranks)
        for name, family in candidates.items()
    ]
    plain = [each for each in found if each.pvalue * len(found) < _SIGNIFICANCE and _matters(each)]
    return max(plain, key=lambda each: each.design_effect, default=None)


def _matters(found: Resemblance) -> bool:
    alike = found.correlation >= _LEAST_CORRELATION
    return found.design_effect >= (_LEAST_DESIGN_EFFECT if alike else _GRAVE_DESIGN_EFFECT)


def _resemblance(
    name: str, of_instance: Ints, family: Ints, series: Ints, ranks: Floats
) -> Resemblance:
    """The intraclass correlation by analysis of variance, pooled over each algorithm's series."""
    sizes, n_series = np.bincount(of_instance), series.max() + 1
    keys, cell, n_in_cell = np.unique(
        family * n_series + series, return_inverse=True, return_counts=True
    )
    n_in_series = np.bincount(series)
    cell_means = (np.bincount(cell, ranks) / n_in_cell)[cell]
    series_means = (np.bincount(series, ranks) / n_in_series)[series]
    df_between, df_within = len(keys) - n_series, len(ranks) - len(keys)
    with np.errstate(invalid="ignore", divide="ignore"):
        # Rounding must not pass for a difference where every instance ranks alike.
        between = np.sum(np.round(cell_means - series_means, 12) ** 2) / df_between
        within = np.sum((ranks - cell_means) ** 2) / df_within
        typical = (len(ranks) - np.sum(n_in_cell**2 / n_in_series[keys % n_series])) / df_between
        correlation = (between - within) / (between + (typical - 1) * within)
        # The ranks of one instance depend on each other, so the test counts them as one.
        pvalue = special.fdtrc(len(sizes) - 1, sizes.sum() - len(sizes), between / within)
    return Resemblance(
        descriptor=name,
        n_families=len(sizes),
        correlation=float(correlation),
        design_effect=float(1 + (n_in_cell @ n_in_cell / len(ranks) - 1) * correlation),
        pvalue=float(pvalue),
    )
