"""One-sided p-values for `a` successes of `n` being a higher rate than `b` of `m`."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank._core.errors import InputError

MAX_UNCONDITIONAL_RUNS = 1000
_BISECTIONS = 30
_SAME_STATISTIC = 1e-10


def taillard_pvalues(a: ArrayLike, n: ArrayLike, b: ArrayLike, m: ArrayLike) -> Floats:
    """The maximum over p of P(Bin(n, p) >= a) P(Bin(m, p) <= b), element by element."""
    a, n, b, m = np.broadcast_arrays(*(np.asarray(count, dtype=float) for count in (a, n, b, m)))
    certain = (a == 0) | (b == m)
    first = np.maximum(a, 1), n - a + 1
    second = np.maximum(m - b, 1), b + 1
    # Both factors are Beta distribution functions and so log-concave: the product has one peak,
    # where their logarithms have opposite slopes. The arcsine scale resolves rates near 0 and 1.
    low, high = np.zeros(a.shape), np.full(a.shape, np.pi / 2)
    for _ in range(_BISECTIONS):
        angle = (low + high) / 2
        p, q = np.sin(angle) ** 2, np.cos(angle) ** 2
        rising = _log_slope(*first, p) > _log_slope(*second, q)
        low, high = np.where(rising, angle, low), np.where(rising, high, angle)
    return np.where(certain, 1.0, special.betainc(*first, p) * special.betainc(*second, q))


def _log_slope(r: Floats, s: Floats, p: Floats) -> Floats:
    """The logarithm of the Beta(r, s) density over its distribution function."""
    density = special.xlogy(r - 1, p) + special.xlog1py(s - 1, -p) - special.betaln(r, s)
    with np.errstate(divide="ignore"):
        return np.asarray(density - np.log(special.betainc(r, s, p)))


def all_outcomes(n: int, m: int) -> tuple[Ints, Ints]:
    """Every `a` as a column and every `b` as a row."""
    if max(n, m) > MAX_UNCONDITIONAL_RUNS:
        raise InputError(
            f"This goes through every outcome, and takes at most {MAX_UNCONDITIONAL_RUNS:,} runs "
            f"a side, not {max(n, m):,}. Use Fisher's test, which loses little at this size."
        )
    return np.arange(n + 1)[:, None], np.arange(m + 1)[None, :]


def pooled_z(n: int, m: int) -> Floats:
    """Barnard's statistic for each outcome (a, b): the difference in rates over its error."""
    a, b = all_outcomes(n, m)
    variance = (a + b) * (n + m - a - b) * (n * m / (n + m))
    return np.asarray((a * m - b * n) / np.sqrt(np.where(variance > 0, variance, 1.0)))


def fisher_table(n: int, m: int) -> Floats:
    """Boschloo's statistic for each outcome (a, b): Fisher's one-sided p-value."""
    tail = _chance_given_total(n, m)
    for row in range(n - 1, -1, -1):
        tail[row, 1:] += tail[row + 1, :-1]
    return np.asarray(np.minimum(tail, 1.0))


def chance_as_extreme(extremeness: Floats, observed: float) -> float:
    """The largest chance, under any common rate, of an outcome as extreme as `observed`."""
    return largest_chance(extremeness >= observed - _SAME_STATISTIC * abs(observed))


def largest_chance(region: Bools) -> float:
    """The maximum over a common success rate of the chance that (a, b) falls in `region`."""
    n, m = region.shape[0] - 1, region.shape[1] - 1
    a, b = all_outcomes(n, m)
    # Given the total number of successes, the chance of the region does not depend on the rate.
    given_total = np.bincount((a + b).ravel(), (_chance_given_total(n, m) * region).ravel())
    totals = np.arange(n + m + 1)
    ways = _log_choose(n + m, totals)

    def chance(angles: Floats) -> Floats:
        p = np.sin(angles[..., None]) ** 2
        log_pmf = ways + special.xlogy(totals, p) + special.xlog1py(n + m - totals, -p)
        return np.asarray(np.exp(log_pmf) @ given_total)

    # On the arcsine scale every bump is about 1 / sqrt(n + m) wide, so this grid meets them all.
    angles, step = np.linspace(0, np.pi / 2, 50 + 20 * int(np.sqrt(n + m)), retstep=True)
    heights = np.pad(chance(angles), 1)
    is_peak = (heights[1:-1] >= np.maximum(heights[:-2], heights[2:])) & (
        heights[1:-1] >= 0.95 * heights.max()
    )
    peaks = angles[is_peak][np.argsort(-heights[1:-1][is_peak])[:12]]
    for _ in range(8):
        around = peaks[:, None] + step * np.linspace(-1, 1, 9)
        heights = chance(around)
        peaks, step = around[np.arange(len(peaks)), heights.argmax(axis=1)], step / 4
    return min(float(heights.max()), 1.0)


def _chance_given_total(n: int, m: int) -> Floats:
    """The hypergeometric chance of each outcome (a, b) among those with its total."""
    a, b = all_outcomes(n, m)
    ways = _log_choose(n + m, np.arange(n + m + 1))
    return np.asarray(np.exp(_log_choose(n, a) + _log_choose(m, b) - ways[a + b]))


def _log_choose(n: int, k: Ints) -> Floats:
    return np.asarray(special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1))
