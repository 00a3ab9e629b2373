"""One value per instance and algorithm, with the runs summarised."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bayesrank._core.arrays import Floats, Ints, check_dense, group_sizes, group_starts
from bayesrank._core.validation import check_choice
from bayesrank.data.scores import Scores, record_losses
from bayesrank.data.tie_rule import Places, sort_into_places


@dataclass(frozen=True, kw_only=True)
class Cells:
    """The cells that hold a score, sorted by instance and algorithm.

    Attributes
    ----------
    loss : ndarray
        The summary, negated where higher is better; `inf` where failures make it infinite.
    failed_share : ndarray
        The share of failed runs where `loss` is `inf`, else 0.
    magnitude : ndarray
        The size of the inputs behind a derived value, and 0 for a raw score.
    """

    shape: tuple[int, int]
    instance_index: Ints
    algorithm_index: Ints
    loss: Floats
    failed_share: Floats
    magnitude: Floats
    n_runs: Ints
    instance_count: Floats

    def places(self, tolerance: float = 0.0) -> Places:
        """The cells of each instance, best first."""
        return sort_into_places(
            self.instance_index,
            self.loss,
            failed_share=self.failed_share,
            magnitude=self.magnitude,
            tolerance=tolerance,
        )

    def mean_ranks(self, tolerance: float = 0.0) -> Floats:
        """Each algorithm's mean mid-rank over the instances it ran on; NaN if there are none."""
        count = self.instance_count[self.instance_index]
        ranks = self.places(tolerance).mid_ranks()
        totals = np.bincount(self.algorithm_index, count * ranks, self.shape[1])
        with np.errstate(invalid="ignore"):
            return np.asarray(totals / np.bincount(self.algorithm_index, count, self.shape[1]))

    def table(self, values: Floats) -> Floats:
        """Spread one value per cell over (instance, algorithm), with NaN where not run."""
        check_dense(self.shape, "Select fewer algorithms or instances.")
        table = np.full(self.shape, np.nan)
        table[self.instance_index, self.algorithm_index] = values
        return table


def summarise_runs(results: Scores, how: Literal["mean", "median"] = "mean") -> Cells:
    """Summarise the runs of each algorithm on each instance."""
    check_choice("combine_runs", how, ("mean", "median"))
    data = results.data
    ran = ~np.isnan(data["score"].values)
    instance, algorithm = data["instance_index"].values[ran], data["algorithm_index"].values[ran]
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
    magnitude = np.where(n_runs > 1, inputs, 0.0)
    if "magnitude" in data:
        magnitude = np.maximum(
            magnitude, np.maximum.reduceat(data["magnitude"].values[ran], starts)
        )
    return Cells(
        shape=(data.sizes["instance"], data.sizes["algorithm"]),
        instance_index=instance[starts],
        algorithm_index=algorithm[starts],
        loss=summary,
        failed_share=np.where(np.isposinf(summary), failed_share, 0.0),
        magnitude=magnitude,
        n_runs=n_runs,
        instance_count=data["count"].values,
    )
