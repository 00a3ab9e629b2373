"""Which descriptors would mend the wins of an algorithm that the model gets wrong.

A candidate must explain where the algorithm does well, and letting the algorithm's weight follow
it, with all else held fixed, must close most of the gap in its wins.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from operator import attrgetter
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from bayesrank._core.arrays import Floats, Ints
from bayesrank.data.rankings.rankings import ABSENT, Rankings
from bayesrank.posterior.state import FitState

_SIGNIFICANCE = 0.01
_GAP_LEFT = 0.5
_FEWEST_PER_STRATUM = 3
_MOST_PAIRED, _MOST_TRIED = 4, 4
_NEWTON_STEPS, _LONGEST_STEP = 7, 2.0
# Like a normal prior with a standard deviation of 3 on each change of the log-weight.
_RIDGE = 1 / 9


@dataclass(frozen=True, kw_only=True, eq=False)
class Candidate:
    """A value of `by=` or `covariates=`, and each ranking's stratum or standardised covariate."""

    option: Literal["by", "covariates"]
    terms: tuple[str, ...]
    values: np.ndarray

    @property
    def n_parameters(self) -> int:
        """The strata, or an intercept and a slope."""
        return int(self.values.max()) + 1 if self.option == "by" else 2

    def fitted(self, totals: Floats, weights: Floats, ridge: float) -> Floats:
        """Per ranking, the ridge regression of `totals / weights` with these weights."""
        if self.option == "by":
            cell = self.values
            return (np.bincount(cell, totals) / (np.bincount(cell, weights) + ridge))[cell]
        design = np.column_stack([np.ones(len(totals)), self.values])
        curvature = design.T * weights @ design + ridge * np.eye(2)
        return design @ np.linalg.solve(curvature, totals @ design)


@dataclass(frozen=True, kw_only=True, eq=False)
class _Races:
    """One algorithm's side of its rankings, place by place.

    `rivals` is the weight of the others still in the race over its own, `at_risk` whether it was
    still in the race itself, and `placed` whether it took a place that counts.
    """

    instance: Ints
    count: Floats
    rivals: Floats
    at_risk: Floats
    placed: Floats

    def slope_and_curvature(self, shift: Floats) -> tuple[Floats, Floats]:
        chance = 1 / (1 + self.rivals * np.exp(-shift)[:, None])
        expected = self.at_risk * chance
        curvature = np.einsum("ij,ij->i", expected, 1 - chance)
        return self.count * (self.placed - expected.sum(axis=1)), self.count * curvature

    def expected_wins(self, shift: Floats) -> float:
        return float(self.count @ (1 / (1 + self.rivals[:, 0] * np.exp(-shift))))


@dataclass(frozen=True, kw_only=True)
class _Trial:
    """How well a candidate explains the residuals; a lower `bic` is better."""

    bic: float
    pvalue: float
    candidate: Candidate


def mending_descriptors(
    state: FitState, rankings: Rankings, algorithm: int, wins: float
) -> Candidate | None:
    """The most telling `by=` or `covariates=` that brings the expected wins close to `wins`."""
    if state.evidence.results.descriptors.columns.empty:
        return None
    races = _races(state, state.model.family.evidence_on_weights(rankings), algorithm)
    unmoved = np.zeros(len(races.count))
    gap, (slope, _) = abs(wins - races.expected_wins(unmoved)), races.slope_and_curvature(unmoved)
    tested = _tested_candidates(state, races, slope)
    promising = [trial.candidate for trial in tested if trial.pvalue < _SIGNIFICANCE / len(tested)]
    for candidate in promising[:_MOST_TRIED]:
        if abs(wins - races.expected_wins(_best_shift(races, candidate))) <= _GAP_LEFT * gap:
            return candidate
    return None


def _races(state: FitState, rankings: Rankings, algorithm: int) -> _Races:
    row, place = np.nonzero((rankings.order == algorithm) & rankings.informative[:, None])
    start, size = (values[row, place] for values in rankings.tied_blocks())
    instance, order, n_placed = (
        rankings.instance_index[row],
        rankings.order[row],
        rankings.n_placed[row],
    )
    log_weights = state.mixture.spread(100)[0].mean(axis=0)
    group = state.mixture.groups.of_instance[instance][:, None]
    others = order[order != algorithm].reshape(len(row), -1)
    relative = np.exp(np.clip(log_weights - log_weights[:, [algorithm]], -100, 100))
    ratios = np.where(others == ABSENT, 0, relative[group, others])
    rivals = np.zeros(order.shape)
    rivals[:, :-1] = np.cumsum(ratios[:, ::-1], axis=1)[:, ::-1]
    stage = np.arange(order.shape[1])
    at_risk = np.clip(((start + size)[:, None] - stage) / size[:, None], 0, 1)
    return _Races(
        instance=instance,
        count=rankings.count[row],
        rivals=rivals,
        at_risk=at_risk * (stage < n_placed[:, None]),
        placed=np.clip(n_placed - start, 0, size) / size,
    )


def _best_shift(races: _Races, candidate: Candidate) -> Floats:
    shift = np.zeros(len(races.count))
    for step in range(_NEWTON_STEPS):
        slope, curvature = races.slope_and_curvature(shift)
        move = candidate.fitted(slope + curvature * shift, curvature, _RIDGE) - shift
        # Shrinking limits stop the overshoot where an algorithm is always first or always last.
        limit = _LONGEST_STEP * 0.85**step
        if candidate.option == "by":
            shift += np.clip(move, -limit, limit)
        else:
            shift += move * limit / max(np.abs(move).max() / 2, limit)
    return shift


def _tested_candidates(state: FitState, races: _Races, slope: Floats) -> list[_Trial]:
    """Candidates, best first: each descriptor alone, and pairs of the most telling ones."""
    evidence = state.evidence
    kept, terms = evidence.settings.by, evidence.settings.covariates
    complete = {
        str(name): column.to_numpy()[races.instance]
        for name, column in evidence.results.descriptors.items()
        if not column.isna().any()
    }
    if not set(kept) <= set(complete):
        return []
    codes = {name: pd.factorize(values)[0] for name, values in complete.items()}
    free = [name for name in complete if name not in kept and codes[name].any()]
    n_instances = len(np.unique(races.instance))

    def tested(candidates: list[Candidate]) -> list[_Trial]:
        roomy = (c for c in candidates if 1 < c.n_parameters <= n_instances / _FEWEST_PER_STRATUM)
        return sorted((_trial(c, slope, races, n_instances) for c in roomy), key=attrgetter("bic"))

    singles = tested([_strata(codes, (*kept, name)) for name in free])
    telling = [trial.candidate.terms[-1] for trial in singles[:_MOST_PAIRED]]
    others = [
        _strata(codes, (*kept, *pair)) for pair in combinations(sorted(telling, key=free.index), 2)
    ]
    others += [c for name in free for c in _covariates(terms, name, complete[name])]
    return sorted(singles + tested(others), key=attrgetter("bic"))


def _strata(codes: dict[str, Ints], names: tuple[str, ...]) -> Candidate:
    cell = codes[names[0]]
    for name in names[1:]:
        cell = pd.factorize(cell * (codes[name].max() + 1) + codes[name])[0]
    return Candidate(option="by", terms=names, values=cell)


def _covariates(terms: tuple[str, ...], name: str, values: np.ndarray) -> Iterator[Candidate]:
    if (
        values.dtype.kind not in "iuf"
        or not np.isfinite(values).all()
        or len(np.unique(values)) < 3
    ):
        return
    logarithmic = values.min() > 0 and values.max() > 10 * values.min()
    scaled = np.log(values) if logarithmic else values
    term = f"log({name})" if logarithmic else name
    if {name.casefold(), f"log({name.casefold()})"} & set(map(str.casefold, terms)):
        return
    standard = (scaled - scaled.mean()) / scaled.std()
    yield Candidate(option="covariates", terms=(*terms, term), values=standard)


def _trial(candidate: Candidate, slope: Floats, races: _Races, n_instances: int) -> _Trial:
    """Regress the algorithm's mean residuals per instance on the candidate, with an F-test."""
    residual = slope - races.count * slope.sum() / races.count.sum()
    weight = np.bincount(races.instance, races.count)
    total = (np.bincount(races.instance, residual) ** 2 / np.where(weight > 0, weight, 1)).sum()
    explained = max(float(residual @ candidate.fitted(residual, races.count, 1e-12)), 0.0)
    left = max(total - explained, 1e-9 * total, 1e-100)
    between, within = candidate.n_parameters - 1, n_instances - candidate.n_parameters
    return _Trial(
        bic=n_instances * np.log(left) + between * np.log(n_instances),
        pvalue=float(fdtrc(between, within, explained / between / (left / within))),
        candidate=candidate,
    )
