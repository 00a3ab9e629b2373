"""The leaderboard, which leads where the algorithms are many."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from bayesrank import plots
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_frame, format_percent, joined
from bayesrank.data.units.folds import units_are_folds
from bayesrank.plots.leaderboards import MOST_IN_BLOCK
from bayesrank.reporting import references
from bayesrank.reporting.document import Block, ReportTable, paragraph
from bayesrank.reporting.exhibits import MOST_PAIRED, absence, figure, leading
from bayesrank.reporting.findings import Findings
from bayesrank.tables.leaderboards import render_leaderboard


def _board(findings: Findings) -> pd.DataFrame | None:
    return None if isinstance(findings.leaderboard, InputError) else findings.leaderboard


def _contenders(board: pd.DataFrame) -> pd.Index:
    """The true first is among them whenever its own interval holds."""
    return board.index[board["rank_low"] == 1]


def claim(findings: Findings, scope: str) -> str:
    """The headline, unless the report is about a control. Misfits of the model do not touch it."""
    if (board := _board(findings)) is None or findings.control is not None:
        return ""
    overlap = units_are_folds(findings.fit.results, findings.fit.unit)
    caveat = "; overlapping folds count as independent" * overlap
    if (n_first := len(_contenders(board))) == 1:
        return f"{board.index[0]} leads the leaderboard{scope}{caveat}"
    some = "any" if n_first == len(board) else f"{n_first:,}"
    return f"No clear leader{scope}: {some} of the {len(board):,} algorithms could be first{caveat}"


def lead(findings: Findings) -> Iterator[Block]:
    """What comes before the model's answer."""
    if (board := _board(findings)) is None:
        return
    said, interval = format_frame(board), f"{format_percent(findings.level)} interval"
    top, own, contenders = board.index[board["rank"] == 1], findings.control, _contenders(board)
    first, others = said.loc[top[0]], contenders.drop(top)
    rate = first["win_rate"] + f" ({interval} {first['win_low']} to {first['win_high']})" * (
        len(top) == 1
    )
    mine = ""
    if own in board.index:
        row = said.loc[own]
        mine = (
            f"{own} has rank {row['rank']} of {len(board):,} ({interval} {row['rank_low']} to "
            f"{row['rank_high']}), in tier {row['tier']}."
        )
    n_tiers, n_first = board["tier"].max(), (board["tier"] == 1).sum()
    yield paragraph(
        mine,
        f"{joined(top, 4)} {'has' if len(top) == 1 else 'share'} the highest win rate, the chance "
        f"of beating a random other algorithm: {rate}.",
        f"The {interval}s of the ranks also leave first place open to {joined(others, 4)}."
        if len(others)
        else f"No other's {interval} reaches first place.",
        f"The algorithms fall into {n_tiers:,} tiers, with {n_first:,} in the first."
        if n_tiers > 1
        else "All are in one tier.",
        "The model, which follows, asks instead who comes first of all.",
    )


def blocks(findings: Findings) -> Iterator[Block]:
    """Nothing, unless the algorithms are many."""
    if (board := findings.leaderboard) is None:
        return
    if isinstance(board, InputError):
        yield absence("The leaderboard", board)
        return
    own = findings.control if findings.control in board.index else None
    names, cut = leading(board.index, 2 * MOST_IN_BLOCK)
    options = {"level": findings.level, "algorithms": names, "highlight": own}
    caption = f"The rank of each algorithm.{cut}"
    yield figure("leaderboard", caption, plots.leaderboard, findings.fit, **options)
    render = partial(render_leaderboard, board, highlight=own)
    yield ReportTable(name="leaderboard", render=render, extra=len(board) > MOST_PAIRED)


def methods(findings: Findings) -> Iterator[str | references.Reference]:
    """Its sentence in the methods paragraph."""
    if _board(findings) is not None:
        yield (
            "The leaderboard ranks by the win rate against a random other algorithm. A rank's "
            "interval comes from a joint bootstrap band for the differences from all others"
        )
        yield from (references.MOGSTAD, ".")
