"""How the posterior would move under another prior or other data, judged by how its mode moves.

In log-weights the posterior is log-concave and its mode lies close to the mean weights (exactly
there with `depth=1`). The difference of two modes cancels most of the remaining error.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import digamma

from bayesrank._core.arrays import Floats
from bayesrank.data.rankings.rankings import ABSENT, Rankings
from bayesrank.models.priors import LOG_CONCENTRATION_SD
from bayesrank.posterior.checks.ascent import maximise
from bayesrank.posterior.checks.study_design import spread_draws, tied_blocks
from bayesrank.posterior.frames import mean_weights
from bayesrank.posterior.state import FitState

_DRAWS_FOR_MEANS = 200
_MOST_SECANT_STEPS, _CLOSE_ENOUGH = 10, 0.04


@dataclass(frozen=True, kw_only=True, eq=False)
class Mode:
    """A group's log-weights are a row of `centres` plus its design row times `effects`.

    The centres carry the Dirichlet prior: there is one, or one per independent stratum. The
    effects are the strata's deviations or the covariates' slopes.
    """

    centres: Floats
    effects: Floats


def prior_draws(state: FitState) -> Floats:
    """Draws of the log-weights that carry the Dirichlet prior: (chain, draw, centre, algorithm)."""
    posterior = state.posterior
    for name in ("population_log_weights", "centre_log_weights"):
        if name in posterior:
            return posterior[name].values[:, :, None]
    if "stratum_log_weights" in posterior:
        return posterior["stratum_log_weights"].values
    # With a focus `log_weights` would be the focus's, but the flat model has none.
    return posterior["log_weights"].values[:, :, None]


def concentration_of(state: FitState) -> Floats:
    """The fit's prior, (centre or 1, algorithm); its geometric posterior mean if it was learned."""
    prior = state.evidence.settings.prior
    if prior != "learned":
        return np.array([prior], dtype=float)
    typical = np.exp(np.log(state.posterior["concentration"].values).mean(axis=(0, 1)))
    return np.outer(typical, np.ones(len(state.evidence.results.algorithms)))


class Surface:
    """The log posterior of a fit's model, with the spread of its effects held at the draws'."""

    def __init__(self, state: FitState, rankings: Rankings | None = None) -> None:
        from bayesrank.models.kernels import total_log_likelihood

        evidence = state.evidence
        self._state, self._rankings = state, rankings or evidence.rankings
        self._group = evidence.instance_group[self._rankings.instance_index]
        self._n_groups = len(evidence.shares)
        self._likelihood = total_log_likelihood(self._rankings, self._group, self._n_groups)
        self._hierarchical = "population_log_weights" in state.posterior
        design = evidence.design
        self._design = design.matrix(design.groups.values) if design else None
        self._guess, self._precision = _guess_and_precision(state)

    @cached_property
    def fitted(self) -> Mode:
        """The mode under the fit's own prior."""
        return self.mode(concentration_of(self._state))

    def mode(self, concentration: Floats, start: Mode | None = None) -> Mode:
        """The mode under a Dirichlet prior, given in the shape (centre or 1, algorithm)."""
        start = start or self._guess
        n_centres = len(start.centres)
        origin = np.concatenate([start.centres, start.effects])
        placed = self._placed
        curvature = np.concatenate(
            [
                self._to_centres(placed) + concentration,
                self._to_effects(placed, 2) + self._precision,
            ]
        )
        unit = 1 / np.sqrt(curvature)

        def unpacked(steps: Floats) -> Mode:
            point = origin + steps.reshape(origin.shape) * unit
            return Mode(centres=normalised(point[:n_centres]), effects=point[n_centres:])

        def height(steps: Floats) -> tuple[float, Floats]:
            value, gradient = self._log_density(unpacked(steps), concentration)
            return value, (gradient * unit).ravel()

        return unpacked(maximise(height, np.zeros(origin.size)))

    @cached_property
    def learned(self) -> Mode:
        """The mode under `prior="learned"`, with the concentration at its own posterior mode."""
        if self._state.evidence.settings.prior == "learned":
            return self.fitted
        mode, concentration = self.fitted, concentration_of(self._state)
        n_centres, n_algorithms = mode.centres.shape
        position = np.full((n_centres, 1), np.log(concentration).mean())
        slope, curvature = self._evidence_slope(position, mode), np.asarray(n_algorithms / 2 + 1)
        for _ in range(_MOST_SECANT_STEPS):
            step = np.clip(slope / curvature, -2, 2)
            position = position + step
            mode = self.mode(np.exp(position) * np.ones(n_algorithms), mode)
            previous, slope = slope, self._evidence_slope(position, mode)
            curvature = np.maximum((previous - slope) * step / (step**2 + 1e-12), 1)
            if np.abs(slope / curvature).max() < _CLOSE_ENOUGH:
                break
        return mode

    def shift(self, start: Mode, end: Mode) -> Floats:
        """How the log-weights of the groups of `state.mixture` move: (group, algorithm)."""
        return self._in_focus(end) - self._in_focus(start)

    def _evidence_slope(self, log_concentration: Floats, mode: Mode) -> Floats:
        """The derivative of the log posterior of each centre's log concentration, given the mode.

        It needs the mean log-weights, which lie below the mode by as much as in a Dirichlet
        posterior with the same number of places won.
        """
        concentration, n_algorithms = np.exp(log_concentration), mode.centres.shape[1]
        places = self._to_centres(self._placed)
        if self._hierarchical:
            places = places / (1 + places / (self._precision * self._n_groups))
        shape = concentration + places
        total = shape.sum(axis=1, keepdims=True)
        mean = mode.centres + digamma(shape) - np.log(shape) - digamma(total) + np.log(total)
        expected = digamma(concentration) - digamma(n_algorithms * concentration)
        surprise = (mean - expected).sum(axis=1, keepdims=True)
        return np.asarray(concentration * surprise - log_concentration / LOG_CONCENTRATION_SD**2)

    def _log_density(self, point: Mode, concentration: Floats) -> tuple[float, Floats]:
        # The likelihood ignores the scale of a group's weights, so they need no normalising.
        value, slope = self._likelihood(self._log_weights(point))
        pull = self._precision * point.effects
        value += (point.centres * concentration).sum() - (pull * point.effects).sum() / 2
        prior_slope = concentration - concentration.sum(axis=1, keepdims=True) * np.exp(
            point.centres
        )
        return value, np.concatenate(
            [self._to_centres(slope) + prior_slope, self._to_effects(slope) - pull]
        )

    def _log_weights(self, point: Mode) -> Floats:
        if self._design is not None:
            return point.centres + self._design @ point.effects
        return point.centres + point.effects if self._hierarchical else point.centres

    def _to_centres(self, by_group: Floats) -> Floats:
        shared = len(self._guess.centres) == 1
        return by_group.sum(axis=0, keepdims=True) if shared else by_group

    def _to_effects(self, by_group: Floats, power: int = 1) -> Floats:
        if self._design is not None:
            return self._design.T**power @ by_group
        return by_group if self._hierarchical else by_group[:0]

    def _in_focus(self, point: Mode) -> Floats:
        focus, design = self._state.focus, self._state.evidence.design
        if focus is None:
            return normalised(self._log_weights(point))
        if design:
            return normalised(point.centres + design.matrix(focus.values) @ point.effects)
        if focus.kind == "new stratum":
            return point.centres
        return normalised(self._log_weights(point)[list(focus.groups)])

    @cached_property
    def _placed(self) -> Floats:
        """How many contested places each algorithm won in each group: about its information."""
        rankings, n_algorithms = self._rankings, len(self._rankings.algorithms)
        start, size = tied_blocks(rankings)
        contested = np.minimum(rankings.n_placed, rankings.n_entrants - 1)[:, None]
        won = np.clip(contested - start, 0, size) / size * rankings.count[:, None]
        present = rankings.order != ABSENT
        cell = self._group[:, None] * n_algorithms + rankings.order
        totals = np.bincount(cell[present], won[present], self._n_groups * n_algorithms)
        return totals.astype(float).reshape(self._n_groups, n_algorithms)


def moved_mean_weights(state: FitState, shift: Floats) -> Floats:
    """Each algorithm's `prob_best` once the groups' log-weights have moved by `shift`."""
    mixture = state.mixture
    means = np.exp(spread_draws(mixture.log_weights, _DRAWS_FOR_MEANS)).mean(axis=0)
    with np.errstate(divide="ignore"):
        moved = mixture.shares @ np.exp(normalised(np.log(means) + shift))
    # As a ratio, the Monte Carlo error of these few draws cancels.
    weights = mean_weights(state) * moved / np.maximum(mixture.shares @ means, 1e-300)
    return np.asarray(weights / weights.sum())


def moved_log_weights(state: FitState, shift: Floats, n_draws: int) -> Floats:
    """Draws of the overall log-weights after the same move: (draw, algorithm)."""
    mixture = state.mixture
    moved = normalised(spread_draws(mixture.log_weights, n_draws) + shift)
    with np.errstate(divide="ignore"):
        return np.asarray(np.logaddexp.reduce(moved + np.log(mixture.shares)[:, None], axis=1))


def _guess_and_precision(state: FitState) -> tuple[Mode, Floats]:
    """A start for the search, and the precision of a normal prior as wide as the effects' draws."""
    posterior, centres = state.posterior, spread_draws(prior_draws(state), _DRAWS_FOR_MEANS)
    # The log of the mean, because a weak prior gives the log-weights a long lower tail.
    start = normalised(np.logaddexp.reduce(centres, axis=0))
    if "slopes" in posterior:
        effects = spread_draws(posterior["slopes"].values, _DRAWS_FOR_MEANS)
    elif "population_log_weights" in posterior:
        effects = spread_draws(posterior["stratum_log_weights"].values, _DRAWS_FOR_MEANS) - centres
    else:
        return Mode(centres=start, effects=start[:0]), np.ones(())
    effects = effects - effects.mean(axis=-1, keepdims=True)
    n_algorithms = effects.shape[-1]
    variance = np.mean(effects**2) * n_algorithms / (n_algorithms - 1)
    return Mode(centres=start, effects=effects.mean(axis=0)), np.asarray(1 / variance)


def normalised(log_weights: Floats) -> Floats:
    """`log_softmax` without SciPy's overhead, which would be most of the cost of a small search."""
    shifted = log_weights - log_weights.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))
