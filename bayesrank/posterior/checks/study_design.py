"""The design of a study without its outcome: who met, in which group, and how often."""

from dataclasses import dataclass, replace

import numpy as np

from bayesrank._core.arrays import Bools, Floats, Ints, distinct_rows
from bayesrank.data.rankings.rankings import ABSENT, Rankings
from bayesrank.models.families import Family
from bayesrank.posterior.state import FitState


@dataclass(frozen=True, kw_only=True, eq=False)
class Lineups:
    """Rankings that the model cannot tell apart beforehand, merged into a row each.

    `entrants` has shape (n_lineups, width) and ends in `ABSENT`. Only the first `n_placed` places
    of a ranking are seen, because of failures or `depth=`, and those `tied` in no order.
    """

    entrants: Ints
    tied: Bools
    n_placed: Ints
    group: Ints
    count: Floats

    def log_weights(self, group_log_weights: Floats) -> Floats:
        """From (..., group, algorithm) to (..., lineup, width), with -inf for the absent."""
        gathered = group_log_weights[..., self.group[:, None], self.entrants]
        return np.where(self.entrants == ABSENT, -np.inf, gathered)

    def simulate(self, family: Family, log_weights: Floats, rng: np.random.Generator) -> Ints:
        """An ordering of each row, best first, from log-weights (stage, group, algorithm)."""
        places = family.simulate(self.log_weights(log_weights), rng)
        return np.take_along_axis(self.entrants, places, axis=1)

    def repeated(self, times: Ints) -> "Lineups":
        """Each row `times` over, sharing its count."""
        rows = np.repeat(np.arange(len(times)), times)
        return Lineups(
            entrants=self.entrants[rows],
            tied=self.tied[rows],
            n_placed=self.n_placed[rows],
            group=self.group[rows],
            count=self.count[rows] / times[rows],
        )


def lineups_of(rankings: Rankings, group: Ints, *, ties: bool = False) -> tuple[Lineups, Ints]:
    """Merge like rankings, and say which row each has. With `ties`, they keep the tied places."""
    entrants, n_placed = -np.sort(-rankings.order, axis=1), rankings.n_placed
    tied = rankings.tied & ties
    keys = [group, n_placed, entrants, np.packbits(tied, axis=1)]
    first, which = distinct_rows(np.column_stack(keys).astype(np.int32))
    lineups = Lineups(
        entrants=entrants[first],
        tied=tied[first],
        n_placed=n_placed[first],
        group=group[first],
        count=np.bincount(which, rankings.count, len(first)).astype(float),
    )
    return lineups, which


def rankings_as_trials(state: FitState) -> Rankings:
    """The covered rankings that compare anything, in units that are independent trials.

    Pooled runs of one instance may well be copies of each other, which says nothing against the
    ranking model, so together they count as one trial.
    """
    rankings, evidence = state.rankings, state.evidence
    rankings = rankings.take(rankings.informative & (rankings.count > 0))
    if rankings.unit != "run" or not len(count := rankings.count):
        return rankings
    unit: Ints = np.arange(len(count))
    copies = count
    if len(evidence.results.instances) > 1 and not evidence.model.by_instance:
        unit, copies = rankings.instance_index, evidence.results.data["count"].values
        runs = np.bincount(unit, count, len(copies)) / copies
        count = count / np.average(runs, weights=runs * copies)
    labels = np.empty(len(copies), dtype=object)
    return replace(rankings, count=count, unit_index=unit, unit_count=copies, unit_labels=labels)
