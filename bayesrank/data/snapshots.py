"""The scores that traces show at one effort."""

from dataclasses import replace

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError, listing, warn
from bayesrank._core.notes import Note, without_kind
from bayesrank._core.validation import check_nonnegative
from bayesrank.data.reading import BUDGET
from bayesrank.data.scores import Scores, SomeScores, record_directions
from bayesrank.data.traces.best_so_far import Traces, effort_text

KEEP_REMEDY = (
    'If runs stopped by themselves, pass `after_end="keep"`, or name such algorithms in '
    "`finished=`; if they stopped at the optimum, give `optimum=`; if the log holds only "
    "improvements, give `budget=`."
)


def traces_of(results: Scores) -> Traces:
    """The traces, or an error that says how to get some."""
    if results.traces is None:
        raise InputError(
            f"The results from {results.reading.source} have no effort axis. Name the column that "
            "holds evaluations, iterations or seconds in `effort=` when you read them."
        )
    return results.traces


def record_text(results: Scores, record: int) -> str:
    """Where a record stands, for messages."""
    algorithm, instance, run = (
        results.data[dim].values[results.data[f"{dim}_index"].values[record]]
        for dim in ("algorithm", "instance", "run")
    )
    return f"run '{run}' of '{algorithm}' on '{instance}'"


def with_scores_at(results: SomeScores, effort: float | Floats, unit: str) -> SomeScores:
    """`results` with the scores at one effort, or at one for each record. Never warns."""
    worst = np.where(record_directions(results), -np.inf, np.inf)
    scores = traces_of(results).steps[unit].scores_at(effort, worst)
    return replace(results, data=results.data.assign(score=("record", scores)))


def snapshot(results: SomeScores, effort: float, unit: str) -> SomeScores:
    """`results.at(effort)` without its checks and its warning."""
    then = with_scores_at(results, effort, unit)
    return noting_budget(replace(then, traces=None), f"{effort_text(effort)} {unit}")


def noting_budget(results: SomeScores, budget: str) -> SomeScores:
    """`results` with the one note that says at which effort the scores were taken."""
    note = Note(f"The scores are the best so far at {budget}.", BUDGET)
    notes = (*without_kind(results.reading.notes, BUDGET), note)
    return replace(results, reading=replace(results.reading, notes=notes))


def ended_message(results: Scores, effort: float, unit: str) -> str | None:
    """Which runs are unknown at `effort`, if any are. Refuses an effort that none has reached."""
    known_until = traces_of(results).steps[unit].known_until
    ended = known_until < effort
    if not (known_until >= effort).any():
        longest = np.nanmax(known_until, initial=0)
        raise InputError(
            f"No run went on until {effort_text(effort)} {unit}: the longest ended at "
            f"{effort_text(longest)}. Choose a smaller effort. {KEEP_REMEDY}"
        )
    if not ended.any():
        return None
    algorithms = np.unique(results.data["algorithm_index"].values[ended])
    return (
        f"{ended.sum():,} of {len(ended):,} runs (of "
        f"{listing(results.algorithms[a] for a in algorithms)}) ended before "
        f"{effort_text(effort)} {unit}, the first at {effort_text(np.nanmin(known_until))}. "
        f"Past their end they count as not run, which can bias a comparison. {KEEP_REMEDY}"
    )


def results_at(results: SomeScores, effort: float, unit: str | None = None) -> SomeScores:
    """See `Results.at`."""
    unit = traces_of(results).unit_named(unit)
    effort = check_nonnegative("effort", effort)
    if message := ended_message(results, effort, unit):
        warn(message)
    return snapshot(results, effort, unit)
