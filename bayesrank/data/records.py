"""Scores in long form: the one checked way into `Results`."""

import math

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from bayesrank._core.arrays import (
    Bools,
    Floats,
    Ints,
    Labels,
    as_floats,
    group_starts,
    place_in_group,
)
from bayesrank._core.errors import DirectionError, InputError
from bayesrank.data.reading import Reading
from bayesrank.data.scores import SomeScores


def encode(labels: Labels, kind: str) -> tuple[Ints, list[str]]:
    """Codes and text labels. A Categorical keeps its categories; others follow first appearance."""
    codes, names = _narrow_codes(labels, kind)
    return codes.astype(np.int32), names


def _narrow_codes(labels: Labels, kind: str) -> tuple[Ints, list[str]]:
    """As `encode`, without a copy: a Categorical's short integers are quicker to reorder."""
    if isinstance(labels, pd.Series):
        labels = labels.array
    if isinstance(labels, pd.Categorical):
        codes, values = labels.codes, labels.categories
    else:
        codes, values = pd.factorize(np.asarray(labels, dtype=object))
    if (codes < 0).any():
        raise InputError(f"Record {int(np.argmax(codes < 0)) + 1} has no {kind}. Give it a name.")
    names = pd.Index([str(value) for value in values.tolist()], dtype=object)
    if not names.is_unique:
        raise InputError(f"Two {kind}s are named '{names[names.duplicated()][0]}'. Rename one.")
    return codes, names.tolist()


def read_records(
    kind: type[SomeScores],
    *,
    algorithm: Labels,
    instance: Labels,
    score: ArrayLike,
    higher_is_better: ArrayLike | None,
    run: Labels | None = None,
    failed: ArrayLike | None = None,
    count: ArrayLike | None = None,
    magnitude: ArrayLike | None = None,
    descriptors: pd.DataFrame | None = None,
    run_descriptors: pd.DataFrame | None = None,
    factors: pd.DataFrame | None = None,
    reading: Reading | None = None,
) -> SomeScores:
    """Build results from one entry per record.

    Labels given as `pandas.Categorical` are not hashed again, and keep their categories' order.
    `higher_is_better` (unless it is one bool), `count` and the rows of `descriptors` follow the
    order of the instances, the rows of `run_descriptors` that of the runs, and those of `factors`
    that of the algorithms. Without `run`, repeated records are runs that are never paired. Keep
    the records whose score is blank: they pair the runs of a wide table, and `missing="worst"`
    counts them as failed.
    `magnitude` is, for a derived score, the size of its inputs in the score's own unit.
    """
    scores = as_floats(score)
    if scores.size == 0:
        raise InputError("There are no rows of results. Give at least one score.")
    algorithm_index, algorithms = _narrow_codes(algorithm, "algorithm")
    instance_index, instances = _narrow_codes(instance, "instance")
    if not scores.shape == algorithm_index.shape == instance_index.shape:
        raise InputError(
            f"There are {len(algorithm_index)} algorithm labels, {len(instance_index)} instance "
            f"labels and scores of shape {scores.shape}. Give one of each per record."
        )
    direction = _direction(higher_is_better, len(instances))
    if failed is not None and (where := np.flatnonzero(np.asarray(failed, dtype=bool))).size:
        scores = scores.copy()
        scores[where] = np.where(direction[instance_index[where]], -np.inf, np.inf)

    keys = {"instance": (instance_index, instances), "algorithm": (algorithm_index, algorithms)}
    if run is None:
        order, indexes = _sort(list(keys.values()))
        indexes.append(place_in_group(group_starts(*indexes), len(order)).astype(np.int32))
        runs = [str(number + 1) for number in range(indexes[2].max() + 1)]
    else:
        keys["run"] = _narrow_codes(run, "run")
        runs = keys["run"][1]
        order, indexes = _sort(list(keys.values()))
        _refuse_repeats(indexes, instances, algorithms, runs)
    data = xr.Dataset(
        {
            "score": ("record", scores.take(order)),
            "instance_index": ("record", indexes[0]),
            "algorithm_index": ("record", indexes[1]),
            "run_index": ("record", indexes[2]),
            "higher_is_better": ("instance", direction),
            "count": ("instance", _counts(count, instances)),
        },
        coords={
            name: np.array(labels, dtype=object)
            for name, labels in [("instance", instances), ("algorithm", algorithms), ("run", runs)]
        },
        attrs={"has_run_ids": int(run is not None)},
    )
    if magnitude is not None:
        data["magnitude"] = ("record", np.asarray(magnitude, dtype=np.float64)[order])
    reading = reading or Reading()
    if np.isnan(scores).all():
        raise InputError(f"Every score in {reading.source} is blank. Give at least one score.")
    return kind(
        data=data,
        descriptors=_indexed(descriptors, data.indexes["instance"]),
        run_descriptors=_indexed(run_descriptors, data.indexes["run"]),
        factors=_indexed(factors, data.indexes["algorithm"]),
        reading=reading,
    )


def _indexed(frame: pd.DataFrame | None, index: pd.Index) -> pd.DataFrame:
    if frame is None or frame.columns.empty:
        return pd.DataFrame(index=index)
    return frame.set_axis(index).rename(columns=str)


def _sort(keys: list[tuple[Ints, list[str]]]) -> tuple[Ints, list[Ints]]:
    """The stable order that sorts records by these codes and names, and the codes in that order."""
    shape = [len(names) for _, names in keys]
    n_records, n_slots = len(keys[0][0]), math.prod(shape)
    slots: Ints = keys[0][0].astype(np.int32 if n_slots < 2**31 else np.int64)
    for codes, names in keys[1:]:
        slots *= len(names)
        slots += codes
    order = _order_of_distinct(slots, n_slots) if n_records <= n_slots <= 4 * n_records else None
    if order is None:
        order = np.argsort(slots, kind="stable")
    elif n_records == n_slots:
        return order, list(np.indices(shape, dtype=np.int32).reshape(len(shape), -1))
    return order, [codes[order].astype(np.int32, copy=False) for codes, _ in keys]


def _order_of_distinct(slots: Ints, n_slots: int) -> Ints | None:
    """Sort in linear time, by putting each record in its slot; None if two share one."""
    records = np.full(n_slots, -1, dtype=slots.dtype)
    records[slots] = np.arange(len(slots), dtype=slots.dtype)
    records = records if records.min() >= 0 else records[records >= 0]
    return records if len(records) == len(slots) else None


def _refuse_repeats(
    indexes: list[Ints], instances: list[str], algorithms: list[str], runs: list[str]
) -> None:
    repeats = np.ones(len(indexes[0]) - 1, dtype=bool)
    for index in reversed(indexes):
        repeats &= index[1:] == index[:-1]
        if not repeats.any():
            return
    instance, algorithm, run = (index[np.argmax(repeats)] for index in indexes)
    raise InputError(
        f"Algorithm '{algorithms[algorithm]}' has more than one score for instance "
        f"'{instances[instance]}', run '{runs[run]}'. Name every column that tells rows apart in "
        "`instance=` or `run=`, or pick one subset with `where=`."
    )


def _direction(higher_is_better: ArrayLike | None, n_instances: int) -> Bools:
    if higher_is_better is None:
        raise DirectionError(
            "The direction of the scores is not given, and bayesrank never guesses it. Pass "
            "`higher_is_better=True` (accuracy, reward) or `higher_is_better=False` (error, cost)."
        )
    direction = np.asarray(higher_is_better)
    if direction.dtype != bool or direction.shape not in {(), (n_instances,)}:
        raise InputError(
            f"`higher_is_better=` is {higher_is_better!r}. Give True, False, or one per instance."
        )
    return np.broadcast_to(direction, n_instances).copy()


def _counts(count: ArrayLike | None, instances: list[str]) -> Floats:
    if count is None:
        return np.ones(len(instances))
    counts = np.array(count, dtype=np.float64)
    if counts.shape != (len(instances),):
        raise InputError(f"There are {counts.size} counts for {len(instances)} instances.")
    if (bad := np.flatnonzero(~(np.isfinite(counts) & (counts > 0)))).size:
        raise InputError(
            f"Instance '{instances[bad[0]]}' has the count {counts[bad[0]]:g}. "
            "A count says how often it was observed, so give a positive number."
        )
    return counts
