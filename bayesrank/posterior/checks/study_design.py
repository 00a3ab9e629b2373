"""The design of a study without its outcome: who met, in which group, and how often."""

from dataclasses import dataclass, replace

import numpy as np

from bayesrank._core.arrays import Floats, Ints, distinct_rows
from bayesrank.data.rankings.rankings import ABSENT, Rankings
from bayesrank.models.families import Family
from bayesrank.posterior.state import FitState


@dataclass(frozen=True, kw_only=True, eq=False)
class Lineups:
    """Rankings that the model cannot tell apart beforehand, merged into a row each.

    `entrants` has shape (n_lineups, width) and ends in `ABSENT`. Only the first `n_placed` places
    of a ranking are seen, because of failures or `depth=`.
    """

    entrants: Ints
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
            n_placed=self.n_placed[rows],
            group=self.group[rows],
            count=self.count[rows] / times[rows],
        )


def lineups_of(rankings: Rankings, group: Ints, n_placed: Ints) -> Lineups:
    """Merge the informative rankings, given the group and the places seen of each."""
    keep = rankings.informative
    entrants = -np.sort(-rankings.order[keep], axis=1)
    group, n_placed = group[keep], n_placed[keep]
    first, which = distinct_rows(np.column_stack([group, n_placed, entrants]).astype(np.int32))
    return Lineups(
        entrants=entrants[first],
        n_placed=n_placed[first],
        group=group[first],
        count=np.bincount(which, rankings.count[keep], len(first)).astype(float),
    )


def rankings_as_trials(state: FitState) -> Rankings:
    """The covered rankings, weighted so that a count of 1 is at most one independent trial.

    Pooled runs of one instance may well be copies of each other, which says nothing against the
    ranking model, so together they count as one trial.
    """
    rankings, evidence = state.rankings, state.evidence
    if rankings.unit != "run" or len(evidence.results.instances) == 1:
        return rankings
    if evidence.model.by_instance:
        return rankings
    copies = evidence.results.data["count"].values
    runs = np.bincount(rankings.instance_index, rankings.count, len(copies)) / copies
    if not runs.any():
        return rankings
    return replace(rankings, count=rankings.count / np.average(runs, weights=runs * copies))
