"""The Bayesian bootstrap (Rubin, 1981) of means over the units of evidence.

Every unit gets an exponential weight, the same for all quantities, so that pairing is kept. A share
of wins, a pair's win rate, a mean rank and a mean score are all such means.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse, special

from bayesrank._core.arrays import Floats, Ints, spans

Table: TypeAlias = Floats | sparse.csr_array

DRAWS = 4000
# Units are drawn one by one where they are few, or hold this much of some quantity's variance.
_FEW_UNITS, _NOTABLE_SHARE = 500, 0.01
_VALUES_PER_BATCH = 2**20


@dataclass(frozen=True)
class Means:
    """For each quantity, the sum of its `totals` over the sum of its `sizes`.

    Attributes
    ----------
    totals, sizes : dense or sparse arrays of shape (n_units, n_quantities)
        A unit's size is what it weighs in that mean: 0 where an algorithm did not run. Its total is
        its value times its size. One column of sizes serves all quantities.
    copies : ndarray of shape (n_units,)
        How many independent units each row stands for.

    Examples
    --------
    >>> won = Means(np.array([[1.0], [0.0]]), np.ones((2, 1)), copies=np.array([7.0, 3.0]))
    >>> won.share_interval(0.95).round(3).ravel().tolist()  # Beta(7.5, 3.5)
    [0.394, 0.907]
    """

    totals: Table
    sizes: Table
    copies: Floats

    @property
    def observed(self) -> Floats:
        """The means themselves."""
        return np.asarray((self.copies @ self.totals) / (self.copies @ self.sizes))

    def share_interval(self, level: float) -> Floats:
        """The ends of each mean's interval, for values from 0 to 1. See `share_interval`."""
        totals, sizes = self.totals, self.sizes
        parts = totals, sizes, totals * totals, totals * sizes, sizes * sizes
        return share_interval(*(self.copies @ part for part in parts), level=level)

    def draws(self, rng: np.random.Generator, n_draws: int = DRAWS) -> Floats:
        """Joint posterior draws of the means, as (draw, quantity); NaN where there is no unit.

        Units that are alike share one gamma weight. Where many remain, the sum of those that
        matter little is drawn as one normal vector, so the cost hardly grows with their number.
        """
        means = self._distinct(rng)
        n_quantities = means.totals.shape[1]
        values = sparse.hstack([means.totals, means.sizes], format="csr")
        if values.nnz > 0.1 * np.prod(values.shape):
            values = values.toarray()
        notable = means._notable_units()
        rest = np.setdiff1d(np.arange(len(means.copies)), notable)
        sums = _normal_sums(values[rest], means.copies[rest], n_draws, rng)
        exact, copies = values[notable].T, means.copies[notable]
        for rows in spans(n_draws, len(copies), _VALUES_PER_BATCH):
            sums[rows] += (exact @ gamma_weights(copies, len(sums[rows]), rng)).T
        with np.errstate(invalid="ignore"):
            return np.asarray(sums[:, :n_quantities] / sums[:, n_quantities:])

    def padded(self, ends: Floats, each: float = 0.5) -> "Means":
        """With an imagined unit of weight `each` at both `ends`, of shape (2, quantity).

        Without them the bootstrap is certain that what it never saw cannot happen.
        """
        totals, sizes, k = sparse.csr_array(self.totals), self.sizes, self.totals.shape[1]
        typical = self.copies @ (sizes * sizes) / (self.copies @ sizes)
        if sizes.shape[1] == 1:
            sizes = sparse.csr_array(sizes) @ sparse.csr_array(np.ones((1, k)))
        imagined = sparse.vstack([sparse.diags_array(typical * np.ones(k))] * 2, format="csr")
        return Means(
            sparse.vstack([totals, imagined * ends.reshape(-1, 1)], format="csr"),
            sparse.vstack([sparse.csr_array(sizes), imagined], format="csr"),
            np.append(self.copies, np.full(2 * k, each)),
        )

    def cautious_draws(
        self, ends: Floats, rng: np.random.Generator, n_draws: int = DRAWS, each: float = 0.5
    ) -> Floats:
        """Draws for values without bounds: `padded`, with a spread as uncertain as in a t-test."""
        padded, sizes = self.padded(ends, each), self.sizes
        centre, n = padded.observed, (self.copies @ sizes) ** 2 / (self.copies @ (sizes * sizes))
        deviations = padded.draws(rng, n_draws) - centre
        widening = np.sqrt((n + 1) * (n + 2) / n / rng.chisquare(n, (n_draws, len(n))))
        return np.asarray(centre + deviations * widening)

    def _distinct(self, rng: np.random.Generator) -> "Means":
        """Equal rows as one. They are found by a random projection, which others never share."""
        totals, sizes = sparse.csr_array(self.totals), sparse.csr_array(self.sizes)
        keys = totals @ rng.random(totals.shape[1]) + sizes @ rng.random(sizes.shape[1])
        _, first, which = np.unique(keys, return_index=True, return_inverse=True)
        return Means(totals[first], sizes[first], np.bincount(which, self.copies))

    def _notable_units(self) -> Ints:
        """Those without which the central limit theorem holds for every quantity."""
        if len(self.copies) <= _FEW_UNITS:
            return np.arange(len(self.copies))
        centre = (self.copies @ self.totals) / np.maximum(self.copies @ self.sizes, 1e-300)
        notable = []
        for part in (self.totals - self.sizes * centre[None], self.sizes):
            squares = sparse.coo_array(part * part)
            least = _NOTABLE_SHARE * (self.copies @ squares)
            notable.append(squares.row[squares.data > np.atleast_1d(least)[squares.col]])
        return np.union1d(*notable)


def contrast_draws(
    table: Floats,
    copies: Floats,
    weight: Floats,
    step: float,
    rng: np.random.Generator,
    n_draws: int = DRAWS,
) -> Floats:
    """Cautious draws of the means of a table's columns, of which only the differences hold.

    Each difference gets one imagined unit in all, as far out as any seen, and at least `step`.
    """
    mean, k = np.average(table, axis=0, weights=copies * weight), table.shape[1]
    # What all columns share in a unit cancels in every comparison.
    residual = table - mean - (table - mean).mean(axis=1, keepdims=True)
    reach = np.maximum(np.abs(residual).max(axis=0) * k / (k - 1), step)
    means = Means(residual * weight[:, None], weight[:, None], copies)
    return np.asarray(mean + means.cautious_draws(np.array([reach, -reach]), rng, n_draws, 0.25))


def share_interval(
    total: Floats, size: Floats, total_2: Floats, product: Floats, size_2: Floats, *, level: float
) -> Floats:
    """Equal-tailed intervals of means of values from 0 to 1, as (2, quantity); NaN without units.

    The arguments are sums over the units: of totals, sizes, squared totals, totals times sizes, and
    squared sizes. Two pseudo-units of weight 1/2 are added, at 0 and at 1, and the Beta with the
    bootstrap's mean and variance stands in for draws. For values of 0 and 1 that is exactly
    Jeffreys' Beta(wins + 1/2, losses + 1/2). As usual, the interval reaches a share of 0 or 1.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        observed, typical = total / size, size_2 / size
        n = size / typical + 1
        mean = (total / typical + 0.5) / n
        squares = (total_2 - 2 * mean * product + mean**2 * size_2) / typical**2
        variance = (squares + (mean**2 + (1 - mean) ** 2) / 2) / (n * (n + 1))
    concentration, tail = mean * (1 - mean) / variance - 1, (1 - level) / 2
    low, high = (
        special.betaincinv(mean * concentration, (1 - mean) * concentration, area)
        for area in (tail, 1 - tail)
    )
    return np.clip([np.minimum(low, observed), np.maximum(high, observed)], 0, 1)


def gamma_weights(copies: Floats, n_draws: int, rng: np.random.Generator) -> Floats:
    """Unnormalised Dirichlet weights of shape (unit, draw). Exponentials are the fastest."""
    weights = rng.standard_exponential((len(copies), n_draws))
    other = copies != 1
    weights[other] = rng.standard_gamma(copies[other, None], (other.sum(), n_draws))
    return weights


def _normal_sums(values: Table, copies: Floats, n_draws: int, rng: np.random.Generator) -> Floats:
    """Draws with the mean and covariance of the gamma-weighted sums of the rows."""
    if not len(copies):
        return np.zeros((n_draws, values.shape[1]))
    covariance = sparse.csr_array(values.T @ (values * copies[:, None])).toarray()
    scale = np.sqrt(covariance.diagonal())  # so that small columns keep their digits
    divisor = np.where(scale > 0, scale, 1)
    spread, axes = np.linalg.eigh(covariance / divisor / divisor[:, None])
    root = axes * np.sqrt(np.where(spread > 1e-13 * spread[-1], spread, 0)) @ axes.T * scale
    return np.asarray(copies @ values + rng.standard_normal((n_draws, len(root))) @ root)
