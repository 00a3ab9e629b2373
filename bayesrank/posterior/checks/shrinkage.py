"""Whether the prior pulls the leader down."""

from dataclasses import dataclass

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import ModelWarning
from bayesrank._core.formatting import format_estimate, format_probability
from bayesrank._core.notes import advised
from bayesrank.models.surface import Mode
from bayesrank.models.terms import Intercept, StrataTerm
from bayesrank.posterior import frames
from bayesrank.posterior.checks import kinds
from bayesrank.posterior.checks.modes import Modes, concentration_of, moved_mean_weights
from bayesrank.posterior.state import FitState

# In posterior standard deviations of the leader's weight.
PULL_LIMIT = 1.0
_WORTH_A_LOOK = 0.75
# The share of the pull that a prior learned from the data must undo too.
_BORNE_OUT = 0.4
_TWO_DIGITS = 0.01


@dataclass(frozen=True, kw_only=True, eq=False)
class Pull:
    """The leader's `prob_best` as `fitted`, and `freed` under the prior that `option` names.

    `shift` is how the groups' log-weights move, and `too_strong` whether to warn of it.
    """

    leader: str
    option: str
    fitted: float
    freed: float
    sd: float
    shift: Floats
    too_strong: bool


def prior_pull(state: FitState) -> Pull | None:
    """Compare the prior with a better one, unless the draws show that it hardly matters.

    With whole rankings the better one is 1/k, which leaves the leader all but unbiased. With
    `depth=` that overshoots where the algorithms are close, and a learned prior does better.
    """
    if (intercept := state.model.find(Intercept)) is None or intercept.prior == "learned":
        return None
    leader, names = int(frames.mean_weights(state).argmax()), state.evidence.results.algorithms
    weight = frames.joined_draws(state, "weights")[:, leader]
    fitted, sd = float(weight.mean()), float(weight.std())
    if not sd > 0 or (_is_symmetric(state) and _largest_gain(state, weight) < _WORTH_A_LOOK * sd):
        return None
    modes, weak = Modes(state), float(f"{1 / len(names):.2g}")

    def gain(mode: Mode) -> float:
        return moved_mean_weights(state, modes.shift(mode))[leader] - fitted

    if (state.evidence.settings.depth or len(names)) < len(names) - 1:
        option, better = '`prior="learned"`', modes.learned
    else:
        option = f"`prior={weak:g}`"
        better = modes.under(np.full((1, len(names)), weak))
    pull = gain(better)
    return Pull(
        leader=names[leader],
        option=option,
        fitted=fitted,
        freed=fitted + pull,
        sd=sd,
        shift=modes.shift(better),
        # Shrinking is right where the data agree with the prior, and one that favours some
        # algorithms is meant to pull.
        too_strong=_is_symmetric(state)
        and pull > PULL_LIMIT * sd
        and gain(modes.learned) > _BORNE_OUT * pull,
    )


def pull_warning(pull: Pull | None) -> ModelWarning | None:
    """Warn of a pull that is too strong."""
    if not (pull and pull.too_strong):
        return None
    finding = (
        f"The prior pulls the leader down: '{pull.leader}' has a probability of being best of "
        f"{format_probability(pull.fitted, _TWO_DIGITS)}, and would have about "
        f"{format_probability(pull.freed, _TWO_DIGITS).lstrip('>')} under a weaker one, which is "
        f"{format_estimate((pull.freed - pull.fitted) / pull.sd, 0.1)} posterior standard "
        "deviations more."
    )
    remedy = f"The algorithms are further apart than the prior expects, so fit with {pull.option}."
    return ModelWarning(advised(finding, remedy, kinds.PRIOR_PULL, pull.leader))


def _is_symmetric(state: FitState) -> bool:
    return len(set(state.evidence.settings.prior or ())) == 1


def _largest_gain(state: FitState, weight: Floats) -> float:
    """A generous guess, from the draws alone, at what the leader gains with no prior at all.

    The derivative of a posterior mean in the prior's strength is its covariance with the log prior.
    The reciprocal of the mean is extrapolated, as that is nearly linear in the strength.
    """
    draws = state.mixture.values(state.model.parts[0], np.arange(len(weight)))
    if state.model.copies:
        draws = draws[:, list(state.model.need(StrataTerm).covered(state.focus))]
    log_prior = (draws @ concentration_of(state)[0]).sum(axis=-1)
    products = (weight.mean() - weight) * (log_prior - log_prior.mean())
    slope = products.mean() + 2 * products.std() / np.sqrt(len(products))
    return float(slope / (1 - slope / weight.mean())) if slope < weight.mean() else np.inf
