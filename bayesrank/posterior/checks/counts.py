"""Observed counts beside what the model expects of them, and how surprising they are."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.special import betainc, gammainc, gammaincc, gammaln, kl_div

from bayesrank._core.arrays import Floats

ALPHA = 0.05
# No model is exactly right, so enough data make any gap significant. One below this is not news.
SMALLEST_GAP = 0.02
_TINY = 1e-100


@dataclass(frozen=True, kw_only=True, eq=False)
class SuccessCounts:
    """Successes out of `trials`, each worth `step`, with the `mean` and `variance` expected.

    Trials with unequal chances vary less than a binomial with their mean (Hoeffding), and have a
    lighter tail than a shifted Poisson with their variance (Bennett). The first is exact for like
    trials, and the second far tighter where most outcomes are nearly certain. The tighter is used.
    `tested` is the count nearest to the mean that ties allow, where they get that benefit.
    """

    trials: Floats
    observed: Floats
    tested: Floats
    mean: Floats
    variance: Floats
    step: Floats | float = 1.0

    @cached_property
    def pvalue(self) -> Floats:
        """With Bonferroni's correction, which holds however the counts depend on each other."""
        return np.minimum(self.own_pvalue * max(int(np.count_nonzero(self.trials)), 1), 1)

    @cached_property
    def own_pvalue(self) -> Floats:
        """Two-sided, for each count alone."""
        trials, count, mean, variance = self._in_steps
        chance = np.clip(mean / trials, _TINY, 1 - 1e-16)
        spread = np.maximum(variance / (trials * chance * (1 - chance)), 1)
        successes = np.clip(count, _TINY, trials) / spread
        binomial = betainc(successes, trials / spread - successes + 1, chance)
        tail = np.minimum(binomial, gammainc(variance + count - mean, variance))
        return np.where(count - mean > 1e-9, np.minimum(2 * tail, 1), 1)

    @cached_property
    def deviance(self) -> Floats:
        """Each count's likelihood-ratio statistic, which is chi-square unless it is sparse."""
        trials, count, mean, variance = self._in_steps
        binomial = kl_div(count, mean) + kl_div(
            np.maximum(trials - count, 0), np.maximum(trials - mean, _TINY)
        )
        return np.asarray(2 * np.maximum(binomial, kl_div(variance + count - mean, variance)))

    @cached_property
    def joint_pvalue(self) -> float:
        """Of the summed deviance, where the counts along the last axis share out a fixed total.

        Its distribution is taken as the gamma with the right mean and variance. Those of a sparse
        count are a Poisson's, and two counts are correlated as in a multinomial. With very few
        trials that is too sure, so the result is kept above the smallest of the exact tails.
        """
        log_rates, *moments = _poisson_deviance()
        log_variance = np.log(self._in_steps[3])
        mean, variance = (np.interp(log_variance, log_rates, x, left=0) for x in moments)
        others = self.mean.sum(axis=-1, keepdims=True) - self.mean
        linked = np.sqrt(variance) * self.mean / np.maximum(others, _TINY)
        total = variance.sum() + 2 * (linked[..., 1:] * linked[..., :-1].cumsum(axis=-1)).sum()
        if not total:
            return 1.0
        tail = gammaincc(mean.sum() ** 2 / total, self.deviance.sum() * mean.sum() / total)
        return float(max(tail, self.own_pvalue.min()))

    @cached_property
    def gap(self) -> Floats:
        """The observed share less the expected one."""
        return self.share(self.observed - self.mean)

    def share(self, count: Floats) -> Floats:
        """`count` as a share of the trials, and NaN where there were none."""
        return np.asarray(count / np.where(self.trials > 0, self.trials, np.nan))

    @cached_property
    def _in_steps(self) -> Floats:
        """Trials, count, mean and variance. Too few successes count as too many failures."""
        count, mean = np.where(
            self.tested < self.mean,
            [self.trials - self.tested, self.trials - self.mean],
            [self.tested, self.mean],
        )
        scaled = np.array([self.trials, count, mean, self.variance / self.step]) / self.step
        return np.asarray(np.maximum(scaled, _TINY))


@cache
def _poisson_deviance() -> tuple[Floats, Floats, Floats]:
    """Log rates, and the mean and variance of a Poisson count's deviance at each."""
    rate, count = np.geomspace(1e-6, 50, 80)[:, None], np.arange(150)
    chance, deviance = (
        np.exp(count * np.log(rate) - rate - gammaln(count + 1)),
        2 * kl_div(count, rate),
    )
    mean = (chance * deviance).sum(axis=1)
    return np.log(rate[:, 0]), mean, (chance * deviance**2).sum(axis=1) - mean**2
