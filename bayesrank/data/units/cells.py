"""One score per unit of evidence and algorithm, in long form."""

from dataclasses import dataclass, replace

import numpy as np

from bayesrank._core.arrays import (
    Floats,
    Ints,
    check_dense,
    group_sizes,
    group_starts,
    place_in_group,
)
from bayesrank._core.errors import InputError
from bayesrank._core.validation import check_choice
from bayesrank.data.scores import Scores, cell_of_records, record_losses, record_magnitudes
from bayesrank.data.tie_rule import Places, sort_into_places
from bayesrank.data.units.table import Summary, Units


@dataclass(frozen=True, kw_only=True)
class Cells:
    """The cells of a table with a row per unit and a column per algorithm.

    Attributes
    ----------
    loss : ndarray of shape (n_cells,)
        The score, negated where higher is better; `inf` where failures make it infinite.
    failed_share : ndarray of shape (n_cells,)
        The share of failed runs where `loss` is `inf`, else 0.
    magnitude : ndarray of shape (n_cells,)
        The size of the inputs behind a derived value, and 0 for a raw score.
    instance, count, weight : ndarray of shape (n_rows,)
        Each row's (first) instance, how often the row was observed, and what it weighs each time.
    """

    n_algorithms: int
    row: Ints
    algorithm: Ints
    loss: Floats
    failed_share: Floats
    magnitude: Floats
    instance: Ints
    count: Floats
    weight: Floats

    def places(self, tolerance: float = 0.0) -> Places:
        """The cells of each row, best first."""
        return sort_into_places(
            self.row,
            self.loss,
            failed_share=self.failed_share,
            magnitude=self.magnitude,
            tolerance=tolerance,
        )

    def mean_ranks(self, tolerance: float = 0.0) -> Floats:
        """Each algorithm's mean mid-rank over the rows that it is in; NaN if there are none."""
        count, ranks = (self.count * self.weight)[self.row], self.places(tolerance).mid_ranks()
        totals = np.bincount(self.algorithm, count * ranks, self.n_algorithms)
        with np.errstate(invalid="ignore"):
            return np.asarray(totals / np.bincount(self.algorithm, count, self.n_algorithms))

    def losses_of(self, algorithm: int) -> Floats:
        """One algorithm's losses, in the order of the rows."""
        return self.loss[self.algorithm == algorithm]

    def tables(self, columns: Ints | None = None) -> Floats:
        """`loss` (NaN where not run), `failed_share` and `magnitude`, each as (row, column)."""
        columns = np.arange(self.n_algorithms) if columns is None else columns
        check_dense((len(self.count), len(columns)), "Select fewer algorithms or instances.")
        place = np.full(self.n_algorithms, -1)
        place[columns] = np.arange(len(columns))
        kept = np.flatnonzero(place[self.algorithm] >= 0)
        tables = np.zeros((3, len(self.count), len(columns)))
        tables[0] = np.nan
        values = [self.loss[kept], self.failed_share[kept], self.magnitude[kept]]
        tables[:, self.row[kept], place[self.algorithm[kept]]] = values
        return tables


def cells_of(results: Scores, units: Units, how: Summary = "mean") -> Cells:
    """The scores in each of these units."""
    if units.kind == "run":
        return run_cells(results)
    cells = summarise_runs(results, how)
    if units.kind == "family":
        if results.higher_is_better is None:
            raise InputError(
                "The direction differs by instance, so a family has no mean score. Normalise the "
                "scores first."
            )
        return _family_means(cells, units)
    return replace(cells, weight=units.portion / units.copies)


def _family_means(cells: Cells, units: Units) -> Cells:
    """A row per family. Means over different instances do not compare, so any gap leaves a gap."""
    family, n_families = units.of_instance, len(units.labels)
    keys, cell = np.unique(
        family[cells.row] * cells.n_algorithms + cells.algorithm, return_inverse=True
    )
    row, algorithm = np.divmod(keys, cells.n_algorithms)
    n_scored = np.bincount(family[np.unique(cells.row)], minlength=n_families)
    if not (whole := np.bincount(cell) == n_scored[row]).any():
        raise InputError(
            "No algorithm has scores on all instances of any family, so families have no mean "
            'scores to compare. Count gaps as failures with `missing="worst"`, or use `br.fit`.'
        )
    share = units.portion[cells.row] / np.bincount(cell, units.portion[cells.row])[cell]
    loss, failed_share = (np.bincount(cell, share * x) for x in (cells.loss, cells.failed_share))
    magnitude = np.zeros(len(keys))
    inputs = np.where(np.isfinite(cells.loss), np.abs(cells.loss), 0)
    np.maximum.at(magnitude, cell, np.maximum(inputs, cells.magnitude))
    return Cells(
        n_algorithms=cells.n_algorithms,
        row=row[whole],
        algorithm=algorithm[whole],
        loss=np.where(failed_share > 0, np.inf, loss)[whole],
        failed_share=np.round(failed_share[whole], 12),  # equal shares must tie
        magnitude=magnitude[whole],
        instance=np.unique(family, return_index=True)[1],
        count=units.copies,
        weight=np.bincount(family, units.portion),
    )


def run_cells(results: Scores, run: Ints | None = None) -> Cells:
    """A row per instance and `run`, blank scores included. By default runs meet in their order."""
    (instance, algorithm), loss = cell_of_records(results), record_losses(results)
    if run is None:  # runs are sorted by id, so matching ids have equal places
        run = place_in_group(group_starts(instance, algorithm), len(loss))
    width = results.data.sizes["run"]
    keys, row = np.unique(instance.astype(np.int64) * width + run, return_inverse=True)
    return Cells(
        n_algorithms=len(results.algorithms),
        row=row,
        algorithm=algorithm,
        loss=loss,
        failed_share=np.isposinf(loss).astype(float),
        magnitude=record_magnitudes(results),
        instance=keys // width,
        count=results.data["count"].values[keys // width],
        weight=np.ones(len(keys)),
    )


def summary_of_runs(combine_runs: str | None) -> Summary:
    """What stands for an algorithm's runs on an instance, where one score must."""
    return "median" if combine_runs == "median" else "mean"


def summarise_runs(results: Scores, how: Summary = "mean") -> Cells:
    """A row per instance, with the runs of each algorithm summarised."""
    check_choice("combine_runs", how, ("mean", "median"))
    data = results.data
    ran = ~np.isnan(data["score"].values)
    instance, algorithm = (index[ran] for index in cell_of_records(results))
    loss = record_losses(results)[ran]
    starts = group_starts(instance, algorithm)
    n_runs = group_sizes(starts, len(loss))
    failed_share = np.add.reduceat(np.isposinf(loss).astype(float), starts) / n_runs
    with np.errstate(invalid="ignore"):
        if how == "mean":
            summary = np.add.reduceat(loss / np.repeat(n_runs, n_runs), starts)
            inputs = np.maximum.reduceat(np.where(np.isfinite(loss), np.abs(loss), 0), starts)
        else:
            ordered = loss[np.lexsort((loss, np.repeat(starts, n_runs)))]
            low, high = ordered[starts + (n_runs - 1) // 2], ordered[starts + n_runs // 2]
            summary = low / 2 + high / 2
            inputs = np.where(np.isfinite(summary), np.maximum(np.abs(low), np.abs(high)), 0)
    summary[np.isnan(summary)] = np.inf  # a failure outweighs an infinitely good run
    magnitude = np.maximum.reduceat(record_magnitudes(results)[ran], starts)
    return Cells(
        n_algorithms=len(results.algorithms),
        row=instance[starts],
        algorithm=algorithm[starts],
        loss=summary,
        failed_share=np.where(np.isposinf(summary), failed_share, 0.0),
        magnitude=np.maximum(magnitude, np.where(n_runs > 1, inputs, 0.0)),
        instance=np.arange(len(results.instances)),
        count=data["count"].values,
        weight=np.ones(len(results.instances)),
    )
