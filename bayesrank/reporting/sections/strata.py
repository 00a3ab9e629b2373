"""How the answer depends on the kind of instance: by stratum, and along covariates."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from bayesrank import plots
from bayesrank._core.formatting import format_frame, format_percent, joined
from bayesrank._core.reprs import counted
from bayesrank.anytime.best_curves import SURE
from bayesrank.reporting.document import Block, Notice, paragraph
from bayesrank.reporting.exhibits import MOST_IN_MATRIX, figure, frame_table, leading
from bayesrank.reporting.findings import DataFindings, Findings
from bayesrank.reporting.prose import spoken

_COLUMNS = ["prob_best", "ci_low", "ci_high", "prob_strongest", "win_share", "n"]
_MOST_PANELS = 12


def verdict(findings: Findings) -> str:
    """Who is surely the strongest in how many strata, and where the lead surely changes."""
    changes = [
        f"As {descriptor} grows, the lead passes from {row.before} to {row.after}."
        for descriptor, changes in findings.leader_changes.items()
        for row in changes[changes["prob_change"] >= SURE].itertuples()
    ]
    return " ".join([_leaders_in_words(findings), *changes]).strip()


def _leaders_in_words(findings: Findings) -> str:
    if findings.strata is None or findings.all_tie:
        return ""
    leaders = _leaders(findings.strata)
    sure = leaders[leaders["prob_strongest"] >= SURE]
    strata = f"{len(leaders):,} strata of {joined(findings.fit.settings.by)}"
    threshold = f"with a probability of at least {SURE:g}"
    if sure.empty:
        return f"In none of the {strata} is an algorithm the strongest {threshold}."
    tally = sure.index.get_level_values("algorithm").value_counts()
    if tally.iloc[0] == len(leaders):
        return f"{tally.index[0]} is the strongest in each of the {strata}, {threshold}."
    shares = joined((f"{name} in {number:,}" for name, number in tally.items()), 4)
    n_open = len(leaders) - len(sure)
    rest = f"; {n_open:,} {'is' if n_open == 1 else 'are'} undecided" if n_open else ""
    return f"Of the {strata}, the strongest ({threshold}) is {shares}{rest}."


def blocks(study: DataFindings, findings: Findings) -> Iterator[Block]:
    """Nothing, unless the fit has strata or covariates."""
    if findings.strata is not None:
        yield from _by_stratum(study, findings, findings.strata)
    for place, descriptor in enumerate(findings.leader_changes, 1):
        yield from _along(findings, descriptor, f"covariate-{place}")


def _leaders(table: pd.DataFrame) -> pd.DataFrame:
    """Each stratum's row with the largest `prob_strongest`."""
    return table.loc[table["prob_strongest"].groupby("stratum", sort=False).idxmax()]


def _by_stratum(study: DataFindings, findings: Findings, table: pd.DataFrame) -> Iterator[Block]:
    fit, level, leaders = findings.fit, findings.level, _leaders(table)
    by = joined(fit.settings.by)
    about = (
        f"Probabilities are on a new {fit.unit} of the stratum; {study.results.direction}. The "
        "win share is observed."
    )
    overview = frame_table(
        "strata",
        leaders[_COLUMNS],
        f"The algorithm most likely to be the strongest in each stratum of {by}. {about}",
        level=level,
    )
    yield paragraph(
        _leaders_in_words(findings), _exceptions(findings, leaders), overview, "lists them all."
    )
    yield overview
    if len(leaders) > _MOST_PANELS:
        yield figure("strata", f"Who leads where, by {by}.", plots.strata_map, fit, columns=None)
    else:
        yield from _panels(study, findings, leaders)
    caption = f"Every algorithm in each stratum of {by}. {about}"
    fold = "Every algorithm in every stratum"
    yield frame_table("strata-all", table[_COLUMNS], caption, level=level, fold=fold)


def _panels(study: DataFindings, findings: Findings, leaders: pd.DataFrame) -> Iterator[Block]:
    fit, level, by = findings.fit, findings.level, joined(findings.fit.settings.by)
    # An algorithm that leads somewhere belongs in the figure, however poor it is overall.
    order = dict.fromkeys([*leaders.index.get_level_values("algorithm"), *findings.summary.index])
    names, cut = leading(order, MOST_IN_MATRIX)
    caption = f"The posterior weights in each stratum of {by}.{cut}"
    yield figure("strata", caption, plots.strata, fit, level=level, algorithms=names)
    if study.results.higher_is_better is not None:
        yield figure(
            "strata-scores",
            f"Boxplots of the scores in each stratum of {by}, each on its own scale.{cut}",
            plots.scores,
            study.results,
            by=list(fit.settings.by),
            algorithms=names,
            **study.treatment,
        )


def _exceptions(findings: Findings, leaders: pd.DataFrame) -> str:
    lost_to = defaultdict(list)
    for stratum, name in leaders[leaders["prob_strongest"] >= SURE].index:
        if name != findings.leader:
            lost_to[name].append(f"({stratum})" if "," in stratum else stratum)
    upsets = [f"{name} at {joined(strata, 4)}" for name, strata in lost_to.items()]
    if not upsets:
        return ""
    return f"{findings.leader}, which leads overall, gives way to {joined(upsets, 4)}."


def _along(findings: Findings, descriptor: str, name: str) -> Iterator[Block]:
    fit, level = findings.fit, findings.level
    changes = findings.leader_changes[descriptor]
    seen = changes[~changes["extrapolated"].astype(bool)]
    sentences = [
        f"The lead passes from {row.before} to {row.after} at about {descriptor} = {row.median} "
        f"({format_percent(level)} credible interval {row.ci_low} to {row.ci_high}); the "
        f"probability that it does so within the range seen is {spoken(row.prob_change)}."
        for row in format_frame(seen).itertuples()
    ]
    steady = f"The estimated leader does not change within the range of {descriptor} that was seen."
    yield paragraph(*sentences or [steady])
    if n_beyond := len(changes) - len(seen):
        yield Notice(
            f"Extrapolating the trends gives {counted(n_beyond, 'change')} of leader beyond the "
            "range seen, which only more instances there could confirm."
        )
    caption = f"The probability of ranking first along {descriptor}."
    yield figure(name, caption, plots.covariate, fit, descriptor, level=level)
