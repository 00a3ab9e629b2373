"""Iterative methods along computational effort."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from bayesrank import anytime, plots
from bayesrank._core.errors import ConvergenceWarning, DataWarning, InputError, ModelWarning
from bayesrank._core.formatting import joined, mark, set_apart
from bayesrank._core.notes import note_of, together, without_kind
from bayesrank.anytime.analysis import TIME_ALONE
from bayesrank.anytime.best_curves import SURE, span_text
from bayesrank.data.scores import Normalisation
from bayesrank.data.traces.best_so_far import effort_text
from bayesrank.reporting.document import Block, Notice, ReportTable, paragraph
from bayesrank.reporting.exhibits import absence, figure, frame_table
from bayesrank.reporting.findings import DataFindings, Findings
from bayesrank.reporting.sections.scores import reference_values


def verdict(study: DataFindings) -> str:
    """Whether the answer holds at smaller budgets."""
    if not isinstance(study.effort, anytime.Analysis) or study.effort.best is None:
        return ""
    stretches = study.effort.best.leaders()
    sure, unit = stretches[stretches["decided"]], study.effort.unit
    if sure.empty:
        return f"At no budget is an algorithm the strongest with a probability of {SURE:g}."
    if len(names := sure["leader"].unique()) > 1:
        return f"The lead depends on the budget: {joined(names)} each hold it somewhere."
    first, name = effort_text(sure["first_effort"].iloc[0]), set_apart(names[0])
    return f"Along the runs, only {name} is ever clearly the strongest, first at {first} {unit}."


def doubts(study: DataFindings) -> Iterator[Notice]:
    """A pointer to the cautions on the fits along effort, since the verdict rests on them."""
    if isinstance(study.effort, anytime.Analysis) and (best := study.effort.best) is not None:
        serious = ModelWarning | ConvergenceWarning
        if any(isinstance(doubt, serious) for doubt in best.warnings):
            yield Notice("Some of the fits along effort fail a check; see that section.", "caution")


def blocks(study: DataFindings, findings: Findings | None) -> Iterator[Block]:
    """Nothing, unless the results have traces."""
    curves = study.effort
    if curves is None:
        return
    if isinstance(curves, InputError):
        yield absence("The analysis along effort", curves)
        return
    notes = together(without_kind(curves.notes, TIME_ALONE))
    opening = [f"The curves follow each run's best score along its {curves.unit}.", notes.finding]
    yield paragraph(*opening, *(_leaders(curves.best, curves.unit) if curves.best else ()))
    if notes.remedy:
        yield Notice(notes.remedy, "advice")
    own = findings.control if findings else None
    wide = partial(figure, highlight=own, columns=2)
    shows = f"the quality reached, against {curves.unit}"
    yield wide("quality", shows, plots.quality, curves.quality)
    if curves.best is not None:
        shows = f"the chance of being best, against {curves.unit}"
        yield wide("best-along-effort", shows, plots.prob_best_curves, curves.best)
    if curves.pvalues is not None and findings is not None:
        name = own or findings.leader
        shows = f"the p-values of {set_apart(name)} against its opponents"
        more = " Each holds for one effort chosen beforehand."
        yield figure(
            "pvalues", shows, plots.pvalues, curves.pvalues, name, more=more, columns=2, extra=True
        )
    yield from _target(curves, own)
    if curves.best is not None:
        for doubt in curves.best.warnings:
            yield Notice(note_of(doubt), "note" if isinstance(doubt, DataWarning) else "caution")
        yield _best_table(curves.best, findings.level if findings else None)
    if "reference" in curves.quality and study.results.normalisation is None:
        ends = [name for name in ("reference", "worst") if name in curves.quality]
        record = Normalisation(
            method="projection" if "worst" in ends else "deviation",
            references=curves.quality[ends].to_dataframe(),
            description=curves.quality.attrs["normalisation"],
        )
        yield from reference_values("effort-references", record, study.results)


def _leaders(best: anytime.BestCurves, unit: str) -> Iterator[str]:
    """Who leads over which budgets, and who never does."""
    yield (
        f"At each budget, an algorithm leads if it is the strongest with a probability of at least "
        f"{SURE:g}."
    )
    for row in best.leaders().itertuples():
        span = span_text(row.first_effort, row.last_effort)
        where = f"{'At' if row.first_effort == row.last_effort else 'From'} {span} {unit}"
        names = joined(row.front_runners, 4)
        turns = " in turn" * (len(row.front_runners) > 1)
        ahead = f", with {names} ahead{turns}" * bool(names)
        yield (
            f"{where}, {set_apart(row.leader)} leads."
            if row.decided
            else f"{where}, the lead is open{ahead}."
        )
    if never := best.never_best():
        yield (
            f"Whatever the budget, {joined(never)} {'is' if len(never) == 1 else 'are'} unlikely "
            "to be the strongest."
        )


def _target(curves: anytime.Analysis, own: str | None) -> Iterator[Block]:
    if curves.success is None or curves.time_to_target is None:
        return
    times = curves.time_to_target
    shows = f"the success rate against {times.unit}"
    yield figure("success", shows, plots.success, curves.success, highlight=own)
    shows = f"the distribution of the {times.unit} that runs need to reach the target"
    yield figure("time-to-target", shows, plots.time_to_target, times, highlight=own)
    yield frame_table(
        "time-to-target",
        times.table,
        times.caption,
        level=times.level,
        headings={"ert": "ERT"},
        shows="the expected running times",
        highlight=own,
    )


def _best_table(best: anytime.BestCurves, level: float | None) -> ReportTable:
    weights = ["prob_best", "ci_low", "ci_high"]
    columns = best.data[[*weights, "prob_strongest", "win_share"]]
    frame: pd.DataFrame = columns.to_dataframe(["effort", "algorithm"])
    mark(frame, probabilities=weights, shares=["win_share"], mcse=float(best.data["mcse"].max()))
    mark(frame, probabilities=["prob_strongest"], mcse=0.01)
    return frame_table(
        "effort", frame, best.data.attrs["caption"], level=level, fold="The answer at each effort"
    )
