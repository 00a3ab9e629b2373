"""A straight line on log-log axes: its slope, the slope's interval, and whether it fits."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from bayesrank._core.arrays import Floats
from bayesrank.baselines.arrays.resampling import batches

_MISFIT_ALPHA = 0.01
# With enough instances any line is rejected, so a bend must also matter: n log n never does.
_NOTABLE_FACTOR = 1.25
# A handful of points can never be significant, but they can lie on a plain curve.
_GLARING_FACTOR, _HANDFUL = 1.5, 8


@dataclass(frozen=True, kw_only=True)
class Line:
    """`log_effort = intercept + slope * log_size`, by least squares.

    Attributes
    ----------
    misfit_pvalue : float
        Of the hypothesis that the points scatter about a straight line. NaN with too few of them.
    misfit_factor : float
        The largest factor between the line and the curve that the points follow.
    """

    slope: float
    intercept: float
    ci_low: float
    ci_high: float
    r_squared: float
    misfit_pvalue: float
    misfit_factor: float
    fits: bool


def fit_line(
    x: Floats, y: Floats, level: float, n_resamples: int, rng: np.random.Generator
) -> Line:
    """Fit logarithms `y` to logarithms `x`, which take at least two values."""
    slope, residuals = _least_squares(x, y)
    # What is left of an exact power law is rounding, which must not look like a pattern.
    residuals[np.abs(residuals) <= 1e-12 * max(np.abs(y).max(), 1)] = 0
    margin = _margin(x, residuals, level, n_resamples, rng)
    pvalue, factor, fits = _misfit(x, residuals)
    unexplained = (residuals @ residuals) / (len(y) * y.var()) if residuals.any() else 0.0
    return Line(
        slope=float(slope),
        intercept=float(y.mean() - slope * x.mean()),
        ci_low=float(slope - margin),
        ci_high=float(slope + margin),
        r_squared=float(1 - unexplained),
        misfit_pvalue=pvalue,
        misfit_factor=factor,
        fits=fits,
    )


def _least_squares(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The slope and the residuals of each row of `y`."""
    centred = x - x.mean()
    slope = y @ centred / (centred @ centred)
    return slope, y - y.mean(axis=-1, keepdims=True) - np.multiply.outer(slope, centred)


def _margin(
    x: Floats, residuals: Floats, level: float, n_resamples: int, rng: np.random.Generator
) -> float:
    """Half the width of the slope's interval, by the wild bootstrap-t.

    It keeps the sizes as they were chosen, and lets small instances scatter more than large ones.
    """
    centred = x - x.mean()
    influence = centred / (centred @ centred)
    freedom = 1 - 1 / len(x) - centred * influence
    if freedom.min() < 1e-9:  # the line passes through a point whatever its noise
        return np.nan
    variance_weights = influence**2 / freedom
    error = np.sqrt(residuals**2 @ variance_weights)
    if error == 0:
        return 0.0
    studentised = []
    for rows in batches(n_resamples, len(x)):
        noise = rng.standard_normal((len(rows), len(x)))
        slopes, left = _least_squares(x, noise * residuals / np.sqrt(freedom))
        studentised.append(np.abs(slopes) / np.sqrt(left**2 @ variance_weights))
    # On a handful of points the bootstrap alone is too narrow, so Student's value is a floor.
    student = special.stdtrit(len(x) - 2, (1 + level) / 2)
    return float(error * max(np.quantile(np.concatenate(studentised), level), student))


def _misfit(x: Floats, residuals: Floats) -> tuple[float, float, bool]:
    """Look for a bend, and for sizes whose instances all lie to one side of the line."""
    sizes, size_index, counts = np.unique(x, return_inverse=True, return_counts=True)
    if len(counts) < 3:
        return np.nan, 1.0, True
    if not residuals.any():
        return 1.0, 1.0, True
    bend = _least_squares(x, (x - x.mean()) ** 2)[1]
    bend *= (bend @ residuals) / (bend @ bend)
    means = np.bincount(size_index, residuals) / counts
    curves = [(bend, 3)]
    if 3 < len(counts) <= len(x) / 3:
        curves.append((means[size_index], len(counts)))
    pvalue, factor = min(
        (_f_test(residuals, curve, n_terms), float(np.exp(np.abs(curve).max())))
        for curve, n_terms in curves
    )
    pvalue = float(np.minimum(pvalue * len(curves), 1))
    significant = pvalue < _MISFIT_ALPHA and factor > _NOTABLE_FACTOR
    turns = np.diff(np.diff(means) / np.diff(sizes))
    one_way = (turns > 0).all() or (turns < 0).all()
    glaring = len(x) <= _HANDFUL and one_way and factor > _GLARING_FACTOR
    return pvalue, factor, not (significant or glaring)


def _f_test(residuals: Floats, curve: Floats, n_terms: int) -> float:
    """Whether a curve of `n_terms` coefficients explains more than the line's two."""
    spare = len(residuals) - n_terms
    if spare == 0:
        return np.nan
    with np.errstate(divide="ignore"):
        ratio = (curve @ curve) / (n_terms - 2) / (np.sum((residuals - curve) ** 2) / spare)
    return float(special.fdtrc(n_terms - 2, spare, ratio))
