"""How the posterior would move under another prior or other data, judged by how its mode moves.

The difference of two modes cancels most of the error in taking a mode for the mean.
"""

from functools import cached_property

import numpy as np
from scipy.special import digamma

from bayesrank._core.arrays import Floats, normalised
from bayesrank._core.errors import ConvergenceWarning, InputError, warn
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.models.surface import Mode, Surface
from bayesrank.models.terms import Intercept
from bayesrank.models.terms.intercept import LOG_CONCENTRATION_SD
from bayesrank.posterior.frames import mean_weights
from bayesrank.posterior.state import FitState

_DRAWS_FOR_MEANS = 200
_MOST_SECANT_STEPS, _CLOSE_ENOUGH = 10, 0.04


def concentration_of(state: FitState) -> Floats:
    """The fit's prior, (copy or 1, algorithm); its geometric posterior mean if it was learned."""
    prior = state.model.need(Intercept).prior
    if prior != "learned":
        return np.array([prior], dtype=float)
    typical = np.exp(np.log(state.posterior["concentration"].values).mean(axis=(0, 1)))
    return np.outer(typical, np.ones(len(state.model.algorithms)))


class Modes:
    """The modes of a fit. Parts without a Dirichlet get a normal prior as wide as their draws."""

    def __init__(self, state: FitState) -> None:
        if not state.model.has_prior:
            raise InputError(
                "This check is not applicable: here it needs the posterior's mode, and so the "
                "priors, which only your model knows."
            )
        self._state, mixture = state, state.mixture
        self._loadings = [mixture.loadings(part) for part in state.model.parts]
        self._surface = Surface(state.model, state.evidence.rankings, self._loadings)
        self._priors, guess = [], []
        for part in state.model.parts:
            draws = mixture.values(part, mixture.spaced(_DRAWS_FOR_MEANS))
            if part.variable.prior == "Dirichlet":
                # The log of the mean, because a weak prior gives log-weights a long lower tail.
                guess.append(normalised(np.logaddexp.reduce(draws, axis=0)))
                self._priors.append(concentration_of(state))
            else:
                guess.append(draws.mean(axis=0))
                self._priors.append(np.asarray(1 / draws.var(axis=-1, ddof=1).mean()))
        self.fitted = _checked(self._surface.mode(self._priors, Mode(coefficients=guess)))

    def under(self, concentration: Floats, start: Mode | None = None) -> Mode:
        """The mode under another Dirichlet prior, given in the shape (copy or 1, algorithm)."""
        self._state.model.need(Intercept)
        priors = [concentration, *self._priors[1:]]
        return _checked(self._surface.mode(priors, start or self.fitted))

    def given(self, rankings: Rankings) -> Mode:
        """The mode given other rankings."""
        surface = Surface(self._state.model, rankings, self._loadings)
        return _checked(surface.mode(self._priors, self.fitted))

    @cached_property
    def learned(self) -> Mode:
        """The mode under `prior="learned"`, with the concentration at its own posterior mode."""
        mode = self.fitted
        if self._state.model.need(Intercept).prior == "learned":
            return mode
        n_copies, n_algorithms = mode.coefficients[0].shape
        position = np.full((n_copies, 1), np.log(self._priors[0]).mean())
        slope, curvature = self._evidence_slope(position, mode), np.asarray(n_algorithms / 2 + 1)
        for _ in range(_MOST_SECANT_STEPS):
            step = np.clip(slope / curvature, -2, 2)
            position = position + step
            mode = self.under(np.exp(position) * np.ones(n_algorithms), mode)
            previous, slope = slope, self._evidence_slope(position, mode)
            curvature = np.maximum((previous - slope) * step / (step**2 + 1e-12), 1)
            if np.abs(slope / curvature).max() < _CLOSE_ENOUGH:
                break
        return mode

    def shift(self, mode: Mode) -> Floats:
        """How the first stage's log-weights in the covered groups move: (group, algorithm)."""
        groups = self._state.mixture.groups
        end, start = (self._surface.log_weights(each, groups)[0] for each in (mode, self.fitted))
        return normalised(end) - normalised(start)

    def _evidence_slope(self, log_concentration: Floats, mode: Mode) -> Floats:
        """The derivative of the log posterior of each log concentration, given the mode.

        It needs the mean log-weights, which lie below the mode by as much as in a Dirichlet
        posterior with the same number of places won.
        """
        concentration, centres = np.exp(log_concentration), mode.coefficients[0]
        places = self._surface.discounted(0, self._surface.information[0], self._priors)
        shape = concentration + places
        total = shape.sum(axis=1, keepdims=True)
        mean = centres + digamma(shape) - np.log(shape) - digamma(total) + np.log(total)
        expected = digamma(concentration) - digamma(centres.shape[1] * concentration)
        surprise = (mean - expected).sum(axis=1, keepdims=True)
        return np.asarray(concentration * surprise - log_concentration / LOG_CONCENTRATION_SD**2)


def moved_mean_weights(state: FitState, shift: Floats) -> Floats:
    """Each algorithm's `prob_best` once the groups' log-weights have moved by `shift`."""
    mixture = state.mixture
    means = np.exp(mixture.spread(_DRAWS_FOR_MEANS)[0]).mean(axis=0)
    with np.errstate(divide="ignore"):
        moved = mixture.shares @ np.exp(normalised(np.log(means) + shift))
    # As a ratio, the Monte Carlo error of these few draws cancels.
    weights = mean_weights(state) * moved / np.maximum(mixture.shares @ means, 1e-300)
    return np.asarray(weights / weights.sum())


def moved_log_weights(state: FitState, shift: Floats) -> Floats:
    """The draws of the overall log-weights after the same move: (draw, algorithm)."""
    mixture = state.mixture
    return np.concatenate([mixture.averaged(normalised(b[0] + shift)) for b in mixture.blocks()])


def _checked(mode: Mode) -> Mode:
    if not mode.converged:
        warn(
            "The search for the posterior's mode did not converge, so the answers under another "
            "prior or without an instance are rough. Fit again with that change to get them.",
            ConvergenceWarning,
        )
    return mode
