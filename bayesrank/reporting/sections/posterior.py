"""The posterior: weights, ranks and pairs, and what more instances would bring."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from bayesrank import plots, tables
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_frame, format_percent, set_apart
from bayesrank._core.reprs import counted
from bayesrank.data.units.cells import summary_of_runs
from bayesrank.data.units.folds import units_are_folds
from bayesrank.reporting.document import Block, Notice, ReportTable, paragraph
from bayesrank.reporting.exhibits import (
    MOST_IN_MATRIX,
    MOST_PAIRED,
    MOST_ROWS,
    absence,
    figure,
    leading,
)
from bayesrank.reporting.findings import Findings, or_refusal
from bayesrank.reporting.prose import spoken
from bayesrank.tables.paper import SUMMARY_COLUMNS

_MOST_SIDE_BY_SIDE = 4


def blocks(findings: Findings) -> Iterator[Block]:
    """The summary first, since most papers need nothing else."""
    fit, level, order = findings.fit, findings.level, findings.summary.index
    own, both = findings.control, findings.beside is not None
    # A report prints one mean rank, and the summary's is always that of the instances' means.
    as_tested = fit.unit == "instance" and summary_of_runs(fit.settings.combine_runs) == "mean"
    shown = [name for name in SUMMARY_COLUMNS if name != "mean_rank" or as_tested]

    def render(format: str, **options: Any) -> str:
        columns = None if format in {"csv", "json"} else shown
        return tables.summary(
            fit, format=format, level=level, columns=columns, highlight=own, **options
        )

    yield paragraph(
        "The model gives each algorithm a weight, and the weights add up to 1. Two meanings of "
        "“best” are kept apart. P(best), the mean weight, is the probability of ranking first on a "
        f"new {fit.unit}, which stays uncertain however much data there is. P(strongest) is the "
        "probability of having the largest weight, which more data settles.",
        once="best",
    )
    yield paragraph(_expected_rank(findings, own) if own else _duel(findings))
    extra, shows = both or len(order) > MOST_ROWS, "the answer for each algorithm"
    yield ReportTable(name="summary", render=render, extra=extra, shows=shows)
    names, cut = leading(order, MOST_ROWS)
    shows = "the posterior of each algorithm's weight, with its observed share of wins"
    draw = partial(plots.weights, level=level, algorithms=names, highlight=own)
    yield figure("weights", shows, draw, fit, more=cut)
    if len(order) > 2:
        names, cut = leading(order, MOST_IN_MATRIX)
        columns = None if len(order) <= _MOST_SIDE_BY_SIDE else 2
        matrix = partial(figure, algorithms=names, columns=columns, highlight=own, extra=True)
        shows = f"the probability of each rank on a new {fit.unit}"
        yield matrix("ranks", shows, plots.ranks, fit, more=cut)
        shows = f"the probability that the row ranks above the column on a new {fit.unit}"
        yield matrix("pairs", shows, plots.pairs, fit, more=cut)
    control = (own or findings.leader) if len(order) > MOST_PAIRED else None
    yield ReportTable(
        name="pairs",
        render=partial(tables.pairs, fit, level=level, control=control),
        fold="Every pair"
        if control is None
        else f"{set_apart(control)} against each other algorithm",
    )
    undecided = findings.winner is None and findings.observed and not findings.all_tie
    if undecided and not units_are_folds(fit.results, fit.unit):  # more folds settle nothing
        yield _outlook(findings)


def _expected_rank(findings: Findings, name: str) -> str:
    return (
        f"On a new {findings.fit.unit}, the expected rank of {set_apart(name)} is "
        f"{findings.said.loc[name, 'expected_rank']} of {len(findings.summary):,}."
    )


def _duel(findings: Findings) -> str:
    first, second = findings.summary.index[:2]
    pair = format_frame(findings.pairs.loc[[(first, second)]]).map(spoken).iloc[0]
    unit = findings.fit.unit
    record = (
        f" Observed, its win rate against {set_apart(second)} is {pair['win_rate']} "
        f"({format_percent(findings.level)} interval {pair['win_low']} to {pair['win_high']}), "
        "with a tie as half a win."
    )
    if not findings.pairs.loc[(first, second), ["wins", "ties", "losses"]].any():
        record = " The two never met, so this rests on their results against others."
    return (
        f"The probability that {set_apart(first)} ranks above {set_apart(second)} on a new {unit} "
        f"is {pair['prob_beats']} ({format_percent(findings.level)} credible interval "
        f"{pair['ci_low']} to {pair['ci_high']}).{record if findings.observed else ''}"
    )


def _outlook(findings: Findings) -> Notice:
    plan = or_refusal(findings.fit.plan)
    if isinstance(plan, InputError):
        return absence("The estimate of how much more data would settle the lead", plan)
    if plan.caution:
        return Notice('To plan for more data, fit with `ties="unknown"`.', "advice")
    goal = f"bring one algorithm's P(strongest) to {plan.probability:g}"
    chance = f"a chance of {format_percent(plan.assurance)}"
    if plan.n_more is None:
        most = counted(plan.curve.index[-1], f"more {plan.unit}")
        return Notice(f"Even {most} would not {goal} with {chance}.", "advice")
    if plan.n_more == 0:
        return Notice("More draws are needed, not more data: raise `draws=`.", "advice")
    more = counted(plan.n_more, f"more {plan.unit}")
    return Notice(f"About {more} would {goal}, with {chance} or more.", "advice")
