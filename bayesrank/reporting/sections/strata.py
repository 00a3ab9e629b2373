"""How the answer depends on the kind of instance: by stratum, and along covariates."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import pandas as pd

from bayesrank import plots
from bayesrank._core.formatting import (
    for_the_scores,
    format_frame,
    format_number,
    format_percent,
    joined,
    marked_like,
    plural,
    set_apart,
)
from bayesrank._core.reprs import counted
from bayesrank.anytime.best_curves import SURE
from bayesrank.data.descriptors.strata import stratify
from bayesrank.reporting.document import Block, Notice, ReportTable, paragraph
from bayesrank.reporting.exhibits import MOST_IN_MATRIX, figure, frame_table, leading
from bayesrank.reporting.findings import DataFindings, Findings, leaders_of
from bayesrank.reporting.prose import places, spoken

_COLUMNS = ["prob_best", "ci_low", "ci_high", "prob_strongest", "win_share", "n"]
_MOST_PANELS = 12


def verdict(findings: Findings) -> str:
    """Who is surely the strongest in how many strata, and where the lead surely changes."""
    changes = [
        f"As {descriptor} grows{findings.held(descriptor)}, the lead passes from "
        f"{set_apart(row.before)} to {set_apart(row.after)}."
        for descriptor, changes in findings.leader_changes.items()
        for row in changes[changes["prob_change"] >= SURE].itertuples()
    ]
    return " ".join(filter(None, [_leaders_in_words(findings), *changes, false_trends(findings)]))


def false_trends(findings: Findings) -> str:
    """Why nothing is said of who leads along the covariates, if the check forbids it."""
    if findings.trends_hold or not findings.covariates:
        return ""
    return (
        f"The trends fitted along {joined(findings.covariates)} miss the observed wins, so they do "
        "not tell who leads where."
    )


def _leaders_in_words(findings: Findings) -> str:
    if findings.strata is None or findings.all_tie:
        return ""
    leaders = leaders_of(findings.strata)
    sure = leaders[leaders["prob_strongest"] >= SURE]
    strata = f"{len(leaders):,} strata of {joined(findings.fit.settings.by)}"
    threshold = f"with a probability of at least {SURE:g}"
    if sure.empty:
        return f"In none of the {strata} is an algorithm the strongest {threshold}."
    tally = sure.index.get_level_values("algorithm").value_counts()
    if tally.iloc[0] == len(leaders):
        return f"{set_apart(tally.index[0])} is the strongest in each of the {strata}, {threshold}."
    shares = joined((f"{set_apart(name)} in {number:,}" for name, number in tally.items()), 4)
    n_open = len(leaders) - len(sure)
    rest = f"; {n_open:,} {'is' if n_open == 1 else 'are'} undecided" if n_open else ""
    return f"Of the {strata}, the strongest ({threshold}) is {shares}{rest}."


def blocks(study: DataFindings, findings: Findings) -> Iterator[Block]:
    """Nothing, unless the fit has strata or covariates."""
    if findings.strata is not None:
        yield from _by_stratum(study, findings, findings.strata)
    if missed := false_trends(findings):
        yield paragraph(missed)
    for place, descriptor in enumerate(findings.covariates, 1):
        yield from () if missed else _along(findings, descriptor)
        fault = " The model misses the observed wins." * bool(missed)
        yield figure(
            f"covariate-{place}",
            f"the probability of ranking first along {descriptor}",
            plots.covariate,
            findings.fit,
            descriptor,
            more=fault,
            level=findings.level,
            highlight=findings.control,
            extra=bool(missed) and place > 1,
        )


def _by_stratum(study: DataFindings, findings: Findings, table: pd.DataFrame) -> Iterator[Block]:
    fit, leaders = findings.fit, leaders_of(table)
    by, many = joined(fit.settings.by), len(leaders) > _MOST_PANELS
    n_open = int((leaders["prob_strongest"] < SURE).sum())
    told = f"In {n_open:,}, no algorithm is the strongest with a probability of {SURE:g} or more."
    yield paragraph(
        f"The model has weights for each of the {len(leaders):,} strata of {by}.",
        told * bool(n_open),
        _exceptions(findings, leaders),
    )
    what = f"in each stratum of {by}"
    yield _overview("strata", findings, table, findings.stratum_values, what, extra=many)
    if many:
        yield figure(
            "strata", f"the leader {what}", plots.strata_map, fit, highlight=findings.control
        )
    else:
        yield from _panels(study, findings, leaders)
    yield _in_full("strata-all", findings, table, what)
    for place, (descriptor, margin) in enumerate(findings.by_descriptor.items(), 1):
        others = joined(name for name in fit.settings.by if name != descriptor)
        what = f"at each value of {descriptor}, over all its strata of {others}"
        values = stratify(fit.results, descriptor).values
        if short := len(values) <= _MOST_PANELS:
            yield paragraph(_margin_in_words(values, others, leaders_of(margin)))
        fold = "" if short else f"By {descriptor} alone"
        yield _overview(f"strata-by-{place}", findings, margin, values, what, fold=fold)
        yield _in_full(f"strata-by-{place}-all", findings, margin, what)


def _overview(
    name: str,
    findings: Findings,
    table: pd.DataFrame,
    values: pd.DataFrame,
    what: str,
    *,
    fold: str = "",
    extra: bool = False,
) -> ReportTable:
    """Each stratum's leader, and beside it the control."""
    frame, own = leaders_of(table)[_COLUMNS].copy(), findings.control
    intervals, headings, spans = [_COLUMNS[:3]], {"algorithm": "Front-runner"}, {}
    if own is not None:
        names = {f"control_{column}": column for column in _COLUMNS[:3]}
        frame[list(names)] = table.xs(own, level="algorithm")[_COLUMNS[:3]].to_numpy()
        marked_like(frame, table, names)
        intervals.append(list(names))
        headings["control_prob_best"] = "P(best)"
        spans = dict.fromkeys(["algorithm", _COLUMNS[0], *_COLUMNS[3:5]], "Front-runner")
        headings["algorithm"], spans["control_prob_best"] = "Algorithm", own
    caption = (
        f"The algorithm most likely to be the strongest {what}. {_about(findings)} Brackets "
        f"hold {format_percent(findings.level)} credible intervals."
    )
    # Among equals, the front-runner is picked by little more than Monte Carlo error.
    unsure = (frame["prob_strongest"] < SURE).to_numpy()
    if unsure.any():
        caption += f" A name is in parentheses where its P(strongest) is below {SURE:g}."
    return frame_table(
        name,
        frame,
        caption,
        headings=headings,
        intervals=intervals,
        spans=spans,
        strata=values,
        unsure=unsure,
        highlight=own,
        fold=fold,
        extra=extra,
        shows="the front-runners and their probabilities",
    )


def _in_full(name: str, findings: Findings, table: pd.DataFrame, what: str) -> ReportTable:
    fold = f"Every algorithm {what}"
    caption = f"{fold}. {_about(findings)}"
    return frame_table(
        name, table[_COLUMNS], caption, level=findings.level, highlight=findings.control, fold=fold
    )


def _about(findings: Findings) -> str:
    unit = findings.fit.unit
    return (
        f"Probabilities are on a new {unit} there, and the win share is observed over n "
        f"{plural(unit)}. {for_the_scores(findings.fit.results.direction)}"
    )


def _margin_in_words(values: pd.DataFrame, others: str, leaders: pd.DataFrame) -> str:
    of_leader, undecided = defaultdict(list), []
    for (label, name), chance in leaders["prob_strongest"].items():
        if chance >= SURE:
            of_leader[name].append(label)
        else:
            undecided.append(label)
    clauses = [
        f"{set_apart(name)} is the strongest at {places(values.loc[own])}"
        for name, own in of_leader.items()
    ]
    clauses += [f"the lead is undecided at {places(values.loc[undecided])}"] * bool(undecided)
    return f"By {values.columns[0]} alone, over all values of {others}, {'; '.join(clauses)}."


def _panels(study: DataFindings, findings: Findings, leaders: pd.DataFrame) -> Iterator[Block]:
    fit, level, by = findings.fit, findings.level, joined(findings.fit.settings.by)
    # An algorithm that leads somewhere belongs in the figure, however poor it is overall.
    order = dict.fromkeys([*leaders.index.get_level_values("algorithm"), *findings.summary.index])
    names, cut = leading(order, MOST_IN_MATRIX)
    panels = partial(figure, more=cut, algorithms=names, highlight=findings.control, columns=2)
    shows = f"the posterior weights in each stratum of {by}"
    yield panels("strata", shows, plots.strata, fit, level=level)
    if study.results.higher_is_better is not None:
        shows = f"boxplots of the scores in each stratum of {by}, each on its own scale"
        options = {"by": list(fit.settings.by), "extra": True, **study.drawn}
        yield panels("strata-scores", shows, plots.scores, study.results, **options)


def _exceptions(findings: Findings, leaders: pd.DataFrame) -> str:
    lost_to = defaultdict(list)
    for stratum, name in leaders[leaders["prob_strongest"] >= SURE].index:
        if name != findings.leader:
            lost_to[name].append(stratum)
    upsets = [f"{set_apart(name)} at {findings.places(strata)}" for name, strata in lost_to.items()]
    if not upsets:
        return ""
    rivals = ", and to ".join(upsets[:4]) + ", among others" * (len(upsets) > 4)
    return f"{set_apart(findings.leader)}, which leads overall, gives way to {rivals}."


def _along(findings: Findings, descriptor: str) -> Iterator[Block]:
    level, changes = findings.level, findings.leader_changes[descriptor]
    along = f"{descriptor}{findings.held(descriptor)}"
    seen = changes[~changes["extrapolated"].astype(bool)]
    said, ends = format_frame(seen), ["median", "ci_low", "ci_high"]
    said[ends] = seen[ends].map(format_number, digits=3)
    sentences = [
        f"Along {along}, the lead {'passes' if sure else 'may pass'} from {set_apart(row.before)} "
        f"to {set_apart(row.after)} at about {descriptor} = {row.median} "
        f"({format_percent(level)} credible interval {row.ci_low} to {row.ci_high}); the "
        f"probability that it does so within the range seen is {spoken(row.prob_change)}."
        for row, sure in zip(said.itertuples(), seen["prob_change"] >= SURE, strict=True)
    ]
    steady = f"Along {along}, the estimated leader does not change within the range seen."
    yield paragraph(*sentences or [steady])
    if n_beyond := len(changes) - len(seen):
        yield Notice(
            f"Extrapolating the trends gives {counted(n_beyond, 'change')} of leader beyond the "
            "range seen, which only more instances there could confirm.",
            "advice",
        )
