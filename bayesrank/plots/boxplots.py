"""Boxplots of the scores."""

from collections.abc import Mapping, Sequence
from typing import Unpack

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bayesrank._core.errors import InputError
from bayesrank.baselines.blocks.captions import WHOLE_STUDY
from bayesrank.baselines.blocks.table import Blocks
from bayesrank.baselines.blocks.treatment import By, CombineRuns, Treatment
from bayesrank.baselines.estimates import describe_strata
from bayesrank.data.rankings.gaps import Missing
from bayesrank.data.results import Results
from bayesrank.data.thresholds import zeroed
from bayesrank.plots import rows
from bayesrank.plots.arguments import Drawing, check_kind, select, with_shared_options
from bayesrank.plots.panels import Sheet
from bayesrank.plots.text_metrics import score_label
from bayesrank.plots.theme import MUTED
from bayesrank.plots.ticks import NEAR_ZERO, fit_limits, off_scale

_REACH = 1.5
_MOST_VECTOR_POINTS = 5000


@with_shared_options
def scores(
    results: Results,
    *,
    by: By = None,
    combine_runs: CombineRuns = None,
    missing: Missing = "skip",
    tolerance: float = 0.0,
    zero_below: float = 0.0,
    log: bool = False,
    **drawing: Unpack[Drawing],
) -> Axes:
    """Boxplots of the scores that `baselines.describe` summarises, best mean rank first.

    A failure is an infinitely bad score: it is counted beside its row, and a box that reaches it
    runs off the scale.

    Parameters
    ----------
    results : Results
        Where instances differ in scale, pass `results.normalise(...)`.
    by : str or list of str, optional
        Descriptors whose strata each get a panel, with a scale of its own.
    combine_runs, missing, tolerance
        As in `baselines.describe`.
    zero_below : float
        Scores up to this size count as 0.
    log : bool
        Whether the scale is logarithmic. It takes zeros and negative scores, by turning linear
        between 0 and the smallest of the others.
    """
    check_kind(results, Results, "bayesrank.read")
    if results.higher_is_better is None:
        raise InputError("The direction differs by instance. Normalise the scores first.")
    results, rounding = zeroed(results, zero_below)
    strata = Treatment(combine_runs, missing, tolerance).blocks(results, by, infers=False)
    tables = {
        label: describe_strata({WHOLE_STUDY: blocks}, warns=False)
        for label, blocks in strata.items()
    }
    chosen = select(_best_first(tables), drawing, study=results.algorithms)
    sheet = Sheet.open(drawing, chosen, wide=len(strata) > 1)
    panels = rows.stratum_panels(sheet, list(strata))
    for panel, (label, blocks) in zip(panels, strata.items(), strict=True):
        _draw(sheet, panel, blocks, tables[label].reindex(chosen.names), log)
    sheet.label_all(x=score_label(results.reading.score_name, results.direction))
    note = f"{blocks.description}{rounding} Whiskers reach {_REACH:g} interquartile ranges at most."
    if any(panel.get_xscale() == "symlog" for panel in panels):
        note += NEAR_ZERO
    return sheet.finish(height=rows.label_rows(sheet), note=note)


def _best_first(tables: Mapping[str, pd.DataFrame]) -> Sequence[str]:
    both = pd.concat([table[["mean_rank", "n"]] for table in tables.values()])
    sums = both.assign(total=both["mean_rank"] * both["n"]).groupby(level=0, sort=False).sum()
    return list((sums["total"] / sums["n"]).sort_values(kind="stable").index)


def _draw(sheet: Sheet, ax: Axes, blocks: Blocks, table: pd.DataFrame, log: bool) -> None:
    values = blocks.scores[:, [blocks.algorithms.index(name) for name in table.index]]
    q25, q75 = table["q25"].to_numpy(), table["q75"].to_numpy()
    with np.errstate(invalid="ignore"):
        reach = _REACH * (q75 - q25)
        outside = (values < q25 - reach) | (values > q75 + reach)
    inside = pd.DataFrame(np.where(outside, np.nan, values), columns=table.index)
    boxes = table[["q25", "median", "q75"]].assign(low=inside.min(), high=inside.max())
    rows.value_axis(sheet, ax, log=log, values=values)
    fit_limits(ax.xaxis, values)
    rows.draw_boxes(ax, boxes.clip(*off_scale(ax.xaxis)), sheet.chosen.styles)
    unit, row = np.nonzero(outside & np.isfinite(values))
    colours = np.array(sheet.chosen.colours)[row]
    points = ax.scatter(values[unit, row], row, 4, colours, linewidths=0, zorder=3, gid="outliers")
    points.set_rasterized(len(row) > _MOST_VECTOR_POINTS)
    for place, count in enumerate(table["n_failed"]):
        if count > 0:
            look = {"size": sheet.theme.tiny, "color": MUTED, "va": "center", "gid": "failed"}
            ax.text(1.02, place, f"{count:,.0f} failed", look, transform=ax.get_yaxis_transform())
