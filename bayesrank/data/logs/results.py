"""`Results` with an effort axis, from logged rows."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats, Ints, Labels
from bayesrank._core.errors import InputError, warn
from bayesrank.data.logs.after_last_row import AfterEnd, Budget, Finished, traces_from_logs
from bayesrank.data.logs.improvements import Log, condense
from bayesrank.data.reading import Reading
from bayesrank.data.records import encode
from bayesrank.data.results import Results, from_records
from bayesrank.data.scores import record_directions
from bayesrank.data.snapshots import (
    KEEP_REMEDY,
    noting_budget,
    record_text,
    traces_of,
    with_scores_at,
)
from bayesrank.data.traces.best_so_far import effort_text
from bayesrank.data.traces.steps import effort_kind

# Clocks stop runs at slightly different moments, which deserves a note and no warning.
_SHARE_OF_LONGEST_RUN = 0.9


def results_from_traces(
    *,
    algorithm: Labels,
    instance: Labels,
    run: Labels | None,
    score: ArrayLike,
    efforts: Mapping[str, ArrayLike],
    higher_is_better: ArrayLike | None,
    descriptors: pd.DataFrame | None = None,
    run_descriptors: pd.DataFrame | None = None,
    factors: pd.DataFrame | None = None,
    reading: Reading | None = None,
    optimum: ArrayLike | None = None,
    budget: Budget = None,
    finished: Finished = None,
    after_end: AfterEnd = None,
) -> Results:
    """Build results from one entry per logged row, in any order.

    Labels follow `from_records`. Without `run`, each algorithm has one run per instance.
    A blank score is passed over, and the infinitely bad score means no solution yet. The results'
    own scores are those at the last effort that all runs on an instance reached.

    Parameters
    ----------
    efforts : mapping
        Each unit's column. The first unit is the default.
    optimum : float or one per instance, optional
        A run that is at least this good keeps its score for ever. NaN means unknown.
    budget : float, one per row, or a mapping from units to either, optional
        The effort until which runs went on, for logs whose last row does not mark the end.
    finished : names of algorithms, or a bool array with an entry per row, optional
        Runs that stopped by themselves, and so keep their last score for ever.
    after_end : {"keep", "unknown"}, optional
        What holds after the end of all other runs. The default is "unknown", except that a log of
        nothing but improvements is, with a warning, given its largest effort as `budget`. Readers
        whose format marks the end of a run pass "unknown".
    """
    scores = np.asarray(score, dtype=np.float64)
    labels, record = _runs(algorithm, instance, run, scores)
    has_score = np.bincount(record[~np.isnan(scores)], minlength=len(labels["instance"])) > 0
    results = from_records(
        algorithm=labels["algorithm"],
        instance=labels["instance"],
        run=labels.get("run"),
        score=np.where(has_score, 0.0, np.nan),
        higher_is_better=higher_is_better,
        descriptors=descriptors,
        run_descriptors=run_descriptors,
        factors=factors,
        reading=reading,
    )
    columns = _effort_columns(results, record, scores, efforts)
    higher = record_directions(results)
    logs = {unit: condense(record, column, scores, higher) for unit, column in columns.items()}
    notes = _notes_on_rows(results, record, scores, columns, logs)
    traces = traces_from_logs(
        results,
        logs,
        record,
        optimum=optimum,
        budget=budget,
        finished=finished,
        after_end=after_end,
    )
    reading = results.reading.noting(*notes, traces.rule)
    return _at_common_budget(replace(results, traces=traces, reading=reading))


def _runs(
    algorithm: Labels, instance: Labels, run: Labels | None, scores: Floats
) -> tuple[dict[str, pd.Categorical], Ints]:
    """The labels of each record, in the order of `Results.data`, and the record of each row."""
    if scores.size == 0:
        raise InputError("There are no rows of results. Give at least one score.")
    given = {"instance": instance, "algorithm": algorithm, "run": run}
    key, names = np.zeros(len(scores), dtype=np.int64), {}
    for kind, labels in given.items():
        if labels is not None:
            codes, names[kind] = encode(labels, kind)
            if codes.shape != scores.shape:
                raise InputError(f"There are {len(codes)} {kind} labels for {scores.size} scores.")
            key *= len(names[kind])
            key += codes
    record, keys = pd.factorize(key, sort=True)
    positions = np.unravel_index(keys, [len(labels) for labels in names.values()])
    return {
        kind: pd.Categorical.from_codes(codes, pd.Index(labels, dtype=object))
        for (kind, labels), codes in zip(names.items(), positions, strict=True)
    }, record.astype(np.min_scalar_type(len(keys)))  # small integers sort in linear time


def _effort_columns(
    results: Results, record: Ints, scores: Floats, efforts: Mapping[str, ArrayLike]
) -> dict[str, Floats]:
    columns = {str(unit): np.asarray(column, dtype=np.float64) for unit, column in efforts.items()}
    if not columns:
        raise InputError("`effort=` is empty. Name at least one column of efforts.")
    for number, (unit, column) in enumerate(columns.items()):
        if column.shape != scores.shape:
            raise InputError(f"There are {column.size} efforts in {unit} for {scores.size} scores.")
        blank = np.isnan(column) & ~np.isnan(scores)
        # Later units may have gaps, as when only some algorithms were timed.
        needed = number == 0 or (np.isnan(column) | np.isnan(scores)).all()
        if (bad := (column < 0) | np.isinf(column) | (blank & needed)).any():
            row = int(np.argmax(bad))
            value = "blank" if blank[row] else f"{column[row]:g}"
            raise InputError(
                f"The effort in '{unit}' is {value} for {record_text(results, record[row])}. "
                "Effort counts from the start of a run, so give a finite number of at least 0."
            )
    return columns


def _notes_on_rows(
    results: Results,
    record: Ints,
    scores: Floats,
    columns: Mapping[str, Floats],
    logs: Mapping[str, Log],
) -> list[str]:
    """Say what was done with odd rows, and warn of those that suggest a misreading."""
    notes = []
    blank = np.isnan(scores)
    if blank.any():
        notes.append(f"Rows without a score are passed over ({blank.sum():,}).")
    for unit, column in columns.items():
        if n_gaps := np.count_nonzero(np.isnan(column) & ~blank):
            notes.append(f"Along {unit}, rows without that effort are passed over ({n_gaps:,}).")
            warn(notes[-1])
    unit, log = min(logs.items(), key=lambda item: len(item[1].clashes))
    if len(log.clashes):
        row = log.clashes[0]
        clash = (
            f"There are different scores at {effort_text(columns[unit][row])} {unit} in "
            f"{record_text(results, record[row])}"
        )
        remedy = "name every column that tells runs apart in `run=` or `instance=`."
        counted = effort_kind(unit) == "absolute"
        if counted and not results.data.attrs["has_run_ids"]:
            raise InputError(
                f"{clash}, and no column of runs. Keep one row per effort, or {remedy}"
            )
        notes.append(f"{clash}. Wherever an effort is repeated, its best score counts.")
        # A coarse clock repeats itself now and then; merged runs do so all the time.
        if counted or not results.data.attrs["has_run_ids"] or 3 * len(log.clashes) > len(scores):
            warn(f"{notes[-1]} If these rows are from different runs, {remedy}")
    if log.n_worse:
        notes.append(
            f"Rows that are worse than an earlier one of their run ({log.n_worse:,}) are replaced "
            "by the best so far."
        )
        if not log.n_better:
            warn(
                f"No run ever improves on its first score, given that {results.direction}, and "
                f"{log.n_worse:,} rows are worse. Check `higher_is_better=`."
            )
    return notes


def _at_common_budget(results: Results) -> Results:
    """Give each instance the scores at the last effort at which all of its runs are known."""
    unit, steps = next(iter(traces_of(results).steps.items()))
    instance = results.data["instance_index"].values
    common, longest = np.full((2, len(results.instances)), np.nan)
    np.fmin.at(common, instance, steps.known_until)
    np.fmax.at(longest, instance, steps.logged_until)
    limits = common[np.isfinite(common)]
    if limits.size == 0:
        where = "the end of each run"
    elif limits.min() == limits.max() and not (longest[np.isinf(common)] > limits[0]).any():
        where = f"{effort_text(limits[0])} {unit}, the last budget common to all runs"
    else:
        span = " to ".join(dict.fromkeys(map(effort_text, (limits.min(), limits.max()))))
        where = f"the last budget common to all runs on each instance ({span} {unit})"
    if (early := steps.known_until < _SHARE_OF_LONGEST_RUN * longest[instance]).any():
        first = int(np.flatnonzero(early)[np.argmin(steps.known_until[early])])
        warn(
            f"{early.sum():,} of {len(early):,} runs end well before others on their instance: "
            f"{record_text(results, first)} ends at {effort_text(steps.known_until[first])} "
            f"{unit}, and another at {effort_text(longest[instance[first]])}. Comparisons stop "
            f"where the first run ends. {KEEP_REMEDY}"
        )
    return noting_budget(with_scores_at(results, common[instance], unit), where)
