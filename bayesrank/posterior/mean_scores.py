"""Each algorithm's mean score over a fit's units of evidence."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from bayesrank._core.arrays import Floats, Ints
from bayesrank.data.reading import holds_battles
from bayesrank.data.units.bootstrap import Means
from bayesrank.data.units.cells import run_cells, summarise_runs, summary_of_runs
from bayesrank.posterior.state import FitState

_ONLY_PLACES = ("place", "rank", "position")


@dataclass(frozen=True, kw_only=True)
class MeanScores:
    """The scores of the algorithms in `columns`: those with a finite one on every instance.

    `ends` has the least and the largest of each, and `binary` says whether all are 0 or 1.
    """

    columns: Ints
    means: Means
    ends: Floats
    binary: bool

    def interval(self, level: float, rng: np.random.Generator) -> Floats:
        """The ends of each mean's equal-tailed interval, as (2, column)."""
        if self.binary:
            return self.means.share_interval(level)
        drawn = self.means.cautious_draws(self.ends, rng)
        ends = np.quantile(drawn, [(1 - level) / 2, (1 + level) / 2], axis=0)
        if self.ends.min() < 0:
            return ends
        return ends.clip(0, 1 if self.ends.max() <= 1 else None)  # as times and accuracies are


def has_scores(state: FitState) -> bool:
    """Whether the results hold more than outcomes or places, and all in one direction."""
    results = state.evidence.results
    only_order = holds_battles(results.reading) or results.reading.score_name in _ONLY_PLACES
    return not only_order and results.higher_is_better is not None


def mean_scores(state: FitState, ranked: Ints) -> MeanScores | None:
    """Of the `ranked` algorithms, if any has one. Means over different instances do not compare."""
    results, units = state.evidence.ranked_results, state.evidence.units
    unit: Ints
    if units.kind == "run":
        cells = run_cells(results)
        unit, copies, weight = np.arange(len(cells.count)), cells.count, cells.weight
    else:
        cells = summarise_runs(results, summary_of_runs(state.evidence.settings.combine_runs))
        unit, copies = units.of_instance, units.copies
        weight = units.portion / copies[unit]
    scored = ~np.isnan(cells.loss) & state.covered[cells.instance[cells.row]]
    rows, algorithm = cells.row[scored], cells.algorithm[scored]
    ran = sparse.csr_array((np.ones(len(rows)), (algorithm, cells.instance[rows])))
    whole = np.flatnonzero(np.diff(ran.indptr) == len(np.unique(ran.indices)))
    columns = np.setdiff1d(np.intersect1d(ranked, whole), algorithm[np.isinf(cells.loss[scored])])
    rows = np.unique(rows[np.isin(algorithm, columns)])
    used, position = np.unique(unit[rows], return_inverse=True)
    if copies[used].sum() < 2:
        return None
    scores = cells.tables(columns)[0, rows] * (-1 if results.higher_is_better else 1)
    to_units = sparse.csr_array((weight[rows], (position, np.arange(len(rows)))))
    known, raw = ~np.isnan(scores), results.data["score"].values
    sizes = to_units @ (known[:, :1] if known.all() else known)
    return MeanScores(
        columns=columns,
        means=Means(to_units @ np.nan_to_num(scores), sizes, copies[used]),
        ends=np.array([np.nanmin(scores, axis=0), np.nanmax(scores, axis=0)]),
        binary=bool(np.isin(raw[np.isfinite(raw)], (0, 1)).all()),
    )
