"""A family of observed counts beside what the model expects of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank.posterior.checks.tails import two_sided_pvalue

ALPHA = 0.05
# No model is exactly right, so enough data make any gap significant. One below this is not news.
SMALLEST_GAP = 0.02


@dataclass(frozen=True, kw_only=True, eq=False)
class Counts:
    """Successes out of `trials`, with the `mean` and `variance` of their posterior predictive.

    `observed` shares ties evenly. However they were broken, the count would lie between `fewest`
    and `most`.
    """

    trials: Floats
    observed: Floats
    fewest: Floats
    most: Floats
    mean: Floats
    variance: Floats

    @cached_property
    def pvalue(self) -> Floats:
        """With Bonferroni's correction, which holds however the counts depend on each other."""
        each = two_sided_pvalue(
            self.fewest, self.most, trials=self.trials, mean=self.mean, variance=self.variance
        )
        return np.asarray(np.minimum(each * max(int(np.count_nonzero(self.trials)), 1), 1.0))

    @cached_property
    def gap(self) -> Floats:
        """The observed share less the expected one."""
        return self.share(self.observed - self.mean)

    def share(self, count: Floats) -> Floats:
        """`count` as a share of the trials, and NaN where there were none."""
        return np.asarray(count / np.where(self.trials > 0, self.trials, np.nan))

    def misfit(self, alpha: float = ALPHA) -> Bools:
        """Where the gap is both significant and large enough to matter."""
        return (self.pvalue < alpha) & (np.abs(self.gap) >= SMALLEST_GAP)

    def worst_first(self, alpha: float = ALPHA) -> Ints:
        """The positions of the misfits, the most surprising first."""
        surprise = np.abs(self.observed - self.mean) / np.sqrt(self.variance + 1)
        order = np.argsort(-surprise, kind="stable")
        return order[self.misfit(alpha)[order]]
