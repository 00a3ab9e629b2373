"""From scores to rankings: who is ranked against whom, and how much each ranking weighs."""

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
from bayesrank.data.rankings.rankings import ABSENT, Rankings, unit_counts
from bayesrank.data.rankings.unpaired_runs import pick_runs, picks_per_instance
from bayesrank.data.results import Results
from bayesrank.data.scores import cell_of_records, record_losses, record_magnitudes
from bayesrank.data.tie_rule import Places, sort_into_places
from bayesrank.data.units.cells import summarise_runs
from bayesrank.data.units.table import Summary, Units, paired_instances, units_of

CombineRuns = Literal["weight", "mean", "median", "pool"]
_ALL_RUNS = -1


@dataclass(frozen=True)
class _Rows:
    """Rows of `Rankings`. A row amounts to `share` of an instance, or to `n_runs` runs."""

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
    units: Units | None = None,
) -> Rankings:
    """Rank the scores. `units` are those of a study without strata, unless they are given."""
    units = units or units_of(results, combine_runs)
    if combine_runs == "mean" or combine_runs == "median":
        rows = _of_summaries(results, combine_runs, tolerance)
    else:
        paired = paired_instances(results)
        parts = [_of_paired_runs(results, paired, tolerance)] if paired.any() else []
        rows = _joined(parts + _of_unpaired_runs(results, ~paired, tolerance))

    count = units.evidence[rows.instance] * (rows.n_runs if units.kind == "run" else rows.share)
    copies = None
    if units.kind == "run":
        first, unit_index = distinct_rows(np.column_stack([rows.instance, rows.run]).astype(">i8"))
        runs = [*(f"run {label}" for label in results.data["run"].values), "all runs"]
        named = zip(units.labels[rows.instance[first]], rows.run[first], strict=True)
        labels = np.array([f"{name}, {runs[run]}" for name, run in named], dtype=object)
    else:
        present, unit_index = np.unique(units.of_instance[rows.instance], return_inverse=True)
        labels = units.labels[present]
        copies = units.copies[present] if units.weighted or units.kind == "family" else None
    return Rankings(
        algorithms=results.algorithms,
        order=rows.order.astype(np.int32),
        tied=rows.tied,
        n_finished=rows.n_finished,
        count=count,
        instance_index=rows.instance,
        unit_index=unit_index,
        unit=units.kind,
        unit_labels=labels,
        unit_count=unit_counts(unit_index, count),
        unit_copies=copies,
        depth=depth,
    )


def _of_summaries(results: Results, how: Summary, tolerance: float) -> _Rows:
    cells = summarise_runs(results, how)
    places = cells.places(tolerance)
    instance = cells.row[places.order[places.starts]]
    ranked, ones = _ranked(places, cells.algorithm, cells.failed_share < 1), np.ones(len(instance))
    return _Rows(*ranked, instance, np.full(len(instance), _ALL_RUNS), ones, ones)


def _of_paired_runs(results: Results, paired: Bools, tolerance: float) -> _Rows:
    (instance, algorithm), loss = cell_of_records(results), record_losses(results)
    # Runs are sorted by id, so equal ids have equal places, and single runs meet whatever their id.
    place = place_in_group(group_starts(instance, algorithm), len(instance))
    keep = np.flatnonzero(paired[instance] & ~np.isnan(loss))
    ranking = instance[keep].astype(np.int64) * results.data.sizes["run"] + place[keep]
    magnitude = record_magnitudes(results)[keep]
    places = sort_into_places(ranking, loss[keep], magnitude=magnitude, tolerance=tolerance)
    leaders = keep[places.order[places.starts]]
    owner, run = instance[leaders], results.data["run_index"].values[leaders]
    # A run of one algorithm alone compares nothing, so it takes no share from the runs that do.
    counted = group_sizes(places.starts, len(keep)) > 1
    counted |= np.bincount(owner, counted)[owner] == 0
    share = counted / np.bincount(owner, counted)[owner]
    ranked = _ranked(places, algorithm[keep], loss[keep] < np.inf)
    return _Rows(*ranked, owner, run, share, np.ones(len(owner)))


def _of_unpaired_runs(results: Results, unpaired: Bools, tolerance: float) -> list[_Rows]:
    if not unpaired.any():
        return []
    instance, algorithm = cell_of_records(results)
    loss, size = record_losses(results), record_magnitudes(results)
    keep = np.flatnonzero(unpaired[instance] & ~np.isnan(loss))
    n_picks = picks_per_instance(int(unpaired.sum()), len(results.algorithms))
    parts = []
    for records in np.split(keep, group_starts(instance[keep])[1:]):
        losses = np.split(loss[records], group_starts(algorithm[records])[1:])
        picks, shares = pick_runs(losses, n_picks)
        picked, ranking = records[picks.ravel()], np.repeat(np.arange(len(picks)), len(losses))
        places = sort_into_places(
            ranking, loss[picked], magnitude=size[picked], tolerance=tolerance
        )
        order, tied, n_finished = _ranked(places, algorithm[picked], loss[picked] < np.inf)
        first, which = distinct_rows(np.column_stack([order, tied, n_finished]))
        share = np.bincount(which, shares)
        owner, run = np.full(len(first), instance[records[0]]), np.full(len(first), _ALL_RUNS)
        # No more independent rankings can be formed than the fewest runs allow.
        n_runs = share * min(map(len, losses))
        parts.append(_Rows(order[first], tied[first], n_finished[first], owner, run, share, n_runs))
    return parts


def _ranked(places: Places, algorithm: Ints, finished: Bools) -> tuple[Ints, Bools, Ints]:
    """The `order`, `tied` and `n_finished` of `Rankings`."""
    sizes = group_sizes(places.starts, len(algorithm))
    shape = (len(sizes), int(sizes.max()))
    check_dense(shape, "Select fewer algorithms or instances.")
    filled = np.arange(shape[1]) < sizes[:, None]
    order, tied = np.full(shape, ABSENT, dtype=np.int32), np.zeros(shape, dtype=bool)
    order[filled], tied[filled] = algorithm[places.order], places.tied
    return order, tied, np.add.reduceat(finished[places.order].astype(int), places.starts)


def _joined(parts: list[_Rows]) -> _Rows:
    width = max(part.order.shape[1] for part in parts)

    def column(name: str) -> np.ndarray:
        return np.concatenate([getattr(part, name) for part in parts])

    def table(name: str, fill: int) -> np.ndarray:
        blocks = (getattr(part, name) for part in parts)
        return np.concatenate(
            [np.pad(b, ((0, 0), (0, width - b.shape[1])), constant_values=fill) for b in blocks]
        )

    return _Rows(
        order=table("order", ABSENT),
        tied=table("tied", False),
        **{name: column(name) for name in ("n_finished", "instance", "run", "share", "n_runs")},
    )
