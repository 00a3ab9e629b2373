"""Whatever casts doubt on the answer."""

from collections.abc import Iterator, Sequence

from bayesrank._core.errors import DataWarning, InputError, ModelWarning
from bayesrank._core.formatting import format_count, joined, plural, set_apart
from bayesrank._core.notes import advised, note_of, of_kind, together, without_kind
from bayesrank._core.reprs import counted
from bayesrank.data.traces.steps import effort_kind
from bayesrank.data.units.folds import OVERLAP
from bayesrank.data.units.resemblance import likely_families
from bayesrank.posterior.checks import kinds
from bayesrank.posterior.fit import Fit, state_of
from bayesrank.reporting.document import Notice
from bayesrank.reporting.findings import DataFindings, Findings
from bayesrank.reporting.sections import effort, models

FEWEST_OBSERVATIONS = 20


def reservation(findings: Findings) -> str:
    """What the headline must not keep quiet about."""
    if any(warning.kind == OVERLAP for warning in findings.fit.warnings):
        return "overlapping folds count as independent"
    disagrees, most = models.disagreement(findings) is not None, findings.most_wins
    if disagrees and findings.winner not in (None, most) and findings.wins_estimate_best:
        return f"{set_apart(most)} wins more often"
    if _misfits(findings) or any(isinstance(w, ModelWarning) for w in findings.fit.warnings):
        return "the model fails a check"
    return "the observed wins disagree with the model" * disagrees


def _misfits(findings: Findings) -> Sequence[str]:
    """Those that bear on the answer. With two stages, the lower places do not decide it."""
    if isinstance(findings.check, InputError):
        return ()
    found = findings.check.findings
    return of_kind(found, kinds.WINS) if findings.two_stage else found


def on_the_fit(findings: Findings) -> Iterator[Notice]:
    """Disagreement with the wins, the fit's warnings, and what only the full check finds."""
    warnings, check = findings.fit.warnings, findings.check
    notes = [note_of(doubt) for doubt in warnings if not isinstance(doubt, DataWarning)]
    if not isinstance(check, InputError):
        untold = without_kind(_misfits(findings), *(doubt.kind for doubt in warnings))
        remedies = check.remedies[:1] if of_kind(untold, kinds.WINS) else ()
        notes += [together([*untold, advised("", " ".join(remedies))])] * bool(untold)
    if disagreement := models.disagreement(findings):
        # The win check would tell of the same algorithm again, and offer the same remedy.
        same = [note for note in of_kind(notes, kinds.WINS) if _told(findings, note.subject)]
        failed = " The check of the wins fails." * bool(same)
        remedy = next((note.remedy for note in of_kind(notes, kinds.WINS)), disagreement.remedy)
        others = of_kind(notes, kinds.WINS) and not same
        yield Notice(advised(disagreement.finding + failed, "" if others else remedy), "caution")
        notes = [note for note in notes if note not in same]
    yield from (Notice(note, "caution") for note in notes)
    yield from (Notice(note_of(doubt)) for doubt in warnings if isinstance(doubt, DataWarning))


def _told(findings: Findings, name: str) -> bool:
    """Whether a misfit of this algorithm's wins is the overall one that is named already."""
    return findings.trends_hold and name in models.disagreeing(findings)


def on_the_study(study: DataFindings, findings: Findings | None) -> Iterator[Notice]:
    """What the design of the study cannot show."""
    if findings is not None:
        yield from _unnamed_families(findings.fit, findings.covariates)
        yield from effort.doubts(study)
    yield from _few_observations(study, findings)
    traces = study.results.traces
    if traces is not None and all(effort_kind(unit) == "relative" for unit in traces.units):
        yield Notice(
            f"Effort is given in {joined(traces.units)} alone, which depends on the machine and "
            "the implementation. A count of evaluations or iterations would carry over to others."
        )


def _unnamed_families(fit: Fit, known: list[str]) -> Iterator[Notice]:
    if fit.unit != "instance":
        return
    evidence = state_of(fit).evidence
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
    few = f"fewer than {FEWEST_OBSERVATIONS} {plural(unit)}"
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
            f"{few}, the fewest being {format_count(min(sizes))}. The prior "
            "matters for those."
        )
    elif findings is not None and findings.strata is not None:
        per_stratum = findings.strata["n"].groupby("stratum").max()
        if n_thin := int((per_stratum < FEWEST_OBSERVATIONS).sum()):
            some = "All" if n_thin == len(per_stratum) else f"{n_thin:,} of the"
            support = "the prior" if findings.model.copies else "the other strata"
            yield Notice(
                f"{some} {len(per_stratum):,} strata {'has' if n_thin == 1 else 'have'} "
                f"{few}, so the answers there also draw on {support}."
            )
