"""The headline, and the answer in plain sentences."""

from collections.abc import Iterator

from bayesrank._core.formatting import joined, set_apart
from bayesrank._core.reprs import counted
from bayesrank.anytime.best_curves import SURE
from bayesrank.data.reading import holds_battles
from bayesrank.models.terms import StrataTerm
from bayesrank.reporting.document import Block, Notice, paragraph
from bayesrank.reporting.findings import DataFindings, Findings
from bayesrank.reporting.sections import (
    cautions,
    classical,
    control,
    effort,
    folds,
    leaderboard,
    margins,
    models,
    strata,
)

_MOST_CONTENDERS = 4


def headline(study: DataFindings, findings: Findings | None) -> str:
    """One line, which names a winner only where there is one."""
    if findings is None:
        return f"Only {set_apart(study.results.algorithms[0])} was run, so there is nothing to rank"
    if findings.all_tie:
        return f"No winner: the algorithms tie on every {findings.fit.unit}"
    if corrected := folds.headline(findings):
        return corrected
    if not findings.fit.diagnostics.converged:
        return "No reliable answer: the sampler did not converge"
    part = f" for {study.part}" * bool(study.part)
    scope = part or " overall" * findings.model.varies
    if leading := leaderboard.claim(findings, scope):
        claim = leading
    elif findings.control is not None:
        claim = control.claim(findings, findings.control, scope)
    elif findings.winner is not None:
        claim = f"{set_apart(findings.winner)} is the strongest algorithm{scope}"
    else:
        claim = f"No clear winner{part}"
    if not leading and (reservation := cautions.reservation(findings)):
        claim += f", {'but' if findings.winner else 'and'} {reservation}"
    if study.results.reading.doubts:
        claim += ", if the table was read rightly"
    return claim


def blocks(study: DataFindings, findings: Findings | None) -> Iterator[Block]:
    """The answer, with each caution after what it concerns. All rests on the reading."""
    yield from (Notice(doubt, "caution") for doubt in study.results.reading.doubts)
    if findings is None:
        yield paragraph(
            "A ranking needs at least two algorithms on the same instances, so this report "
            "describes the scores alone."
        )
        yield from cautions.on_the_study(study, findings)
        return
    own, wins = findings.control, [_most_wins(findings), _win_share(study, findings)]
    if own is None or findings.all_tie:
        opening = [_strength(findings), _first_place(findings), *wins]
    else:
        opening = [control.standing(findings, own), *wins, _strength(findings)]
    yield from folds.lead(findings)
    yield from leaderboard.lead(findings)
    broken = "The probabilities are as if a finer measure broke the ties." * findings.ties_broken
    yield paragraph(*opening, broken, _meaning(findings), study.budget)
    yield from cautions.on_the_fit(findings)
    yield from models.beside(findings)
    others = [margins.verdict(findings) if findings.rope is not None else ""]
    if own is not None:
        yield from control.blocks(study, findings, own)
    else:
        others = [
            classical.verdict(findings),
            *others,
            strata.verdict(findings),
            effort.verdict(study),
        ]
    if any(others):
        yield paragraph(*others)
    yield from cautions.on_the_study(study, findings)


def _all_contend(findings: Findings) -> bool:
    return len(findings.contenders) == len(findings.fit.algorithms) > 2


def _strength(findings: Findings) -> str:
    fit, strongest, own = findings.fit, findings.said["prob_strongest"], findings.control
    if findings.all_tie:
        return "No algorithm is ever ahead of another, so the data favour none."
    if not fit.diagnostics.converged:
        return "The draws may not represent the posterior, so these numbers are provisional."
    meaning = f"that is, the one most likely to rank first on a new {fit.unit}"
    if findings.winner is not None:
        mine = f"; for {set_apart(own)} it is {strongest[own]}" if own else ""
        return (
            f"The posterior probability that {set_apart(findings.winner)} is the strongest of the "
            f"{counted(len(fit.algorithms), 'algorithm')} ({meaning}) is "
            f"{strongest[findings.winner]}{mine * (own != findings.winner)}."
        )
    opening = f"No algorithm is the strongest ({meaning}) with a probability of {SURE:g} or more."
    # Rounding must not lift a probability to the threshold that it missed.
    lifted = strongest.isin([f"{SURE:.{n}f}" for n in (2, 3, 4)])
    shown, named = strongest.mask(lifted, f"just under {SURE:g}"), findings.contenders
    mine = f"; {set_apart(own)} has {shown[own]}" if own else ""
    if _all_contend(findings):
        return f"{opening} None can be ruled out{mine}."
    listed = joined((f"{set_apart(name)} ({shown[name]})" for name in named), _MOST_CONTENDERS)
    mine *= own not in named[:_MOST_CONTENDERS]
    return f"{opening} The contenders, with their probabilities, are {listed}{mine}."


def _first_place(findings: Findings) -> str:
    if findings.all_tie:
        return ""
    (first, second), said = findings.summary.index[:2], findings.said["prob_best"]
    if _all_contend(findings):
        return f"Their probabilities of ranking first range from {said.iloc[-1]} to {said[first]}."
    wins = (
        f" In the data, {findings.wins_of(first)}." if findings.summary["n_compared"][first] else ""
    )
    return (
        f"The probability of ranking first is {findings.best_of(first)} for {set_apart(first)} and "
        f"{said[second]} for {set_apart(second)}.{wins}"
    )


def _most_wins(findings: Findings) -> str:
    name, told = findings.most_wins, findings.control or findings.leader
    shares = findings.summary["win_share"]
    if _all_contend(findings) or not shares[name] > shares.fillna(0)[told] + 1e-9:
        return ""
    share, contests = findings.said.loc[name, "win_share"], findings.contests(name)
    units = f" over {contests}" * (contests != findings.contests(told))
    return f"The largest win share is that of {set_apart(name)}, {share}{units}."


def _win_share(study: DataFindings, findings: Findings) -> str:
    """Why a win share is not a whole number of instances."""
    if (
        findings.all_tie
        or not findings.observed
        or (_all_contend(findings) and not findings.control)
    ):
        return ""
    by_run = study.counts.max_runs > 1 and findings.fit.settings.combine_runs not in (
        "mean",
        "median",
    )
    how = ["counted run by run"] * by_run + ["shared in a tie"] * (findings.fit.tie_share > 0)
    return f"First places are {joined(how)}." if how else ""


def _meaning(findings: Findings) -> str:
    """Where the probabilities and the observed shares are not about the same contest."""
    if not findings.observed or findings.all_tie:
        return ""
    if holds_battles(findings.fit.results.reading):
        return (
            "The probabilities are for a contest of all at once, and the shares for those of two."
        )
    if findings.summary["n"].nunique() > 1:
        return "The probabilities assume that all algorithms run, but some did not."
    if findings.strata is not None and not findings.model.need(StrataTerm).by_size:
        return "The probabilities count each stratum by its share, and the win shares by its size."
    return ""
