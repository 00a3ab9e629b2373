"""Boxplots of the scores."""

from collections.abc import Mapping, Sequence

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
from bayesrank.plots import rows
from bayesrank.plots.arguments import Names, check_kind, shown
from bayesrank.plots.panels import Sheet
from bayesrank.plots.styles import Colours, Style, styles_of
from bayesrank.plots.text_metrics import MUTED, TINY, capitalised
from bayesrank.plots.ticks import fit_limits, off_scale

_REACH = 1.5
_MOST_VECTOR_POINTS = 5000


def scores(
    results: Results,
    *,
    by: By = None,
    combine_runs: CombineRuns = None,
    missing: Missing = "skip",
    log: bool = False,
    algorithms: Names = None,
    colours: Colours = None,
    columns: int | None = None,
    ax: Axes | None = None,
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
    combine_runs, missing
        As in `baselines.describe`.
    log : bool
        Whether the scale is logarithmic.
    algorithms, colours, columns, ax
        As in `weights`.

    Returns
    -------
    matplotlib.axes.Axes
        The first panel.
    """
    check_kind(results, Results, "bayesrank.read")
    if results.higher_is_better is None:
        raise InputError("The direction differs by instance. Normalise the scores first.")
    strata = Treatment(combine_runs, missing).blocks(results, by)
    if log and any(
        (blocks.scores[np.isfinite(blocks.loss)] <= 0).any() for blocks in strata.values()
    ):
        raise InputError("Some scores are 0 or negative, and have no logarithm. Leave `log=` out.")
    tables = {label: describe_strata({WHOLE_STUDY: blocks}) for label, blocks in strata.items()}
    names, styles = shown(_best_first(tables), algorithms), styles_of(results.algorithms, colours)
    sheet = Sheet.open(ax, columns, names=names, wide=len(strata) > 1)
    panels = rows.stratum_panels(sheet, list(strata), names)
    height = rows.label_rows(sheet, names)
    for panel, (label, blocks) in zip(panels, strata.items(), strict=True):
        rows.value_axis(panel, len(names), log=log)
        _draw(panel, blocks, tables[label].reindex(names), styles)
    sheet.label_all(x=f"{capitalised(results.reading.score_name)} ({results.direction})")
    note = f"{blocks.description} Whiskers reach {_REACH:g} interquartile ranges at most."
    return sheet.finish(height=height, note=note)


def _best_first(tables: Mapping[str, pd.DataFrame]) -> Sequence[str]:
    both = pd.concat([table[["mean_rank", "n"]] for table in tables.values()])
    sums = both.assign(total=both["mean_rank"] * both["n"]).groupby(level=0, sort=False).sum()
    return list((sums["total"] / sums["n"]).sort_values(kind="stable").index)


def _draw(ax: Axes, blocks: Blocks, table: pd.DataFrame, styles: Mapping[str, Style]) -> None:
    values = blocks.scores[:, [blocks.algorithms.index(name) for name in table.index]]
    q25, q75 = table["q25"].to_numpy(), table["q75"].to_numpy()
    with np.errstate(invalid="ignore"):
        reach = _REACH * (q75 - q25)
        outside = (values < q25 - reach) | (values > q75 + reach)
    inside = pd.DataFrame(np.where(outside, np.nan, values), columns=table.index)
    boxes = table[["q25", "median", "q75"]].assign(low=inside.min(), high=inside.max())
    fit_limits(ax, "x", values)
    rows.draw_boxes(
        ax, boxes.clip(*off_scale(*ax.get_xlim(), log=ax.get_xscale() == "log")), styles
    )
    unit, row = np.nonzero(outside & np.isfinite(values))
    colours = np.array([styles[name].colour for name in table.index])[row]
    points = ax.scatter(values[unit, row], row, 4, colours, linewidths=0, zorder=3, gid="outliers")
    points.set_rasterized(len(row) > _MOST_VECTOR_POINTS)
    for place, count in enumerate(table["n_failed"]):
        if count > 0:
            look = {"size": TINY, "color": MUTED, "va": "center", "gid": "failed"}
            ax.text(1.02, place, f"{count:,.0f} failed", look, transform=ax.get_yaxis_transform())
