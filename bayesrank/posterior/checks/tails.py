"""How surprising a count of successes is, from its predictive mean and variance alone."""

import numpy as np
from scipy.special import betainc, gammainc

from bayesrank._core.arrays import Floats

_TINY = 1e-300


def two_sided_pvalue(
    fewest: Floats, most: Floats, *, trials: Floats, mean: Floats, variance: Floats
) -> Floats:
    """The p-value of a count that ties leave anywhere between `fewest` and `most`.

    The count is given the benefit of the doubt, so that no way of breaking the ties would explain
    a small p-value.
    """
    too_many = _upper_tail(fewest, trials, mean, variance)
    too_few = _upper_tail(trials - most, trials, trials - mean, variance)
    return np.asarray(np.minimum(2 * np.minimum(too_many, too_few), 1.0))


def _upper_tail(count: Floats, trials: Floats, mean: Floats, variance: Floats) -> Floats:
    """The tighter of two tails, each of which errs towards a large p-value.

    Trials with unequal chances, or with outcomes between 0 and 1 such as the mean of an instance's
    runs, vary less than a binomial with their mean (Hoeffding), and have a lighter tail than a
    shifted Poisson with their variance (Bennett). The first is exact for like trials, and the
    second is far tighter where strata make most outcomes nearly certain.
    """
    trials, variance = np.maximum(trials, _TINY), np.maximum(variance, _TINY)
    excess = np.maximum(count - mean, 0)
    chance = np.clip(mean / trials, _TINY, 1 - 1e-16)
    spread = np.maximum(variance / np.maximum(trials * chance * (1 - chance), _TINY), 1)
    successes = np.clip(count, _TINY, trials) / spread
    binomial = betainc(np.maximum(successes, _TINY), trials / spread - successes + 1, chance)
    poisson = gammainc(variance + excess, variance)
    return np.where(excess > 1e-9 * trials, np.minimum(binomial, poisson), 1.0)
