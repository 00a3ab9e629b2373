"""`BestCurves`: who is best at each effort, and what follows for a choice."""

from dataclasses import dataclass
from itertools import pairwise
from numbers import Real

import numpy as np
import pandas as pd
import xarray as xr

from bayesrank._core.arrays import Floats, Ints, group_sizes, group_starts
from bayesrank._core.errors import BayesrankWarning, InputError
from bayesrank._core.formatting import format_percent, mark, set_apart, visible
from bayesrank._core.validation import check_probability
from bayesrank.data.traces.best_so_far import effort_text

UNDECIDED = -1
SURE = 0.95


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BestCurves:
    """The posterior at each effort. Get one from `prob_best_curves`.

    Attributes
    ----------
    data : xarray.Dataset
        Over (effort, algorithm): the columns of `Fit.summary`, such as `prob_best`, `ci_low`,
        `ci_high`, `prob_strongest` and `win_share`, and `mcse`. Over effort: `max_rhat`,
        `min_ess_bulk`, `min_ess_tail`, `divergences`, `converged`, `tie_share`, and
        `solved_share`, the share of instances on which any run has a solution. Its attribute
        `seed`, passed as `rng` to `bayesrank.fit`, repeats the fit at any one effort.
    warnings : tuple of BayesrankWarning
        The warnings of the fits, gathered by kind.
    warnings_by_effort : pandas.DataFrame
        Every warning of every fit: `effort`, `category` and `message`.
    """

    data: xr.Dataset
    warnings: tuple[BayesrankWarning, ...]
    warnings_by_effort: pd.DataFrame

    def leaders(self, *, threshold: float = SURE) -> pd.DataFrame:
        """The stretches of effort with one leader, and the undecided ones between them.

        An algorithm leads where its `prob_strongest` is at least `threshold`.

        Returns
        -------
        pandas.DataFrame
            A row per stretch: its `first_effort` and `last_effort`, whether it is `decided`, the
            `leader` (missing if not), and the `front_runners`: all that have the largest
            `prob_best` somewhere in it. Crossings among them are undecided.
        """
        leader, efforts, names = self._leader(threshold), self._efforts, self._names
        names = np.array([*names, None])  # so that UNDECIDED picks None
        prob_best = self.data["prob_best"].fillna(-1).values
        front = names[np.where(prob_best.max(axis=1) < 0, UNDECIDED, prob_best.argmax(axis=1))]
        starts = group_starts(leader)
        stops = starts + group_sizes(starts, len(leader))
        decided = leader[starts] != UNDECIDED
        return pd.DataFrame(
            {
                "first_effort": efforts[starts],
                "last_effort": efforts[stops - 1],
                "decided": decided,
                "leader": names[leader[starts]],
                "front_runners": [
                    tuple(name for name in dict.fromkeys(front[start:stop]) if name is not None)
                    for start, stop in zip(starts, stops, strict=True)
                ],
            }
        )

    def leader_changes(self, *, threshold: float = SURE) -> pd.DataFrame:
        """Each change from one sure leader to another. See `leaders` for lesser crossings.

        Returns
        -------
        pandas.DataFrame
            A row per change: `before` last has a `prob_strongest` of at least `threshold` at
            `effort_low`, and `after` first has it at `effort_high`.
        """
        leader, efforts, names = self._leader(threshold), self._efforts, self._names
        rows = [
            (names[leader[low]], names[leader[high]], efforts[low], efforts[high])
            for low, high in pairwise(np.flatnonzero(leader != UNDECIDED))
            if leader[low] != leader[high]
        ]
        return pd.DataFrame(rows, columns=["before", "after", "effort_low", "effort_high"])

    def best_for(self, budget: float, *, factor: float = 1.0) -> pd.DataFrame:
        """The algorithms for a budget, best choice first.

        A budget between two efforts of the curves counts as the smaller: nothing is interpolated.
        Put it in `efforts=` for its own fit.

        Parameters
        ----------
        budget : float
            In the unit of the curves.
        factor : float
            The budget is only known to lie between `budget / factor` and `budget * factor`,
            evenly on a logarithmic axis.

        Returns
        -------
        pandas.DataFrame
            `prob_best` and `prob_strongest`, averaged over the budget, and `lowest_prob_best`,
            at the worst budget in the range. `attrs["caption"]` says which efforts were used.
        """
        shares = self._budget_shares(budget, factor)
        used = self.data.isel(effort=shares > 0)
        shares, efforts = shares[shares > 0], used["effort"].values
        frame = pd.DataFrame(
            {
                "prob_best": shares @ used["prob_best"].values,
                "prob_strongest": shares @ used["prob_strongest"].values,
                "lowest_prob_best": used["prob_best"].values.min(axis=0),
            },
            index=pd.Index(self._names, name="algorithm"),
        ).sort_values("prob_best", ascending=False, kind="stable")
        within = f", known within a factor of {factor:g}" * (factor > 1)
        frame.attrs["caption"] = (
            f"The choice for {effort_text(budget)} {self.data.attrs['unit']}{within}, from the "
            f"fit{'s' * (len(efforts) > 1)} at {span_text(efforts[0], efforts[-1])} "
            f"({self.data.attrs['direction']})."
        )
        mark(frame, probabilities=["prob_strongest"], mcse=0.01)
        error = float(used["mcse"].max())
        return mark(frame, probabilities=["prob_best", "lowest_prob_best"], mcse=error)

    def never_best(self, *, threshold: float = SURE, start: float | None = None) -> tuple[str, ...]:
        """The algorithms that are probably best at no budget.

        At each effort, the probability that another is stronger is at least `threshold`. Since
        that holds for each of many equals, its own must also be at most half of an even share.

        Parameters
        ----------
        threshold : float
        start : float, optional
            The smallest budget of interest. By default, the first effort at which half of the
            instances have a solution: before that, nothing could rule any algorithm out.
        """
        threshold = _checked_threshold(threshold)
        counted = self._efforts >= (self._start if start is None else _positive("start", start))
        if not counted.any():
            raise InputError(f"`start=` is past the last effort, {effort_text(self._efforts[-1])}.")
        limit = min(1 - threshold + 1e-12, 0.5 / len(self._names))
        beaten = self.data["prob_strongest"].values[counted] <= limit
        return tuple(self._names[beaten.all(axis=0)])

    def sentences(self, *, threshold: float = SURE) -> list[str]:
        """The findings in words: who leads where, each change, and who is never best."""
        unit, stretches = self.data.attrs["unit"], self.leaders(threshold=threshold)
        sure = f"a probability of at least {format_percent(threshold)}"
        found = []
        for row in stretches.itertuples():
            span = span_text(row.first_effort, row.last_effort)
            where = f"{'At' if row.first_effort == row.last_effort else 'From'} {span} {unit}"
            if row.decided:
                found.append(f"{where}, {row.leader} is the strongest, with {sure}.")
            else:
                ahead = f" (front-runners: {', '.join(map(set_apart, row.front_runners))})"
                found.append(f"{where}, the lead is undecided{ahead * bool(row.front_runners)}.")
        found += [
            f"The lead passes from {row.before} to {row.after} between "
            f"{effort_text(row.effort_low)} and {effort_text(row.effort_high)} {unit}."
            for row in self.leader_changes(threshold=threshold).itertuples()
        ]
        if never := self.never_best(threshold=threshold):
            span = span_text(self._start, self._efforts[-1])
            found.append(
                f"Probably best at no budget ({span} {unit}): {', '.join(map(set_apart, never))}."
            )
        return found

    def __repr__(self) -> str:
        caveats = (f"Warning: {warning}" for warning in self.warnings)
        return "\n".join(map(visible, [self.data.attrs["caption"], *self.sentences(), *caveats]))

    @property
    def _efforts(self) -> Floats:
        return self.data["effort"].values

    @property
    def _names(self) -> np.ndarray:
        return self.data["algorithm"].values.astype(object)

    @property
    def _start(self) -> float:
        solved = self.data["solved_share"].values
        return float(self._efforts[np.argmax(solved >= min(0.5, solved.max()))])

    def _leader(self, threshold: float) -> Ints:
        strongest = self.data["prob_strongest"].values
        sure, unknown = strongest >= _checked_threshold(threshold), np.isnan(strongest)
        # Outlasting a rival whose runs were cut short is not beating it.
        complete = (unknown == unknown.all(axis=0)).all(axis=1)
        return np.where(sure.any(axis=1) & complete, sure.argmax(axis=1), UNDECIDED)

    def _budget_shares(self, budget: float, factor: float) -> Floats:
        """The chance that the budget falls on each step of the curves."""
        (low, high), efforts = budget_range(budget, factor), self._efforts
        last = np.inf if self.data.attrs["holds_for_ever"] else efforts[-1]
        if low < efforts[0] * (1 - 1e-12) or high > last * (1 + 1e-12):
            raise InputError(
                f"The curves cover {span_text(efforts[0], efforts[-1])} {self.data.attrs['unit']}, "
                f"and say nothing of all budgets at {span_text(low, high)}. Choose a budget and a "
                "`factor=` within them."
            )
        edges = np.append(efforts, np.inf)
        if factor == 1:
            return np.asarray(np.diff(edges > budget * (1 + 1e-12)), dtype=float)
        overlap = np.diff(np.log(np.clip(edges, low, high)))
        return np.asarray(overlap / overlap.sum())


def budget_range(budget: float, factor: float) -> tuple[float, float]:
    """The ends of a budget that is known within a factor."""
    budget = _positive("budget", budget)
    if _positive("factor", factor) < 1:
        raise InputError(f"`factor=` is {factor:g}. Give a number of at least 1.")
    return budget / factor, budget * factor


def span_text(low: float, high: float) -> str:
    """A range of efforts, or one.

    >>> span_text(10, 2000), span_text(5, 5)
    ('10 to 2,000', '5')
    """
    return effort_text(low) if low == high else f"{effort_text(low)} to {effort_text(high)}"


def _positive(option: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise InputError(f"The {option} is {value!r}. Give a finite, positive number.")
    return float(value)


def _checked_threshold(threshold: float) -> float:
    if check_probability("threshold", threshold) <= 0.5:
        raise InputError(f"`threshold=` is {threshold:g}, which two could reach. Give over 0.5.")
    return float(threshold)
