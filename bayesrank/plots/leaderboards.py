"""The leaderboard: ranks with their intervals, in tiers."""

import math
from typing import Unpack

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bayesrank._core.formatting import capitalised, format_column, format_percent
from bayesrank._core.notes import together
from bayesrank.plots.arguments import Choosing, check_kind, select, with_shared_options
from bayesrank.plots.panels import Sheet, size_of
from bayesrank.plots.rows import row_height
from bayesrank.plots.styles import PALETTE
from bayesrank.plots.text_metrics import NAME_SPACING, make_literal, wrap
from bayesrank.plots.theme import FAINT, MUTED, STRESS
from bayesrank.plots.ticks import number_axis
from bayesrank.posterior.fit import Fit
from bayesrank.posterior.leaderboard import ESTIMATES, RankBy

# A longer list would not fit a page, and continues beside itself.
MOST_IN_BLOCK = 70
_USUAL, _STRESSED = PALETTE[:2]
_EVEN_TIER = "#f0f0f0"


@with_shared_options
def leaderboard(
    fit: Fit,
    *,
    level: float = 0.95,
    simultaneous: bool = False,
    rank_by: RankBy = "win_rate",
    **drawing: Unpack[Choosing],
) -> Axes:
    """Each algorithm's rank with its interval and tier, beside what it is ranked by.

    More than 70 algorithms stand in two blocks, so that 140 fit a page.

    Parameters
    ----------
    fit : Fit
    level, simultaneous, rank_by
        As in `Fit.leaderboard`.
    """
    check_kind(fit, Fit, "bayesrank.fit")
    board = fit.leaderboard(level=level, simultaneous=simultaneous, rank_by=rank_by)
    note = together([board.attrs["caption"], *board.attrs["notes"]]).finding
    sheet = Sheet.open(drawing, select(board.index, drawing), wide=len(board) > 20)
    board, estimate = board.loc[sheet.chosen.names], ESTIMATES[rank_by]
    measure = "Win rate" if rank_by == "win_rate" else f"Mean {fit.results.reading.score_name}"
    if folded := len(board) > MOST_IN_BLOCK:
        n_rows, panels = math.ceil(len(board) / 2), sheet.split(2, [1, 1])
        blocks = [board[:n_rows], board[n_rows:]]
        note += f" The number beside each row is its {measure[0].lower()}{measure[1:]}."
    else:
        n_rows, panels, blocks = len(board), sheet.split(2, [3, 2]), [board]
        _draw_rows(sheet, panels[1], board, estimate, n_rows)
        sheet.label(panels[1], x=capitalised(measure))
    size = sheet.theme.name_size(len(board))
    room = sheet.width * (0.3 if folded else 0.42)
    names = pd.Series([wrap(name, room, size) for name in board.index], board.index)
    pitch = row_height(names.tolist(), size)
    if not sheet.elastic:
        size *= min(size_of(sheet.ax)[1] / n_rows / pitch, 1)
    values = pd.Series(format_column(board[rank_by], "share" * (rank_by != "mean")), board.index)
    for ax, block in zip(panels, blocks, strict=False):
        _draw_rows(sheet, ax, block, ["rank", "rank_low", "rank_high"], n_rows)
        _rank_axis(ax, int(board["rank_high"].max()))
        sheet.label(ax, x="Rank")
        _name_rows(sheet, ax, names[block.index] + "  #" + block["rank"].astype(str), size)
        _name_tiers(ax, block, int(board["rank_high"].max()), size)
        for row, name in enumerate(block.index if folded else ()):
            place = {"xycoords": ax.get_yaxis_transform(), "textcoords": "offset points"}
            ax.annotate(values[name], (1, row), (2, 0), va="center", size=size, **place)  # type: ignore[arg-type]
    mark = Line2D([], [], color=_USUAL, marker="o", markersize=3, linewidth=1.1)
    key = [(mark, f"Estimate, with its {format_percent(level)} interval")]
    return sheet.finish(height=n_rows * max(pitch, min(15, 360 / n_rows)), note=note, key=key)


def _draw_rows(sheet: Sheet, ax: Axes, block: pd.DataFrame, names: list[str], n_rows: int) -> None:
    """A dot on its interval in each row, with every other tier shaded."""
    rows, stressed = np.arange(len(block)), block.index.isin(sheet.chosen.highlighted)
    estimate, low, high = block[names].to_numpy(float).T
    colours, across = np.where(stressed, _STRESSED, _USUAL).tolist(), ax.get_yaxis_transform()
    ax.hlines(rows, low, high, colours, linewidths=1.1 + stressed, gid="interval")
    ax.scatter(estimate, rows, 8 + 8 * stressed, colours, linewidths=0, zorder=3, gid="estimate")
    ax.hlines(rows, 0, 1, FAINT, linewidths=0.4, zorder=0.4, transform=across)
    for tier in block["tier"][block["tier"] % 2 == 0].unique():
        own = rows[block["tier"] == tier]
        ax.axhspan(own[0] - 0.5, own[-1] + 0.5, color=_EVEN_TIER, linewidth=0, zorder=0.2)
    for row in rows[stressed]:
        ax.axhspan(row - 0.5, row + 0.5, color=STRESS, linewidth=0, zorder=0.3, gid="highlight")
    reach = 0.04 * (high.max() - low.min()) or 0.5
    ax.set(xlim=(low.min() - reach, high.max() + reach), ylim=(n_rows - 0.5, -0.5), yticks=[])
    ax.tick_params("y", length=0, pad=2, gridOn=False)
    ax.spines["left"].set_visible(False)


def _rank_axis(ax: Axes, worst: int) -> None:
    step = next(s for s in (1, 2, 5, 10, 20, 50, 100, 200, 500, worst) if worst <= 5 * s)
    ax.set_xlim(0.5 - 0.02 * worst, 0.5 + 1.02 * worst)
    number_axis(ax.xaxis, whole=True, prefer=sorted({1, *range(step, worst + 1, step)}))


def _name_rows(sheet: Sheet, ax: Axes, labels: pd.Series, size: float) -> None:
    ax.set_yticks(range(len(labels)), labels, parse_math=False, linespacing=NAME_SPACING)
    ax.tick_params("y", labelsize=size)
    for name, text in zip(labels.index, ax.get_yticklabels(), strict=True):
        text.set_fontweight("bold" if name in sheet.chosen.highlighted else "normal")


def _name_tiers(ax: Axes, block: pd.DataFrame, worst: int, size: float) -> None:
    """In each tier's first row, on the side where its interval leaves more room."""
    for row in np.unique(block["tier"], return_index=True)[1]:
        tier, low, high = block[["tier", "rank_low", "rank_high"]].iloc[row]
        x, side = (0.99, "right") if worst - high >= low - 1 else (0.01, "left")
        text = ax.text(x, row, f"Tier {tier}", transform=ax.get_yaxis_transform(), gid="tier")
        text.set(ha=side, va="center", size=size, color=MUTED)
        make_literal(text)
