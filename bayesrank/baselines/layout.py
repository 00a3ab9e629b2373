"""Choosing the unit of evidence, and laying `Results` out as `Blocks`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats, Ints, group_starts, place_in_group
from bayesrank._core.errors import InputError, listing, warn
from bayesrank._core.validation import check_choice, check_nonnegative
from bayesrank.baselines.blocks import Blocks
from bayesrank.data.descriptors.strata import stratify
from bayesrank.data.rankings.from_scores import paired_instances
from bayesrank.data.rankings.gaps import count_gaps, gaps_as_failures
from bayesrank.data.rankings.run_summaries import summarise_runs
from bayesrank.data.results import Results
from bayesrank.data.scores import record_losses

By: TypeAlias = str | Sequence[str] | None
CombineRuns: TypeAlias = Literal["mean", "median", "pool"] | None
Missing: TypeAlias = Literal["skip", "worst"]

MAX_ENTRIES = 30_000_000
WHOLE_STUDY = ""
_GAPS_SPELT_OUT = 3


@dataclass(frozen=True, kw_only=True)
class Treatment:
    """What to do with repeated runs, gaps and near ties. `pairwise` describes the options."""

    combine_runs: CombineRuns = None
    missing: Missing = "skip"
    tolerance: float = 0.0

    def __post_init__(self) -> None:
        if self.combine_runs is not None:
            check_choice("combine_runs", self.combine_runs, ("mean", "median", "pool"))
        check_choice("missing", self.missing, ("skip", "worst"))
        check_nonnegative("tolerance", self.tolerance)


def as_results(source: Any, higher_is_better: bool | None = None) -> Results:
    """`source` if it is `Results`, and otherwise what `bayesrank.read` makes of it."""
    if not isinstance(source, Results):
        from bayesrank.readers import read

        return read(source, higher_is_better=higher_is_better)
    if higher_is_better is not None and higher_is_better != source.higher_is_better:
        raise InputError(
            f"These results already state their direction ({source.direction}). "
            "Leave `higher_is_better=` out, or read them again."
        )
    return source


def has_repeated_runs(results: Results) -> bool:
    """Whether any algorithm has several scores on one instance."""
    ran = ~np.isnan(results.data["score"].values)
    keys = (results.data[f"{dim}_index"].values[ran] for dim in ("instance", "algorithm"))
    return len(group_starts(*keys)) < int(ran.sum())


def unpaired_strata(results: Results, by: By, treatment: Treatment) -> By:
    """The strata of a test of independent runs: each instance, unless the user says otherwise."""
    unasked = by is None and treatment.combine_runs is None and len(results.instances) > 1
    return "instance" if unasked and has_repeated_runs(results) else by


def lay_out(
    results: Results, treatment: Treatment, by: By = None, *, keep_runs: bool = False
) -> dict[str, Blocks]:
    """The blocks of each stratum, or those of `WHOLE_STUDY`.

    The instance is the unit, unless runs are pooled or each stratum has just one instance.
    `keep_runs` is for methods that keep instances apart themselves.
    """
    if treatment.missing == "worst":
        results = gaps_as_failures(results)
    strata = None if by is None else stratify(results, by)
    alone = len(results.instances) == (1 if strata is None else len(strata.labels))
    how, repeated = treatment.combine_runs, has_repeated_runs(results)
    by_run = repeated and (keep_runs or how == "pool" or (how is None and alone))
    if keep_runs and not repeated:
        raise InputError("No instance has repeated runs to resample. Leave `stratified=` out.")
    notes = _notes_on_gaps(results)
    if by_run and not alone and not keep_runs:
        notes.append(
            "Runs are pooled across instances as if they were independent, so p-values and "
            'intervals are too small. Leave `combine_runs="pool"` out to count each instance once.'
        )
    for note in notes:
        warn(note)
    summary: Literal["mean", "median"] = "median" if how == "median" else "mean"
    instance, tables = _runs(results) if by_run else _summaries(results, summary)
    blocks = Blocks(
        results=results,
        loss=tables[0],
        failed_share=tables[1],
        magnitude=tables[2],
        instance=instance,
        unit="run" if by_run else "instance",
        paired=not by_run or bool(paired_instances(results).all()),
        pooled=by_run and not alone,
        summary=summary if repeated and not by_run else None,
        tolerance=float(treatment.tolerance),
        notes=tuple(notes),
    )
    blocks = _repeated_by_count(blocks)
    if strata is None:
        return {WHOLE_STUDY: blocks}
    rows = pd.Series(blocks.instance).groupby(strata.of_instance[blocks.instance]).indices
    return {strata.labels[stratum]: blocks.take(rows[stratum]) for stratum in sorted(rows)}


def whole_study(results: Results, treatment: Treatment) -> Blocks:
    """The blocks, without strata."""
    return lay_out(results, treatment)[WHOLE_STUDY]


def stacked(
    frames: Mapping[str, pd.DataFrame], caption: str, notes: Iterable[str] = ()
) -> pd.DataFrame:
    """One table from that of each stratum, with its caption and notes in `attrs`."""
    table = frames[WHOLE_STUDY] if WHOLE_STUDY in frames else pd.concat(frames, names=["stratum"])
    table.attrs.update(caption=caption, notes=list(dict.fromkeys(notes)))
    return table


def notes_by_stratum(notes: Mapping[str, Sequence[str]]) -> list[str]:
    """The notes of all strata, each under its stratum's label unless all have it."""
    everywhere = set.intersection(*map(set, notes.values()))
    return [
        note if note in everywhere else f"{label}: {note}"
        for label, own in notes.items()
        for note in own
    ]


def require_rivals(results: Results) -> None:
    """Refuse to compare one algorithm with nothing."""
    ran = ~np.isnan(results.data["score"].values)
    present = np.unique(results.data["algorithm_index"].values[ran])
    if len(present) < 2:
        raise InputError(
            f"Only '{results.algorithms[present[0]]}' has scores, so there is nothing to compare. "
            "Give at least two algorithms."
        )


def _summaries(results: Results, how: Literal["mean", "median"]) -> tuple[Ints, Floats]:
    cells = summarise_runs(results, how)
    instance, row = np.unique(cells.instance_index, return_inverse=True)
    values = [cells.loss, cells.failed_share, cells.magnitude]
    return instance, _spread(results, row, cells.algorithm_index, values)


def _runs(results: Results) -> tuple[Ints, Floats]:
    data, loss = results.data, record_losses(results)
    instance, algorithm = data["instance_index"].values, data["algorithm_index"].values
    # Runs are sorted by id, so matching ids have equal places.
    place = place_in_group(group_starts(instance, algorithm), len(loss))
    ran, width = ~np.isnan(loss), int(place.max()) + 1
    keys, row = np.unique((instance.astype(np.int64) * width + place)[ran], return_inverse=True)
    magnitude = data["magnitude"].values if "magnitude" in data else np.zeros(len(loss))
    values = [loss[ran], np.isposinf(loss[ran]).astype(float), magnitude[ran]]
    return keys // width, _spread(results, row, algorithm[ran], values)


def _spread(results: Results, row: Ints, column: Ints, values: list[Floats]) -> Floats:
    shape = int(row.max()) + 1, len(results.algorithms)
    _check_size(*shape)
    tables = np.zeros((len(values), *shape))
    tables[0] = np.nan
    tables[:, row, column] = values
    return tables


def _repeated_by_count(blocks: Blocks) -> Blocks:
    count = blocks.results.data["count"].values
    if (count == 1).all():
        return blocks
    if (count % 1).any():
        raise InputError(
            f"The count of {listing(blocks.results.descriptors.index[count % 1 > 0])} is not a "
            "whole number. The classical tests need to know how often each ordering was observed."
        )
    repeats = count[blocks.instance]
    _check_size(repeats.sum(), len(blocks.algorithms))
    return blocks.take(np.repeat(np.arange(len(repeats)), repeats.astype(int)))


def _check_size(n_rows: float, n_algorithms: int) -> None:
    if n_rows * n_algorithms > MAX_ENTRIES:
        raise InputError(
            f"The classical tests take a table of at most {MAX_ENTRIES:,} entries, and this one "
            f"has {n_rows:,.0f} x {n_algorithms:,}. Select fewer algorithms or instances."
        )


def _notes_on_gaps(results: Results) -> list[str]:
    data, ran = results.data, ~np.isnan(results.data["score"].values)
    gaps = count_gaps(results)
    lacking = np.flatnonzero(gaps.to_numpy().any(axis=1))
    if not lacking.size:
        return []
    parts = []
    for position in lacking[:_GAPS_SPELT_OUT]:
        name, (n_instances, n_runs) = results.algorithms[position], gaps.iloc[position]
        own = data["instance_index"].values[ran & (data["algorithm_index"].values == position)]
        absent = listing(results.descriptors.index.delete(own), 5)
        places = [absent] * bool(n_instances) + [f"{n_runs:,} of its runs"] * bool(n_runs)
        parts.append(f"'{name}' has no score on {', nor on '.join(places)}")
    if len(lacking) > _GAPS_SPELT_OUT:
        parts.append(f"{len(lacking) - _GAPS_SPELT_OUT:,} more have gaps")
    return [f'{"; ".join(parts)}. Gaps are left out; `missing="worst"` counts them as failures.']
