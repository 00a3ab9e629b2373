"""From scores to rankings: who meets whom, and how much each meeting weighs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bayesrank._core.arrays import (
    Bools,
    Floats,
    Ints,
    check_dense,
    distinct_rows,
    group_sizes,
    group_starts,
    place_in_group,
)
from bayesrank.data.rankings.rankings import ABSENT, Rankings
from bayesrank.data.rankings.run_summaries import summarise_runs
from bayesrank.data.rankings.unpaired_runs import pick_runs, picks_per_instance
from bayesrank.data.results import Results
from bayesrank.data.scores import record_losses
from bayesrank.data.tie_rule import Places, sort_into_places

CombineRuns = Literal["weight", "mean", "median", "pool"]
_ALL_RUNS = -1


@dataclass(frozen=True, kw_only=True)
class _Contests:
    """Rows of `Rankings`. A row is worth `share` of an instance, or `n_runs` runs."""

    order: Ints
    tied: Bools
    n_finished: Ints
    instance: Ints
    run: Ints
    share: Floats
    n_runs: Floats


def to_rankings(
    results: Results,
    *,
    depth: int | None = None,
    combine_runs: CombineRuns = "weight",
    tolerance: float = 0.0,
) -> Rankings:
    """Rank the scores. An instance is one unit of evidence, unless it is alone or pooled."""
    if combine_runs == "mean" or combine_runs == "median":
        parts = [_summary_contests(results, combine_runs, tolerance)]
    else:
        paired = paired_instances(results)
        parts = [_paired_contests(results, paired, tolerance)] if paired.any() else []
        parts += _unpaired_contests(results, ~paired, tolerance)
    rows = _joined(parts)

    has_runs = (rows.share < 1).any() or (rows.n_runs > 1).any()
    comparing = rows.instance[(rows.order != ABSENT).sum(axis=1) > 1]
    runs_are_units = has_runs and (combine_runs == "pool" or (comparing == comparing[:1]).all())
    worth = rows.n_runs if runs_are_units else rows.share
    count = results.data["count"].values[rows.instance] * worth
    instances = results.data["instance"].values
    if runs_are_units:
        first, unit_index = distinct_rows(np.column_stack([rows.instance, rows.run]).astype(">i8"))
        runs = [*(f"run {label}" for label in results.data["run"].values), "all runs"]
        units = zip(instances[rows.instance[first]], rows.run[first], strict=True)
        labels = np.array([f"{name}, {runs[run]}" for name, run in units], dtype=object)
    else:
        present, unit_index = np.unique(rows.instance, return_inverse=True)
        labels = instances[present]
    return Rankings(
        algorithms=results.algorithms,
        order=rows.order.astype(np.int32),
        tied=rows.tied,
        n_finished=rows.n_finished,
        count=count,
        instance_index=rows.instance,
        unit_index=unit_index,
        unit="run" if runs_are_units else "instance",
        unit_labels=labels,
        # The shares add up to 1 only within rounding, and whole counts should print as such.
        unit_count=np.round(np.bincount(unit_index, count), 9),
        depth=depth,
    )


def paired_instances(results: Results) -> Bools:
    """Where every algorithm that ran has the same run ids, or a single run."""
    data = results.data
    instance, algorithm = data["instance_index"].values, data["algorithm_index"].values
    starts = group_starts(instance, algorithm)
    sizes = group_sizes(starts, len(instance))
    ran = np.logical_or.reduceat(~np.isnan(data["score"].values), starts)
    owner, n_instances = instance[starts], len(results.instances)
    if not data.attrs["has_run_ids"] or sizes.max() == 1:
        return np.asarray(np.bincount(owner, ran & (sizes > 1), n_instances) == 0)
    listed = np.repeat(ran, sizes)
    ids = np.unique(
        (instance.astype(np.int64) * data.sizes["run"] + data["run_index"].values)[listed]
    )
    n_ids = np.bincount(ids // data.sizes["run"], minlength=n_instances)
    all_ids = np.bincount(owner, ran & (sizes != n_ids[owner]), n_instances) == 0
    return np.asarray(all_ids | (np.bincount(owner, ran & (sizes > 1), n_instances) == 0))


def _summary_contests(
    results: Results, how: Literal["mean", "median"], tolerance: float
) -> _Contests:
    cells = summarise_runs(results, how)
    places = cells.places(tolerance)
    order, tied, n_finished = _rows(places, cells.algorithm_index, cells.failed_share < 1)
    n_rows = len(order)
    return _Contests(
        order=order,
        tied=tied,
        n_finished=n_finished,
        instance=cells.instance_index[places.order[places.starts]],
        run=np.full(n_rows, _ALL_RUNS),
        share=np.ones(n_rows),
        n_runs=np.ones(n_rows),
    )


def _paired_contests(results: Results, paired: Bools, tolerance: float) -> _Contests:
    data = results.data
    instance, algorithm = data["instance_index"].values, data["algorithm_index"].values
    starts, loss = group_starts(instance, algorithm), record_losses(results)
    # Runs are sorted by id, so equal ids have equal places, and single runs meet whatever their id.
    place = place_in_group(starts, len(instance))
    keep = np.flatnonzero(paired[instance] & ~np.isnan(loss))
    places = sort_into_places(
        instance[keep].astype(np.int64) * data.sizes["run"] + place[keep],
        loss[keep],
        magnitude=data["magnitude"].values[keep] if "magnitude" in data else None,
        tolerance=tolerance,
    )
    order, tied, n_finished = _rows(places, algorithm[keep], loss[keep] < np.inf)
    leaders = keep[places.order[places.starts]]
    owner = instance[leaders]
    # A run of one algorithm alone compares nothing, so it takes no share from the runs that do.
    counted = group_sizes(places.starts, len(keep)) > 1
    counted |= np.bincount(owner, counted)[owner] == 0
    return _Contests(
        order=order,
        tied=tied,
        n_finished=n_finished,
        instance=owner,
        run=data["run_index"].values[leaders],
        share=counted / np.bincount(owner, counted)[owner],
        n_runs=np.ones(len(owner)),
    )


def _unpaired_contests(results: Results, unpaired: Bools, tolerance: float) -> list[_Contests]:
    if not unpaired.any():
        return []
    data = results.data
    instance, algorithm = data["instance_index"].values, data["algorithm_index"].values
    loss = record_losses(results)
    keep = np.flatnonzero(unpaired[instance] & ~np.isnan(loss))
    n_picks = picks_per_instance(int(unpaired.sum()), len(results.algorithms))
    parts = []
    for records in np.split(keep, group_starts(instance[keep])[1:]):
        losses = np.split(loss[records], group_starts(algorithm[records])[1:])
        picks, shares = pick_runs(losses, n_picks)
        picked = records[picks.ravel()]
        places = sort_into_places(
            np.repeat(np.arange(len(picks)), len(losses)),
            loss[picked],
            magnitude=data["magnitude"].values[picked] if "magnitude" in data else None,
            tolerance=tolerance,
        )
        order, tied, n_finished = _rows(places, algorithm[picked], loss[picked] < np.inf)
        first, which = distinct_rows(np.column_stack([order, tied, n_finished]))
        share = np.bincount(which, shares)
        parts.append(
            _Contests(
                order=order[first],
                tied=tied[first],
                n_finished=n_finished[first],
                instance=np.full(len(first), instance[records[0]]),
                run=np.full(len(first), _ALL_RUNS),
                share=share,
                # No more independent rankings can be formed than the fewest runs allow.
                n_runs=share * min(map(len, losses)),
            )
        )
    return parts


def _rows(places: Places, algorithm: Ints, finished: Bools) -> tuple[Ints, Bools, Ints]:
    sizes = group_sizes(places.starts, len(algorithm))
    shape = (len(sizes), int(sizes.max()))
    check_dense(shape, "Select fewer algorithms or instances.")
    filled = np.arange(shape[1]) < sizes[:, None]
    order, tied = np.full(shape, ABSENT, dtype=np.int32), np.zeros(shape, dtype=bool)
    order[filled], tied[filled] = algorithm[places.order], places.tied
    return order, tied, np.add.reduceat(finished[places.order].astype(int), places.starts)


def _joined(parts: list[_Contests]) -> _Contests:
    width = max(part.order.shape[1] for part in parts)

    def column(name: str) -> np.ndarray:
        return np.concatenate([getattr(part, name) for part in parts])

    def table(name: str, fill: int) -> np.ndarray:
        blocks = (getattr(part, name) for part in parts)
        return np.concatenate(
            [np.pad(b, ((0, 0), (0, width - b.shape[1])), constant_values=fill) for b in blocks]
        )

    return _Contests(
        order=table("order", ABSENT),
        tied=table("tied", False),
        **{name: column(name) for name in ("n_finished", "instance", "run", "share", "n_runs")},
    )
