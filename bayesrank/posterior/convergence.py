"""R-hat, effective sample sizes and Monte Carlo errors, for many quantities at once.

These are ArviZ's rank-normalised split statistics (Vehtari et al., 2021). Every fit needs them, so
they share one sort and are vectorised. Arrays have the shape (quantity, chain, draw).
"""

from functools import lru_cache

import numpy as np
from scipy import fft
from scipy.special import ndtri

from bayesrank._core.arrays import Floats, Ints

FEWEST_DRAWS = 4
_TAILS = (0.05, 0.95)


def rhat_and_ess(draws: Floats) -> tuple[Floats, Floats, Floats]:
    """R-hat, bulk ESS and tail ESS. R-hat is NaN for a constant, and all are for too few draws."""
    if draws.shape[-1] < FEWEST_DRAWS:
        unknown = np.full(len(draws), np.nan)
        return unknown, unknown, unknown
    halves = _split(draws)
    flat = halves.reshape(len(draws), -1)
    # Positions in the flattened array index several times faster than `take_along_axis`.
    row_starts = np.arange(0, flat.size, flat.shape[1])[:, None]
    order = np.argsort(flat, axis=1) + row_starts
    ordered = flat.take(order)
    bulk = _normal_scores(ordered, order).reshape(halves.shape)

    middle = flat.shape[1] // 2
    distance = np.abs(ordered - (ordered[:, [middle - 1]] + ordered[:, [middle]]) / 2)
    # The distances fall and then rise, so a stable sort only has to merge two runs.
    merged = np.argsort(distance, axis=1, kind="stable") + row_starts
    folded = _normal_scores(distance.take(merged), order.take(merged)).reshape(halves.shape)

    # Splitting an odd number of draws drops the middle one, which the quantiles still count.
    whole = ordered if halves.size == draws.size else np.sort(draws.reshape(len(draws), -1))
    cuts = (whole[:, int(tail * (whole.shape[1] - 1))] for tail in _TAILS)
    low, high = (_ess((halves <= cut[:, None, None]).astype(float)) for cut in cuts)
    return np.fmax(_rhat(bulk), _rhat(folded)), _ess(bulk), np.minimum(low, high)


def mcse_of_mean(draws: Floats) -> Floats:
    """The Monte Carlo standard error of each mean."""
    if draws.shape[-1] < FEWEST_DRAWS:
        return np.full(len(draws), np.nan)
    # The squares of very small weights would underflow.
    scale = np.abs(draws).max(axis=(1, 2))
    scaled = draws / np.where(scale > 0, scale, 1)[:, None, None]
    return np.asarray(scale * scaled.std(axis=(1, 2), ddof=1) / np.sqrt(_ess(_split(scaled))))


def _split(draws: Floats) -> Floats:
    half = draws.shape[-1] // 2
    return np.concatenate([draws[..., :half], draws[..., -half:]], axis=1)


def _normal_scores(ordered: Floats, order: Ints) -> Floats:
    """Normal quantiles of the mid-ranks of sorted rows, put back where `order` took them from."""
    n_draws = ordered.shape[1]
    by_half_rank = _scores_by_half_rank(n_draws)
    in_order = np.tile(by_half_rank[::2], len(ordered))
    repeats = np.zeros(ordered.shape, dtype=bool)
    repeats[:, 1:] = ordered[:, 1:] == ordered[:, :-1]
    if (later := np.flatnonzero(repeats)).size:
        starts = np.flatnonzero(np.diff(later, prepend=-2) > 1)
        sizes = np.diff(starts, append=len(later))
        first = later[starts] - 1
        in_order[first] = by_half_rank[2 * (first % n_draws) + sizes]
        in_order[later] = np.repeat(in_order[first], sizes)
    scores = np.empty(ordered.size)
    scores[order.ravel()] = in_order
    return scores


@lru_cache(maxsize=1)
def _scores_by_half_rank(n_draws: int) -> Floats:
    """Blom's normal scores for the ranks 1, 1.5, 2 and so on."""
    return np.asarray(ndtri((np.arange(2 * n_draws - 1) / 2 + 5 / 8) / (n_draws + 1 / 4)))


def _rhat(chains: Floats) -> Floats:
    n_draws = chains.shape[-1]
    between = chains.mean(axis=2).var(axis=1, ddof=1)
    within = chains.var(axis=2, ddof=1).mean(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.sqrt(between / within + (n_draws - 1) / n_draws))


def _ess(chains: Floats) -> Floats:
    """The effective sample size by Geyer's initial monotone sequence."""
    n_chains, n_draws = chains.shape[1:]
    means = chains.mean(axis=2, keepdims=True)
    length = fft.next_fast_len(2 * n_draws, real=True)
    spectrum = fft.rfft(chains - means, length).view(np.float64)
    squares = np.einsum("qcf,qcf->qf", spectrum, spectrum)
    power = (squares[:, ::2] + squares[:, 1::2]) / (n_chains * n_draws)
    autocovariance = fft.irfft(power, length)[:, :n_draws]
    within = autocovariance[:, :1] * n_draws / (n_draws - 1)
    total = autocovariance[:, :1] + means.var(axis=1, ddof=1)
    constant = np.ptp(chains, axis=(1, 2)) < np.finfo(float).resolution
    correlation = 1 - (within - autocovariance) / np.where(constant[:, None], 1, total)
    correlation[:, 0] = 1

    n_pairs = max((n_draws - 3) // 2, 0) + 1
    even = correlation[:, : 2 * n_pairs : 2]
    pairs = even + correlation[:, 1 : 2 * n_pairs : 2]
    kept = np.logical_and.accumulate(pairs > 0, axis=1)
    kept[:, -1] = False
    end = np.arange(len(chains)), kept.sum(axis=1)
    last = np.where((even[end] > 0) | (pairs[end] >= 0), even[end], 0)
    time = 2 * (np.minimum.accumulate(pairs, axis=1) * kept).sum(axis=1) - 1 + last
    size = n_chains * n_draws
    return np.where(constant, size, size / np.maximum(time, 1 / np.log10(size)))
