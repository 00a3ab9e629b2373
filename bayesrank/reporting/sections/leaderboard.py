"""The leaderboard, which leads where the algorithms are many."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from bayesrank import plots
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_frame, format_percent, joined, set_apart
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
    """The headline, if there is a leaderboard. Misfits of the model do not touch it."""
    if (board := _board(findings)) is None or findings.control not in (None, *board.index):
        return ""
    overlap = units_are_folds(findings.fit.results, findings.fit.unit)
    caveat = "; overlapping folds count as independent" * overlap
    own, n_first = findings.control, len(_contenders(board))
    if n_first == 1 and own in (None, board.index[0]):
        return f"{set_apart(board.index[0])} leads the leaderboard{scope}{caveat}"
    if own is not None:
        rank, low, high = board.loc[[own], ["rank", "rank_low", "rank_high"]].iloc[0]
        reach = f" ({_interval(findings)} {low} to {high})" * bool(low < high)
        return f"{set_apart(own)} has rank {rank} of {len(board):,}{reach}{scope}{caveat}"
    if n_first < len(board) and (board["rank"] == 1).sum() == 1:
        rivals = f"{n_first - 1:,} of the other {len(board) - 1:,} algorithms could be first"
        return f"{set_apart(board.index[0])} ranks highest{scope}, but {rivals}{caveat}"
    some = "any" if n_first == len(board) else f"{n_first:,}"
    return f"No clear leader{scope}: {some} of the {len(board):,} algorithms could be first{caveat}"


def _interval(findings: Findings) -> str:
    return f"{format_percent(findings.level)} interval"


def lead(findings: Findings) -> Iterator[Block]:
    """What comes before the model's answer."""
    if (board := _board(findings)) is None:
        return
    top, interval = board.index[board["rank"] == 1], _interval(findings)
    first, others = format_frame(board).loc[top[0]], _contenders(board).drop(top)
    verb, ends = "has", f" ({interval} {first['win_low']} to {first['win_high']})"
    if len(top) > 1:
        verb, ends = "share", ""
    yield paragraph(
        f"{joined(top, 4)} {verb} the highest win rate, the chance of beating a random other "
        f"algorithm: {first['win_rate']}{ends}.",
        f"The {interval}s of the ranks also leave first place open to {joined(others, 4)}."
        if len(others)
        else f"No other's {interval} reaches first place.",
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
    n_tiers, n_first = board["tier"].max(), (board["tier"] == 1).sum()
    yield paragraph(
        f"The algorithms fall into {n_tiers:,} tiers, with {n_first:,} in the first."
        if n_tiers > 1
        else "All algorithms are in one tier.",
        f"{set_apart(own)} is in tier {board.loc[own, 'tier']}." if own and n_tiers > 1 else "",
    )
    names, cut = leading(board.index, 2 * MOST_IN_BLOCK)
    draw = partial(plots.leaderboard, level=findings.level, algorithms=names, highlight=own)
    yield figure("leaderboard", "the rank of each algorithm", draw, findings.fit, more=cut)
    render = partial(render_leaderboard, board, highlight=own)
    long = len(board) > MOST_PAIRED
    yield ReportTable(name="leaderboard", render=render, extra=long, shows="the whole leaderboard")


def methods(findings: Findings) -> Iterator[str | references.Reference]:
    """Its sentence in the methods paragraph."""
    if _board(findings) is not None:
        yield (
            "The leaderboard ranks by the win rate against a random other algorithm. A rank's "
            "interval comes from a joint bootstrap band for the differences from all others"
        )
        yield from (references.MOGSTAD, ".")
