"""The headline, the answer in plain sentences, and whatever casts doubt on it."""

from collections.abc import Iterator, Sequence

from bayesrank._core.errors import DataWarning, InputError, ModelWarning
from bayesrank._core.formatting import format_count, joined, plural
from bayesrank._core.notes import advised, note_of, of_kind, together, without_kind
from bayesrank._core.reprs import counted
from bayesrank.anytime.best_curves import SURE
from bayesrank.data.reading import holds_battles
from bayesrank.data.traces.steps import effort_kind
from bayesrank.data.units.folds import OVERLAP
from bayesrank.data.units.resemblance import likely_families
from bayesrank.models.terms import CovariatesTerm
from bayesrank.posterior.checks import kinds
from bayesrank.posterior.fit import Fit, state_of
from bayesrank.reporting.document import Block, Notice, paragraph
from bayesrank.reporting.findings import DataFindings, Findings
from bayesrank.reporting.sections import classical, effort, folds, margins, models, strata

FEWEST_OBSERVATIONS = 20


def headline(study: DataFindings, findings: Findings | None) -> str:
    """One line, which names a winner only where there is one."""
    if findings is None:
        return f"Only {study.results.algorithms[0]} was run, so there is nothing to rank"
    if findings.all_tie:
        return f"No winner: the algorithms tie on every {findings.fit.unit}"
    if corrected := folds.headline(findings):
        return corrected
    if not findings.fit.diagnostics.converged:
        return "No reliable answer: the sampler did not converge"
    claim = "No clear winner"
    if findings.winner is not None:
        scope = " overall" if findings.model.varies and not state_of(findings.fit).focus else ""
        claim = f"{findings.winner} is the strongest algorithm{scope}"
    if state_of(findings.fit).focus:
        claim += f" for {state_of(findings.fit).focus.label}"
    if reservation := _reservation(findings):
        claim += f", {'but' if findings.winner else 'and'} {reservation}"
    if study.results.reading.doubts:
        claim += ", if the table was read rightly"
    return claim


def blocks(study: DataFindings, findings: Findings | None) -> Iterator[Block]:
    """The answer, then the cautions. Those on the reading come first, as all rests on it."""
    yield from (Notice(doubt, "caution") for doubt in study.results.reading.doubts)
    if findings is None:
        yield paragraph(
            "A ranking needs at least two algorithms on the same instances, so this report "
            "describes the scores alone."
        )
    else:
        yield from folds.lead(findings)
        yield paragraph(_strength(findings), _first_place(findings), _most_wins(findings))
        yield from _doubts(findings)
        yield from models.beside(findings)
        others = [
            classical.verdict(findings),
            margins.verdict(findings) if findings.rope is not None else "",
            strata.verdict(findings),
            study.budget,
            effort.verdict(study),
        ]
        if any(others):
            yield paragraph(*others)
        yield from _unnamed_families(findings.fit)
        yield from effort.doubts(study)
    yield from _few_observations(study, findings)
    traces = study.results.traces
    if traces is not None and all(effort_kind(unit) == "relative" for unit in traces.units):
        yield Notice(
            f"Effort is given in {joined(traces.units)} alone, which depends on the machine and "
            "the implementation. A count of evaluations or iterations would carry over to others."
        )


def _reservation(findings: Findings) -> str:
    """What the headline must not keep quiet about."""
    if any(warning.kind == OVERLAP for warning in findings.fit.warnings):
        return "overlapping folds count as independent"
    disagrees, most = models.disagreement(findings) is not None, findings.most_wins
    if disagrees and findings.winner not in (None, most) and findings.wins_estimate_best:
        return f"{most} wins more often"
    if _misfits(findings) or any(isinstance(w, ModelWarning) for w in findings.fit.warnings):
        return "the model fails a check"
    return "the observed wins disagree with the model" * disagrees


def _misfits(findings: Findings) -> Sequence[str]:
    """Those that bear on the answer. With two stages, the lower places do not decide it."""
    if isinstance(findings.check, InputError):
        return ()
    found = findings.check.findings
    return of_kind(found, kinds.WINS) if findings.two_stage else found


def _all_contend(findings: Findings) -> bool:
    return len(findings.contenders) == len(findings.fit.algorithms) > 2


def _strength(findings: Findings) -> str:
    fit, strongest = findings.fit, findings.said["prob_strongest"]
    if findings.all_tie:
        return "No algorithm is ever ahead of another, so the data favour none."
    if findings.winner is not None:
        return (
            f"The posterior probability that {findings.winner} is the strongest of the "
            f"{counted(len(fit.algorithms), 'algorithm')} is {strongest[findings.winner]}."
        )
    if not fit.diagnostics.converged:
        return "The draws may not represent the posterior, so the numbers below are provisional."
    opening = f"No algorithm is the strongest with a probability of {SURE:g} or more."
    if _all_contend(findings):
        return f"{opening} None can be ruled out."
    # Rounding must not lift a probability to the threshold that it missed.
    shown = strongest.mask(
        strongest.isin([f"{SURE:.{n}f}" for n in (2, 3, 4)]), f"just under {SURE:g}"
    )
    named = joined((f"{name} ({shown[name]})" for name in findings.contenders), 4)
    return f"{opening} The contenders, with their probabilities, are {named}."


def _first_place(findings: Findings) -> str:
    if findings.all_tie:
        return ""
    (first, ahead), (second, behind) = findings.said.head(2).iterrows()
    unit = findings.fit.unit
    if _all_contend(findings):
        lowest = findings.said["prob_best"].iloc[-1]
        return (
            f"On a new {unit}, their probabilities of ranking first range from {lowest} to "
            f"{ahead['prob_best']}."
        )
    sentences = (
        f"On a new {unit}, the probability of ranking first is {findings.best_of(first)} for "
        f"{first} and {behind['prob_best']} for {second}."
    )
    sentences += " That is if a finer measure broke the ties." * findings.ties_broken
    if not findings.summary.loc[first, "n_compared"]:
        return sentences
    if holds_battles(findings.fit.results.reading):
        sentences += " These probabilities are for a contest of all at once, and not of two."
    elif findings.summary["n"].nunique() > 1:
        sentences += " These probabilities assume that all algorithms run, but some did not."
    return f"{sentences} In the data, {findings.wins_of(first)}."


def _most_wins(findings: Findings) -> str:
    name = findings.most_wins
    if _all_contend(findings) or name == findings.leader or not findings.observed:
        return ""
    return f"That is not the largest: {findings.wins_of(name)}."


def _doubts(findings: Findings) -> Iterator[Notice]:
    """Disagreement with the wins, the fit's warnings, and what only the full check finds."""
    warnings, check = findings.fit.warnings, findings.check
    if disagreement := models.disagreement(findings):
        yield disagreement
    for warning in warnings:
        if not isinstance(warning, DataWarning):
            yield Notice(note_of(warning), "caution")
    if not isinstance(check, InputError):
        untold = without_kind(_misfits(findings), *(doubt.kind for doubt in warnings))
        remedies = check.remedies[:1] if of_kind(untold, kinds.WINS) else ()
        if untold:
            yield Notice(together([*untold, advised("", " ".join(remedies))]), "caution")
        if findings.two_stage and (lower := without_kind(check.findings, kinds.WINS)):
            yield Notice(together([*lower, "That concerns the lower places, and not P(best)."]))
    yield from (Notice(note_of(doubt)) for doubt in warnings if isinstance(doubt, DataWarning))


def _unnamed_families(fit: Fit) -> Iterator[Notice]:
    if fit.unit != "instance":
        return
    evidence = state_of(fit).evidence
    covariates = evidence.model.find(CovariatesTerm)
    known = [each.descriptor for each in covariates.covariates] if covariates else []
    alike = likely_families(evidence.ranked_results, evidence.model.stratum_of_instance, known)
    if alike:
        name = alike.descriptor
        finding = (
            f"Instances with the same {name} resemble each other: an algorithm's ranks on them "
            f"have a correlation of {alike.correlation:.2f}. The answer counts them as "
            f"independent, so it holds for these {alike.n_families:,} values of {name}, and is too "
            "sure of others."
        )
        remedy = f'For a claim about others, pass `families="{name}"`.'
        yield Notice(advised(finding, remedy), "caution")


def _few_observations(study: DataFindings, findings: Findings | None) -> Iterator[Notice]:
    if findings is None:
        counts = study.counts
        unit = "instance" if counts.n_instances > 1 else "run"
        sizes = [counts.n_instances if counts.n_instances > 1 else counts.n_scores]
    elif findings.observed:
        unit, sizes = findings.fit.unit, findings.summary["n"].tolist()
    else:
        return
    few = f"fewer than {FEWEST_OBSERVATIONS} observations"
    if max(sizes) < FEWEST_OBSERVATIONS:
        effect = "tests have little power and the prior matters" if findings else "bands are rough"
        most = "at most " if min(sizes) < max(sizes) else ""
        yield Notice(
            f"The evidence is {most}{counted(max(sizes), unit)} per algorithm. With {few}, "
            f"{effect}."
        )
    elif n_thin := sum(size < FEWEST_OBSERVATIONS for size in sizes):
        yield Notice(
            f"{n_thin:,} of the {len(sizes):,} algorithms {'has' if n_thin == 1 else 'have'} "
            f"{few} ({plural(unit)}), the fewest being {format_count(min(sizes))}. The prior "
            "matters for those."
        )
    elif findings is not None and findings.strata is not None:
        per_stratum = findings.strata["n"].groupby("stratum").max()
        if n_thin := int((per_stratum < FEWEST_OBSERVATIONS).sum()):
            yield Notice(
                f"{n_thin:,} of the {len(per_stratum):,} strata {'has' if n_thin == 1 else 'have'} "
                f"{few} ({plural(unit)}), so the answers there lean on the prior."
            )
