"""One algorithm against the rest: its chance of being best, whom it beats, where and when."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bayesrank import anytime
from bayesrank._core.arrays import group_sizes, group_starts
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import (
    counted,
    for_the_scores,
    format_number,
    format_percent,
    format_probability,
    joined,
    mark,
    plural,
    set_apart,
)
from bayesrank.anytime.best_curves import SURE, span_text
from bayesrank.data.traces.best_so_far import effort_text
from bayesrank.reporting.document import Block, ReportTable, paragraph
from bayesrank.reporting.exhibits import MOST_PAIRED, frame_table
from bayesrank.reporting.findings import DataFindings, Findings, leaders_of
from bayesrank.reporting.prose import spoken
from bayesrank.reporting.sections import classical, strata

_MOST_NAMED = 9


def claim(findings: Findings, control: str, scope: str) -> str:
    """The headline. `scope` follows what is said of the strongest."""
    name, leader = set_apart(control), set_apart(findings.leader)
    if findings.winner == control:
        return f"{name} is the strongest algorithm{scope}"
    if findings.winner is not None:
        return f"{name} is not the strongest algorithm{scope}: {set_apart(findings.winner)} is"
    if findings.leader == control:
        return f"{name} leads{scope}, without being clearly the strongest"
    if _ruled_out(findings, control):
        return f"{name} is not the strongest algorithm{scope}: {leader} leads, though not clearly"
    return f"{name} does not lead{scope}: {leader} does, though not clearly"


def _ruled_out(findings: Findings, control: str) -> bool:
    """Among many equals each is unlikely, so it must also be outside the set of contenders."""
    unlikely = findings.summary.loc[control, "prob_strongest"] <= 1 - SURE
    return bool(unlikely) and control not in findings.contenders


def standing(findings: Findings, control: str) -> str:
    """Its probability of being best, against that of its strongest rival."""
    summary, said = findings.summary, findings.said
    n_ahead = summary.index.get_loc(control)
    rival = summary.index[0 if n_ahead else 1]
    other = set_apart(rival)
    place = f"The next is {other}, with"
    if n_ahead:
        place = f"That puts it in place {n_ahead + 1:,} of {len(summary):,}; {other} leads with"
    wins = f" In the data, {findings.wins_of(control)}." if summary["n_compared"][control] else ""
    return (
        f"On a new {findings.fit.unit}, the probability that {set_apart(control)} ranks first is "
        f"{findings.best_of(control)}. {place} {said.loc[rival, 'prob_best']}.{wins}"
    )


def blocks(study: DataFindings, findings: Findings, control: str) -> Iterator[Block]:
    """Head to head, and then where and when."""
    pairs = findings.pairs.loc[control]
    if findings.observed:
        table = _table(study, findings, control, pairs)
        pointer = () if table.fold else (table, "gives each pair.")
        yield paragraph(
            _head_to_head(findings, control, pairs), classical.verdict(findings), *pointer
        )
        yield table
    where = [_on_instances(study, control), _in_strata(findings, control)]
    where += [_along(findings, control, descriptor) for descriptor in findings.leader_changes]
    if any(sentences := [*where, strata.false_trends(findings), _from_budget(study, control)]):
        yield paragraph(*sentences)


def _head_to_head(findings: Findings, control: str, pairs: pd.DataFrame) -> str:
    beaten, ahead = pairs.index[pairs["win_low"] > 0.5], pairs.index[pairs["win_high"] < 0.5]
    unmet = pairs.index[pairs["win_rate"].isna()]
    close = pairs.index.difference([*beaten, *ahead, *unmet], sort=False)

    def named(names: pd.Index) -> str:
        if len(names) == len(pairs) > 2:
            return f"all {len(names):,} others"
        return joined(names, _MOST_NAMED) or "none"

    opening = (
        f"Judged by the {format_percent(findings.level)} interval of each observed win rate, with "
        f"no correction for the number of pairs, {set_apart(control)}"
    )
    sentences = [f"{opening} beats {named(beaten)}, and loses to {named(ahead)}."]
    if beaten.empty and ahead.empty:
        sentences = [f"{opening} neither beats nor loses to any rival."]
    elif len(close):
        sentences.append(f"Against {named(close)}, the interval includes one half.")
    if len(unmet):
        sentences.append(f"It never met {named(unmet)}.")
    return " ".join(sentences)


def _table(
    study: DataFindings, findings: Findings, control: str, pairs: pd.DataFrame
) -> ReportTable:
    intervals = [["prob_beats", "ci_low", "ci_high"], ["win_rate", "win_low", "win_high"]]
    record, unit, name = ["wins", "ties", "losses"], findings.fit.unit, set_apart(control)
    frame = pairs[[*intervals[0], *intervals[1], *record]].copy()
    if fractional := bool((frame[record] % 1 > 0).any(axis=None)):
        mark(frame, estimates=record, mcse=0.1)
    why = ", each of which is split among the outcomes of its runs, so counts can be fractions"
    caption = (
        f"{name} against each other algorithm. {for_the_scores(study.results.direction)} "
        f"P(beats) is the model's probability that {name} ranks above the opponent on a new "
        f"{unit}. The win rate is observed, with a tie as half. Brackets hold "
        f"{format_percent(findings.level)} credible intervals. "
        f"Wins, ties and losses count {plural(unit)}{why * fractional}."
    )
    if not isinstance(findings.comparison, InputError):
        tests = classical.against(findings.comparison.posthoc, control)
        frame[["corrected_pvalue", "verdict"]] = tests[["corrected_pvalue", "verdict"]]
        mark(frame, pvalues=["corrected_pvalue"])
        method = classical.tests_in_words(findings.comparison.posthoc)
        caption += f" The last two columns judge {name} by {method}."
    fold = f"{name} against each other algorithm" * (len(frame) > MOST_PAIRED)
    headings = {"verdict": "By the test"}
    return frame_table("control", frame, caption, headings=headings, intervals=intervals, fold=fold)


def _on_instances(study: DataFindings, control: str) -> str:
    if (matrix := study.means) is None:
        return ""
    own = matrix.best[:, matrix.scores.columns.get_loc(control)]
    alone = matrix.scores.index[own & (matrix.best.sum(axis=1) == 1)]
    score = "mean" if study.counts.max_runs > 1 else "score"
    name, instances = set_apart(control), f"of the {counted(len(own), 'instance')}"
    named = f" ({joined(alone)})" * (0 < len(alone) <= 6)
    n_shared = own.sum() - len(alone)
    shared = f", and shares it on {n_shared:,} more" * bool(n_shared)
    if not len(alone):
        found = (
            f"shares the best {score} on {n_shared:,}"
            if n_shared
            else f"has the best {score} on none"
        )
        return f"{name} {found} {instances}{', and has it alone on none' * bool(n_shared)}."
    return f"{name} alone has the best {score} on {len(alone):,} {instances}{named}{shared}."


def _in_strata(findings: Findings, control: str) -> str:
    if findings.strata is None:
        return ""
    leaders = leaders_of(findings.strata).reset_index("algorithm")
    own, sure = leaders["algorithm"] == control, leaders["prob_strongest"] >= SURE
    likely = leaders["prob_strongest"] > 0.5
    won, ahead = leaders.index[own & sure], leaders.index[own & ~sure & likely]
    count = "each" if len(won) == len(leaders) else f"{len(won):,}" if len(won) else "none"
    some = 0 < len(won) < len(leaders)
    named = f", at {findings.places(won)}" if some else f" of {joined(findings.fit.settings.by)}"
    lost = leaders.loc[~own & sure, "algorithm"].value_counts()
    rivals = joined((f"{set_apart(name)} in {number:,}" for name, number in lost.items()), 3)
    sentences = [
        f"With a probability of at least {SURE:g}, {set_apart(control)} is the strongest in "
        f"{count} of the {len(leaders):,} strata{named}{f', and {rivals}' * bool(rivals)}."
    ]
    if len(ahead):
        sentences.append(f"It is more likely than not the strongest at {findings.places(ahead)}.")
    return " ".join(sentences)


def _along(findings: Findings, control: str, descriptor: str) -> str:
    curve = findings.curves[descriptor]
    sure, values = (
        curve["prob_strongest"].sel(algorithm=control).values >= SURE,
        curve["value"].values,
    )
    starts = group_starts(sure)
    spans = [
        f"from about {format_number(values[start], 2)} to {format_number(values[start + n - 1], 2)}"
        for start, n in zip(starts, group_sizes(starts, len(sure)), strict=True)
        if sure[start]
    ]
    along = f"{descriptor}{findings.held(descriptor)}"
    surely = f"with a probability of at least {SURE:g}"
    if not spans:
        return f"Nowhere along {along} is {set_apart(control)} the strongest {surely}."
    where = "over the whole range seen" if sure.all() else joined(spans)
    return f"Along {along}, {set_apart(control)} is the strongest {where}, {surely}."


def _from_budget(study: DataFindings, control: str) -> str:
    if not isinstance(curves := study.effort, anytime.Analysis) or curves.best is None:
        return ""
    stretches, unit, name = curves.best.leaders(), curves.unit, set_apart(control)
    own = stretches[stretches["leader"] == control]
    sure = f"with a probability of at least {SURE:g}"
    if own.empty:
        chance = curves.best.data["prob_best"].sel(algorithm=control).to_series().dropna()
        if chance.empty:
            return ""
        most = spoken(format_probability(chance.max(), float(curves.best.data["mcse"].max())))
        return (
            f"At no budget is {name} the strongest {sure}. Its probability of ranking first is "
            f"highest at {effort_text(chance.idxmax())} {unit}, where it is {most}."
        )
    spans = [
        f"{'at' if first == last else 'from'} {span_text(first, last)} {unit}"
        for first, last in np.array(own[["first_effort", "last_effort"]])
    ]
    if own.index[-1] == stretches.index[-1]:
        first, last = own[["first_effort", "last_effort"]].iloc[-1]
        start = f"{effort_text(first)} {unit}"
        spans[-1] = f"from {start} on" if first < last else f"at the full budget of {start}"
        return f"{name} is the strongest, {sure}, {joined(spans)}."
    return f"{name} is the strongest, {sure}, {joined(spans)}, and not at larger budgets."
