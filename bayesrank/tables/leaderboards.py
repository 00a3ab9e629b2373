"""The leaderboard as a paper prints it."""

from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from bayesrank._core.formatting import MISSING, format_frame, format_numbers
from bayesrank._core.notes import together
from bayesrank.tables.headings import in_words
from bayesrank.tables.latex_sizes import ARTICLE_WIDTH
from bayesrank.tables.paper import checked_fit
from bayesrank.tables.rendering import Highlight, render_table
from bayesrank.tables.text_table import to_text_table

if TYPE_CHECKING:
    from bayesrank.posterior.fit import Fit
    from bayesrank.posterior.leaderboard import RankBy

_INTERVAL = "{} [{}, {}]"


def leaderboard(
    fit: "Fit",
    *,
    format: str = "latex",
    level: float = 0.95,
    simultaneous: bool = False,
    rank_by: "RankBy" = "win_rate",
    label: str | None = None,
    width: float | None = None,
    highlight: Highlight = None,
) -> str:
    """Each algorithm's rank, tier, win rate and mean score, with their intervals in brackets.

    Parameters
    ----------
    fit : Fit
    format, label, width, highlight
        As in `render`.
    level, simultaneous, rank_by
        As in `Fit.leaderboard`.
    """
    frame = checked_fit(fit).leaderboard(level=level, simultaneous=simultaneous, rank_by=rank_by)
    return render_leaderboard(frame, format, label, width, highlight)


def render_leaderboard(
    frame: pd.DataFrame,
    format: str,
    label: str | None = None,
    width: float | None = None,
    highlight: Highlight = None,
) -> str:
    """The same, of a frame from `Fit.leaderboard`."""
    cells = format_frame(frame)
    shown = cells[["rank"]].assign(
        interval=cells["rank_low"] + "–" + cells["rank_high"],
        tier=cells["tier"],
        win_rate=list(map(_INTERVAL.format, cells.win_rate, cells.win_low, cells.win_high)),
    )
    if "mean" in frame:
        shown["mean_score"] = _means(frame[["mean", "mean_low", "mean_high"]])
    if frame["n"].nunique() > 1:
        shown["n"] = cells["n"]
    table = in_words(to_text_table(shown))
    table = replace(
        table,
        numeric=[False, *(name in frame and name != "win_rate" for name in shown)],
        longest_cell=45,
    )
    caption = together([frame.attrs["caption"], *frame.attrs["notes"]]).finding
    return render_table(
        frame, table, caption, format, label, ARTICLE_WIDTH if width is None else width, highlight
    )


def _means(means: pd.DataFrame) -> list[str]:
    texts = format_numbers(means.to_numpy().ravel())
    rows = zip(texts[::3], texts[1::3], texts[2::3], strict=True)
    return [MISSING if row[0] == MISSING else _INTERVAL.format(*row) for row in rows]
