"""Probabilities in a grid: of each rank, and of beating each opponent."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh

from bayesrank._core.arrays import Floats
from bayesrank._core.formatting import format_count, format_probability
from bayesrank.plots.arguments import Choosing, check_kind, select, with_shared_options
from bayesrank.plots.panels import Sheet, size_of
from bayesrank.plots.rows import label_rows, stress_names
from bayesrank.plots.text_metrics import text_height, widest
from bayesrank.plots.theme import INK
from bayesrank.plots.ticks import number_axis
from bayesrank.posterior.display import figure_note
from bayesrank.posterior.fit import Fit, state_of

# Its lightness falls steadily, so it reads in greyscale.
SHADES = "Blues"
_DARK = 0.62
_TIMES_CHANCE = 3
_TWO_DECIMALS = 0.01
_MOST_LABELLED = 20


@with_shared_options
def ranks(fit: Fit, *, strength: bool = False, **drawing: Unpack[Choosing]) -> Axes:
    """The probability of each rank on a new instance, with a row per algorithm.

    Parameters
    ----------
    fit : Fit
    strength : bool
        Whether to show the ranks of the weights instead, as `Fit.prob_strength_rank` gives them.
    """
    check_kind(fit, Fit, "bayesrank.fit")
    table = fit.prob_strength_rank() if strength else fit.prob_rank()
    chosen = select(table.index, drawing)
    values = table.loc[chosen.names].to_numpy()
    sheet = Sheet.open(drawing, chosen, wide=values.shape[1] > 6)
    height = label_rows(sheet, pitch=17)
    draw_probabilities(sheet, values, _darkest(values), height)
    of = "of the weight" if strength else f"on a new {fit.unit}"
    sheet.label(sheet.ax, x=f"Probability of each rank {of} (1 is best)")
    return sheet.finish(height=height, note=figure_note(state_of(fit)))


@with_shared_options
def pairs(fit: Fit, *, strength: bool = False, **drawing: Unpack[Choosing]) -> Axes:
    """The probability that each row beats each column, over the observed wins, ties and losses.

    Parameters
    ----------
    fit : Fit
    strength : bool
        Whether to show the probability of having the larger weight instead.
    """
    check_kind(fit, Fit, "bayesrank.fit")
    chosen = select(fit.prob_best().index, drawing)
    names = chosen.names
    table = fit.pairwise().reindex(pd.MultiIndex.from_product([names, names]))
    values = table["prob_stronger" if strength else "prob_beats"].to_numpy().reshape(len(names), -1)
    sheet = Sheet.open(drawing, chosen, wide=len(names) > 4)
    mesh = draw_grid(sheet.ax, values, 1)
    height = label_square(sheet, pitch=26)
    cells, pitch, note = _probabilities(values), height / len(names), figure_note(state_of(fit))
    counts = table[["wins", "ties", "losses"]].round(1).to_numpy()
    records = ["/".join(map(format_count, record)) for record in counts]
    both = [f"{cell}\n{record}" for cell, record in zip(cells, records, strict=True)]
    if _write_cells(sheet, values, both, 1, pitch):
        split = f" A fraction is a part of one {fit.unit}, such as some of its runs."
        why = split * bool((counts % 1).any())
        note = f"Below each probability: the observed wins/ties/losses.{why} {note}"
    elif not _write_cells(sheet, values, cells, 1, pitch):
        _add_scale(sheet, mesh, height, beyond=False)
    event = "is stronger than the column" if strength else f"beats the column on a new {fit.unit}"
    sheet.label(sheet.ax, x=f"Probability that the row {event}")
    return sheet.finish(height=height, note=note)


def draw_probabilities(sheet: Sheet, values: Floats, top: float, height: float) -> None:
    """A grid with the numbers in its cells, or else with a scale beside it."""
    mesh = draw_grid(sheet.ax, values, top)
    if not _write_cells(sheet, values, _probabilities(values), top, height / len(values)):
        _add_scale(sheet, mesh, height, beyond=bool(top < values.max()))


def draw_grid(ax: Axes, values: Floats, top: float) -> QuadMesh:
    """Shade a cell for each value, in columns numbered from 1. NaN stays blank."""
    n_rows, n_columns = values.shape
    edges = np.arange(n_columns + 1) + 0.5, np.arange(n_rows + 1) - 0.5
    few = n_columns <= _MOST_LABELLED
    mesh = ax.pcolormesh(*edges, values, cmap=SHADES, vmin=0, vmax=top, gid="grid")
    mesh.set(edgecolor="white" if few else "face", linewidth=0.8 if few else 0.1)
    ax.set(xlim=(0.5, n_columns + 0.5), ylim=(n_rows - 0.5, -0.5))
    number_axis(ax.xaxis, whole=True, most=_MOST_LABELLED)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    ax.tick_params("x", length=0 if few else 2.5)
    return mesh


def label_square(sheet: Sheet, *, labels: Sequence[str] = (), pitch: float) -> float:
    """Name rows and columns alike. Where names do not fit under columns, both get numbers."""
    height, names = label_rows(sheet, labels=labels, pitch=pitch), labels or sheet.chosen.names
    sheet.arrange()
    if widest(names, sheet.theme.size("xtick.labelsize")) + 6 <= size_of(sheet.ax)[0] / len(names):
        sheet.ax.set_xticks(range(1, len(names) + 1), names, parse_math=False)
        stress_names(sheet, sheet.ax.get_xticklabels())
        return height
    return label_rows(sheet, labels=labels, pitch=pitch, numbered=True)


def _darkest(values: Floats) -> float:
    """The probability of a rank that gets the darkest shade."""
    n_ranks = values.shape[1]
    # One near-certain cell must not wash out all others in a large grid.
    peak = values.max() if n_ranks <= _MOST_LABELLED else np.quantile(values.max(axis=1), 0.9)
    # Nor must mere chance, 1 / n_ranks, look like a finding.
    return float(max(peak, min(_TIMES_CHANCE / n_ranks, 1)))


def _probabilities(values: Floats) -> list[str]:
    return [format_probability(value, _TWO_DECIMALS) for value in values.ravel().tolist()]


def _write_cells(sheet: Sheet, values: Floats, cells: list[str], top: float, pitch: float) -> bool:
    """Write a text in each cell, if they all fit."""
    if values.shape[1] > _MOST_LABELLED:
        return False
    sheet.arrange()
    width, height = size_of(sheet.ax)
    room = width / values.shape[1] - 1.5, pitch if sheet.elastic else height / len(values)
    sizes = [
        size
        for size in (sheet.theme.small, sheet.theme.tiny)
        if widest(cells, size) <= room[0] and text_height(cells, size) <= room[1]
    ]
    for ((row, column), value), cell in zip(np.ndenumerate(values), cells, strict=True):
        if sizes and not np.isnan(value):
            colour = "white" if value > _DARK * top else INK
            text = sheet.ax.text(column + 1, row, cell, size=sizes[0], color=colour, gid="cell")
            text.set(ha="center", va="center", in_layout=False)
    return bool(sizes)


def _add_scale(sheet: Sheet, mesh: QuadMesh, height: float, *, beyond: bool) -> None:
    share = min(120 / height, 1)
    side = sheet.theme.dress(sheet.ax.inset_axes((1.02, 1 - share, 0.025, share)))
    scale = sheet.figure.colorbar(mesh, cax=side, extend="max" if beyond else "neither")
    scale.ax.spines["outline"].set_linewidth(0.4)
    scale.minorticks_off()
    side.locator_params("y", nbins=4)
