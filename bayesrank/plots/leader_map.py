"""Who leads in each stratum, as one map."""

from typing import Any, Unpack

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from bayesrank._core.errors import InputError
from bayesrank._core.formatting import (
    capitalised,
    for_the_scores,
    format_percent,
    format_probability,
    value_text,
    visible,
)
from bayesrank.anytime.best_curves import SURE
from bayesrank.data.descriptors.strata import stratify
from bayesrank.plots.arguments import Colouring, check_kind, select, with_shared_options
from bayesrank.plots.panels import NAME_SHARE, Sheet, size_of
from bayesrank.plots.text_metrics import BOLDER, LEADING, widest, wrap
from bayesrank.plots.theme import FAINT, INK, MUTED, ink
from bayesrank.posterior.display import scope_text
from bayesrank.posterior.fit import Fit, state_of

MOST_CELLS = 300
# A grid with fewer of its places taken is mostly gaps, so its rows are closed up.
_LEAST_TAKEN = 0.6
_CELL_PADDING = 6.0


@with_shared_options
def strata_map(fit: Fit, **drawing: Unpack[Colouring]) -> Axes:
    """The leader of each stratum, with its probability of ranking first there.

    The descriptor with the most values runs across, and the others down. Where the rows do not
    share those values, each cell states its own. A cell is filled if its leader is the strongest
    with a probability of at least 0.95.

    Parameters
    ----------
    fit : Fit
        Fitted with `by=`, in up to 300 strata.
    """
    check_kind(fit, Fit, "bayesrank.fit")
    cells, across, down = _cells(fit)
    chosen = select(fit.prob_best().index, drawing)
    sheet = Sheet.open(drawing, wide=cells.groupby("down").size().max() > 5)
    sheet.chosen, ax, size = chosen, sheet.ax, sheet.theme.small
    labels = {row: wrap(row, NAME_SHARE / 2 * sheet.width, size) for row in cells["down"]}
    room = sheet.width - widest(labels.values(), size) - 3 * size * bool(down) - _CELL_PADDING
    least = widest([">0.99", *cells["across"]], size) + _CELL_PADDING
    on_grid = _place(cells, most=max(int(room / least), 1))
    n_rows, n_columns = cells["row"].max() + 1, cells["column"].max() + 1

    firsts = cells.drop_duplicates("row")
    ax.set(xlim=(-0.5, n_columns - 0.5), ylim=(n_rows - 0.5, -0.5))
    ax.set_yticks(firsts["row"], firsts["down"].map(labels), parse_math=False)
    heads = cells.drop_duplicates("column") if on_grid else cells.iloc[:0]
    ax.set_xticks(heads["column"], heads["across"], parse_math=False)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    sheet.label(ax, x=capitalised(across) + " (at the top of each cell)" * (not on_grid), y=down)
    sheet.arrange()
    named = _draw_cells(sheet, cells, size_of(ax)[0] / n_columns, on_grid)

    key: list[tuple[Artist, str]] = [
        (Line2D([], [], **sheet.line(name, linestyle="", markersize=6)), name)
        for name in chosen.names
        if name in set(cells["algorithm"]) and not named
    ]
    if not cells["sure"].all():
        sure = f"Strongest with a probability of at least {format_percent(SURE)}"
        key += [(Patch(facecolor=FAINT, edgecolor=MUTED, linewidth=0.6), sure)]
        key += [(Patch(facecolor="white", edgecolor=MUTED, linewidth=0.6, ls="--"), "Undecided")]
    note = (
        "Each cell gives the algorithm most likely to be the strongest in that stratum, and its "
        f"probability of ranking first there. {scope_text(state_of(fit), along='strata')} "
        f"{for_the_scores(fit.results.direction)}"
    )
    if cells["sure"].all():
        note += f" Each is the strongest with a probability of at least {format_percent(SURE)}."
    for name in set(chosen.highlighted) - set(cells["algorithm"]):
        note += f" {name} leads in no stratum."
    height = n_rows * (LEADING * size * (2 if on_grid else 3) + 1.5 * _CELL_PADDING)
    return sheet.finish(height=height, note=note, key=key)


def _cells(fit: Fit) -> tuple[pd.DataFrame, str, str]:
    """A row per stratum in reading order, and the names of what runs across and down."""
    table = fit.per_stratum()
    leaders = table.loc[table["prob_strongest"].groupby("stratum", sort=False).idxmax()]
    if len(leaders) > MOST_CELLS:
        raise InputError(
            f"There are {len(leaders):,} strata, and a map holds {MOST_CELLS} at most. Select some "
            "of them."
        )
    cells = leaders.reset_index("algorithm")
    values = stratify(fit.results, fit.settings.by).values.loc[cells.index]
    *others, last = values.nunique().sort_values(kind="stable").index
    texts = values.map(lambda value: visible(value_text(value)))
    order = {
        name: pd.factorize(own, sort=own.dtype.kind in "iuf")[0] for name, own in values.items()
    }
    cells = cells.assign(
        across=texts[last],
        down=[", ".join(row) for row in texts[others].to_numpy()],
        column=order[last],
        sure=cells["prob_strongest"] >= SURE,
    )
    reading = np.lexsort([order[name] for name in (last, *reversed(others))])
    return cells.iloc[reading].copy(), str(last), capitalised(", ".join(others))


def _place(cells: pd.DataFrame, most: int) -> bool:
    """Give each cell a row and one of at most `most` columns. Return whether columns are values."""
    row, n_values = pd.factorize(cells["down"])[0], cells["column"].max() + 1
    if on_grid := n_values <= most and len(cells) >= _LEAST_TAKEN * (row.max() + 1) * n_values:
        cells["row"] = row
    else:
        place = cells.groupby(row).cumcount()
        n_lines = place.max() // most + 1
        cells["column"] = place % -(-(place.max() + 1) // n_lines)
        cells["row"] = (cells["column"] == 0).cumsum() - 1
    return bool(on_grid)


def _draw_cells(sheet: Sheet, cells: pd.DataFrame, width: float, on_grid: bool) -> bool:
    """Draw each cell with its leader's name, or its marker if names do not fit. Return which."""
    ax, chosen, theme = sheet.ax, sheet.chosen, sheet.theme
    leaders = [visible(name) for name in cells["algorithm"]]
    stress = BOLDER if chosen.highlighted else 1
    sizes = [s for s in (theme.small, theme.tiny) if stress * widest(leaders, s) <= 0.92 * width]
    lines = (-0.2, 0.2) if on_grid else (0.0, 0.28)
    for cell in cells.to_dict("records"):
        name, x, y = cell["algorithm"], cell["column"], cell["row"]
        style, own = chosen.styles[name], name in chosen.highlighted
        box = Rectangle((x - 0.47, y - 0.46), 0.94, 0.92, label=name, gid="stratum", clip_on=False)
        box.set(facecolor=style.tint if cell["sure"] else "white", ls="-" if cell["sure"] else "--")
        box.set(edgecolor=ink() if own else style.colour, linewidth=1.3 if own else 0.6)
        ax.add_patch(box)
        look: dict[str, Any] = {"ha": "center", "va": "center_baseline", "in_layout": False}
        look |= {"color": INK, "size": theme.small}
        ax.text(x, y + lines[1], format_probability(cell["prob_best"], 0.01), gid="cell", **look)
        if not on_grid:
            ax.text(x, y - 0.28, cell["across"], fontstyle="italic", **look)
        if sizes:
            look |= {"size": sizes[0], "weight": "bold" if own else "normal"}
            ax.text(x, y + lines[0], visible(name), gid="leader", **look)
        else:
            ax.plot(x, y + lines[0], **sheet.line(name, markersize=6))
    return bool(sizes)
