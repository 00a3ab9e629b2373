"""`PriorSensitivity`: the answer under other priors."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_estimate, format_number, mark
from bayesrank._core.reprs import Printable, Section
from bayesrank.data.selection import as_list
from bayesrank.models.terms import Intercept
from bayesrank.posterior import frames, strength
from bayesrank.posterior.checks.modes import Modes, moved_log_weights, moved_mean_weights
from bayesrank.posterior.checks.shrinkage import PULL_LIMIT
from bayesrank.posterior.display import caption
from bayesrank.posterior.state import FitState

Prior: TypeAlias = float | Literal["learned"]

_AS_FITTED = "as fitted"
# About the error against real refits, which sets the digits shown.
_ERROR = 0.01


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PriorSensitivity(Printable):
    """The answer under other priors, approximated. Get one from `Fit.prior_sensitivity`.

    Attributes
    ----------
    prob_best, prob_strongest : pandas.DataFrame
        A row per algorithm and a column per prior, the first being "as fitted".
    priors : pandas.DataFrame
        A row per prior: its `leader`, and the `shift` in the fitted leader's `prob_best`, in
        posterior standard deviations.
    leader : str
        The algorithm with the largest `prob_best`, as fitted.
    caption : str
        The study's size, direction and scope.
    """

    prob_best: pd.DataFrame
    prob_strongest: pd.DataFrame
    priors: pd.DataFrame
    leader: str
    caption: str

    @property
    def robust(self) -> bool:
        """Whether every prior keeps the leader, and within a standard deviation of its answer."""
        same = (self.priors["leader"] == self.leader).all()
        return bool(same and self.priors["shift"].abs().max() <= PULL_LIMIT)

    def _sections(self) -> list[Section]:
        shifts, leaders = self.priors["shift"], self.priors["leader"]
        prior = shifts.abs().idxmax()
        changed = leaders[leaders != self.leader]
        lead = (
            f"The leader changes to '{changed.iloc[0]}' under the prior {changed.index[0]}."
            if len(changed)
            else f"'{self.leader}' leads under every prior."
        )
        return [
            f"{self.caption} Approximate prob_best under other priors:",
            self.prob_best,
            f"{lead} The largest shift in the prob_best of '{self.leader}' is "
            f"{format_estimate(shifts[prior], 0.1)} posterior standard deviations, under the prior "
            f"{prior}.",
        ]


def prior_sensitivity(state: FitState, priors: Prior | Iterable[Prior] | None) -> PriorSensitivity:
    """See `Fit.prior_sensitivity`."""
    names, order = frames.algorithm_index(state), frames.best_first(state)
    state.model.need(Intercept)
    wanted = _usual_priors(state) if priors is None else _checked(priors)
    modes = Modes(state)
    best = {_AS_FITTED: frames.mean_weights(state)}
    strongest = {_AS_FITTED: strength.prob_strongest(frames.joined_draws(state))}
    for prior in wanted:
        label = prior if prior == "learned" else format_number(prior, 3)
        mode = modes.learned if prior == "learned" else modes.under(np.full((1, len(names)), prior))
        shift = modes.shift(mode)
        best[label] = moved_mean_weights(state, shift)
        strongest[label] = strength.prob_strongest(moved_log_weights(state, shift))

    def table(columns: dict[str, np.ndarray]) -> pd.DataFrame:
        frame = pd.DataFrame(columns, index=names).rename_axis(columns="prior").iloc[order]
        return mark(frame, probabilities=columns, mcse=_ERROR)

    prob_best = table(best)
    sd = max(frames.joined_draws(state, "weights")[:, order[0]].std(), 1e-12)
    moves = (prob_best.iloc[0] - prob_best.iloc[0, 0]) / sd
    by_prior = pd.DataFrame({"leader": prob_best.idxmax(), "shift": moves})
    return PriorSensitivity(
        prob_best=prob_best,
        prob_strongest=table(strongest),
        priors=mark(by_prior, estimates=["shift"], mcse=0.1),
        leader=names[order[0]],
        caption=caption(state, None, "equal-tailed"),
    )


def _usual_priors(state: FitState) -> list[Prior]:
    own, n_algorithms = state.evidence.settings.prior, len(state.evidence.results.algorithms)
    usual: dict[Prior, None] = dict.fromkeys([1 / n_algorithms, 0.5, 1.0, 2.0, "learned"])
    return [prior for prior in usual if own not in (prior, (prior,) * n_algorithms)]


def _checked(priors: Prior | Iterable[Prior]) -> list[Prior]:
    if not (listed := as_list(priors)):
        raise InputError('`priors=` is empty. Give positive numbers or "learned".')
    for prior in listed:
        number = isinstance(prior, Real) and not isinstance(prior, bool)
        if not (0 < prior < np.inf if number else isinstance(prior, str) and prior == "learned"):
            raise InputError(f'`priors=` holds {prior!r}. Give positive numbers or "learned".')
    return [prior if prior == "learned" else float(prior) for prior in listed]
