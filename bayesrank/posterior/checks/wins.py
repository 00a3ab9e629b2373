"""The win check: does each algorithm come first as often as the model expects, and where?"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesrank._core.arrays import Bools, Floats, Ints, normalised, spans
from bayesrank._core.formatting import format_number
from bayesrank.data.rankings.rankings import ABSENT, Rankings
from bayesrank.models.families.tied_winners import tied_winners
from bayesrank.models.groups import grouped
from bayesrank.models.terms import CovariatesTerm, StrataTerm
from bayesrank.models.terms.strata import STRATUM
from bayesrank.posterior.checks.counts import ALPHA, SMALLEST_GAP, SuccessCounts
from bayesrank.posterior.checks.study_design import lineups_of, rankings_as_trials
from bayesrank.posterior.observed import first_places
from bayesrank.posterior.state import FitState

# The expected wins are smooth in the weights, so a few hundred draws pin them down.
_MOST_DRAWS, _FEWEST_DRAWS, _CELL_BUDGET = 400, 32, 60_000
# The joint test's share of alpha. The rest is for a single count that is far out among many.
_JOINT_SHARE = 0.8
# Beyond this, the draws are too few to tell how much of a count's variance the fit leaves.
_MOST_ABSORBED = 0.6
_FEW_VALUES, _MOST_RANGES, _PER_RANGE = 6, 5, 10


@dataclass(frozen=True, kw_only=True, eq=False)
class Wins:
    """First places as (part, algorithm), in one of `n_tests` ways to divide the instances."""

    parts: list[str]
    counts: SuccessCounts
    n_tests: int

    @cached_property
    def pvalue(self) -> float:
        """Of all these counts together, corrected for the other ways."""
        joint = self.counts.joint_pvalue / _JOINT_SHARE
        return min(self.n_tests * min(joint, self.counts.pvalue.min() / (1 - _JOINT_SHARE)), 1.0)

    def misfit(self, alpha: float = ALPHA) -> Bools:
        """If the test fails: the counts that are significant alone, and the one most to blame."""
        counts = self.counts
        notable = (np.abs(counts.gap) >= SMALLEST_GAP) & (self.pvalue < alpha)
        notable &= counts.own_pvalue < alpha
        blame = notable * counts.deviance
        return np.asarray(notable & ((counts.pvalue < alpha) | (blame == blame.max())))


def check_wins(state: FitState, shift: Floats | float = 0.0) -> list[Wins]:
    """On the whole, then within strata and along covariates, with log-weights moved by `shift`."""
    rankings, mixture = rankings_as_trials(state), state.mixture
    if not len(rankings.count):
        return []
    group = mixture.groups.of_instance[rankings.instance_index]
    lineups, of_ranking = lineups_of(replace(rankings, depth=1), group)
    n_draws = int(np.clip(_CELL_BUDGET // lineups.entrants.size, _FEWEST_DRAWS, _MOST_DRAWS))
    draws, divisions = mixture.spread(n_draws), _divisions(state, np.unique(group))
    k, n_draws = len(rankings.algorithms), draws.shape[1]
    cells = [part[lineups.group, None] * k + lineups.entrants.clip(0) for _, part in divisions]
    # Per way to divide: the mean and the variance of the wins, given each draw.
    given = [np.zeros((2, n_draws, len(parts) * k)) for parts, _ in divisions]
    mean_chance = np.zeros((len(lineups.count), k + 1))
    for span in spans(n_draws, lineups.entrants.size):
        chance = np.exp(normalised(lineups.log_weights(draws[0, span] + shift)))
        mean_chance[np.arange(len(mean_chance))[:, None], lineups.entrants] += chance.sum(axis=0)
        wins = chance * lineups.count[:, None]
        for moments, cell in zip(given, cells, strict=True):
            slot = np.arange(len(wins))[:, None, None] * moments.shape[2] + cell
            for moment, values in zip(moments[:, span], (wins, wins * (1 - chance)), strict=True):
                moment.flat = np.bincount(slot.ravel(), values.ravel(), moment.size)
    chance, first = (
        mean_chance[of_ranking[:, None], rankings.order] / n_draws,
        first_places(rankings),
    )
    shared = won = first / first.sum(axis=1, keepdims=True)
    if state.model.family.ties == "unknown":
        won = tied_winners(chance, draws[-1].mean(axis=0)[group[:, None], rankings.order], first)
    return [
        Wins(
            parts=parts,
            counts=_counts(rankings, part[group], moments, chance, won, shared),
            n_tests=len(divisions),
        )
        for (parts, part), moments in zip(divisions, given, strict=True)
    ]


def _counts(
    rankings: Rankings, part: Ints, moments: Floats, chance: Floats, won: Floats, shared: Floats
) -> SuccessCounts:
    """The last three are per place: its chance to win, its win, and that with ties shared evenly.

    Runs and ties split a unit's win, which leaves the share `step` of the variance of whole wins.
    The fit has seen these wins, and so absorbs the share that is the posterior variance of their
    mean. What runs save in variance it may lose again, to a prior that they do not outweigh.
    """
    k, row = len(rankings.algorithms), np.nonzero(entered := rankings.order != ABSENT)[0]
    cell, count = part[row] * k + rankings.order[entered], rankings.count[row]
    chance, won, shared, n_cells = chance[entered], won[entered], shared[entered], moments.shape[2]
    trials, observed, wins, whole = (
        np.bincount(cell, count * values, n_cells)
        for values in (1, shared, won, won * (1 - 2 * chance) + chance**2)
    )
    unit = rankings.unit_index[row].astype(np.int64)
    in_cell, which = np.unique(unit * n_cells + cell, return_inverse=True)
    squares = np.bincount(which, count * (won - chance)) ** 2 / rankings.copies[in_cell // n_cells]
    split = np.bincount(in_cell % n_cells, squares, n_cells)
    # One unit as in the whole study steadies each estimate, and one unsplit unit steadies that.
    step = (split + (split.sum() + 1) / (whole.sum() + 1)) / (whole + 1)
    variance = moments[1].mean(axis=0)
    absorbed = np.minimum(moments[0].var(axis=0) / np.maximum(variance, 1e-100), _MOST_ABSORBED)
    step = (1 - absorbed) * (step + np.maximum(1 - step, 0) * absorbed)
    mean = np.clip(moments[0].mean(axis=0) + observed - wins, 0, trials)
    counts = {"trials": trials, "observed": observed, "tested": observed}
    counts |= {"mean": mean, "variance": variance * step, "step": step}
    return SuccessCounts(**{name: values.reshape(-1, k) for name, values in counts.items()})


def _divisions(state: FitState, seen: Ints) -> list[tuple[list[str], Ints]]:
    """The parts' labels and each group's part: the whole, the strata, the covariates' ranges."""
    groups, model = state.mixture.groups, state.model
    strata, term = model.find(StrataTerm), model.find(CovariatesTerm)
    found = [([""], np.zeros(len(groups), dtype=int))]
    columns: dict[str, np.ndarray] = {}

    def label(members: Bools) -> str:
        words = [strata.labels[groups.columns[STRATUM][members][0]]] if strata else []
        for covariate in term.covariates if term else ():
            if term and (name := term.column(covariate)) in columns:
                values = groups.columns[name][members]
                ends = dict.fromkeys(map(format_number, (values.min(), values.max())))
                words.append(f"{covariate.descriptor}={' to '.join(ends)}")
        return ", ".join(dict.fromkeys(words))

    def divide() -> None:
        part = grouped(columns, groups.sizes).of_instance
        if len(np.unique(part[seen])) > len(np.unique(found[-1][1][seen])):
            found.append(([label(part == each) for each in range(part.max() + 1)], part))

    if strata:
        columns[STRATUM] = groups.columns[STRATUM]
        divide()
    if term:
        room = groups.sizes.sum() / _PER_RANGE / len(found[-1][0])
        n_ranges = int(np.clip(room ** (1 / len(term.covariates)), 2, _MOST_RANGES))
        for name in map(term.column, term.covariates):
            values, shares = groups.columns[name], np.arange(1, n_ranges) / n_ranges
            cuts = np.quantile(values, shares, weights=groups.sizes, method="inverted_cdf")
            few = len(np.unique(values)) <= _FEW_VALUES
            columns[name] = values if few else np.searchsorted(cuts, values)
        divide()
    return found
