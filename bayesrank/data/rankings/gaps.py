"""Scores that are missing."""

from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from bayesrank._core.arrays import check_dense, group_sizes, group_starts, place_in_group
from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import counted, format_count
from bayesrank._core.notes import Note
from bayesrank._core.validation import check_choice
from bayesrank.data.reading import NO_SCORE, holds_battles
from bayesrank.data.results import Results
from bayesrank.data.scores import cell_of_records, record_losses

Missing: TypeAlias = Literal["skip", "worst"]

_DIMS = ("instance", "algorithm", "run")
_MOST_LISTED, _MOST_LOCATED = 8, 3


def never_ran(algorithm: str) -> Note:
    """The entry in `Reading.left_out` for an algorithm that a fit cannot rank."""
    return Note(f"'{algorithm}' (no score on any instance)", NO_SCORE, algorithm)


def count_gaps(results: Results, *, by_count: bool = False) -> pd.DataFrame:
    """Per algorithm: the `instances` without any score, and the blank `runs` on the others.

    An instance with a count stands for that many where `by_count` is set.
    """
    data = results.data
    algorithm = data["algorithm_index"].values
    starts = group_starts(data["instance_index"].values, algorithm)
    n_blank = np.add.reduceat(np.isnan(data["score"].values).astype(int), starts)
    ran = n_blank < group_sizes(starts, len(algorithm))
    owner, n_algorithms = algorithm[starts][ran], len(results.algorithms)
    count = data["count"].values if by_count else np.ones(len(results.instances))
    present = np.bincount(owner, count[data["instance_index"].values[starts][ran]], n_algorithms)
    return pd.DataFrame(
        {
            "instances": np.round(count.sum() - present, 6),
            "runs": np.bincount(owner, n_blank[ran], n_algorithms).astype(int),
        },
        index=pd.Index(results.algorithms, name="algorithm"),
    )


def gaps_text(results: Results) -> str:
    """A sentence on who lacks scores, and where if they are few. Empty if none does."""
    if holds_battles(results.reading):
        return ""
    gaps = count_gaps(results, by_count=True)
    gaps = gaps[gaps.sum(axis=1) > 0].sort_values(["instances", "runs"], ascending=False)
    n_instances = format_count(results.data["count"].values.sum())
    listed = []
    for name, instances, runs in gaps.head(_MOST_LISTED).itertuples():
        parts = [f"{format_count(instances)} of {n_instances} instances"] * bool(instances)
        listed.append(f"'{name}' on {' and '.join(parts + [counted(runs, 'run')] * bool(runs))}")
        if len(gaps) <= _MOST_LOCATED:
            listed[-1] += f" ({_where_lacking(results, name)})"
    if len(gaps) > _MOST_LISTED:
        listed.append(f"and {len(gaps) - _MOST_LISTED:,} more algorithms")
    return f"Scores are missing: {', '.join(listed)}." if listed else ""


def _where_lacking(results: Results, name: str) -> str:
    instance, algorithm = cell_of_records(results)
    own, blank = algorithm == results.algorithms.index(name), np.isnan(record_losses(results))
    complete = np.setdiff1d(instance[own], instance[own & blank])
    return listing(results.descriptors.index.delete(complete))


def with_missing(results: Results, missing: Missing) -> Results:
    """Apply `missing=`."""
    check_choice("missing", missing, ("skip", "worst"))
    return gaps_as_failures(results) if missing == "worst" else results


def gaps_as_failures(results: Results) -> Results:
    """Count blank scores as failed, and an absent algorithm as failing every run there."""
    if holds_battles(results.reading):
        raise InputError(
            '`missing="worst"` would make every algorithm lose each battle that it had no part '
            "in. Leave it out."
        )
    data = results.data
    instance, algorithm, run = (data[f"{dim}_index"].values for dim in _DIMS)
    shape = (len(results.instances), len(results.algorithms))
    check_dense(shape, 'Leave out `missing="worst"`.')
    absent = np.ones(shape, dtype=bool)
    absent[instance, algorithm] = False
    gap_instance, gap_algorithm = np.nonzero(absent)

    pairs = np.unique(instance.astype(np.int64) * data.sizes["run"] + run)
    run_owner, run_id = np.divmod(pairs, data.sizes["run"])
    n_runs = np.bincount(run_owner, minlength=shape[0])
    gap = np.repeat(np.arange(len(gap_instance)), n_runs[gap_instance])
    first_run = (np.cumsum(n_runs) - n_runs)[gap_instance[gap]]
    added = {
        "instance_index": gap_instance[gap],
        "algorithm_index": gap_algorithm[gap],
        "run_index": run_id[first_run + place_in_group(group_starts(gap), len(gap))],
        "score": np.full(len(gap), np.nan),
        "magnitude": np.zeros(len(gap)),
    }
    records = {
        name: np.concatenate([data[name].values, values.astype(data[name].dtype)])
        for name, values in added.items()
        if name in data
    }
    worst = np.where(data["higher_is_better"].values, -np.inf, np.inf)[records["instance_index"]]
    records["score"] = np.where(np.isnan(records["score"]), worst, records["score"])
    order = np.lexsort([records[f"{dim}_index"] for dim in reversed(_DIMS)])
    filled = data.drop_dims("record").assign(
        {name: ("record", values[order]) for name, values in records.items()}
    )
    return replace(results, data=filled, traces=None)
