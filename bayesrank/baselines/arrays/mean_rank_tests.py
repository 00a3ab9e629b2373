"""Tests of the difference between two mean ranks: Nemenyi's, Bonferroni-Dunn, and plain z."""

import numpy as np
from scipy import special

from bayesrank._core.arrays import Floats
from bayesrank._core.validation import check_choice, check_count, check_probability

_STEP = 0.1
_GRID = np.arange(-9, 10, _STEP)


def critical_difference(
    n_algorithms: int, n_instances: int, *, alpha: float = 0.05, test: str = "nemenyi"
) -> float:
    """The least difference in mean ranks that is significant.

    Parameters
    ----------
    n_algorithms, n_instances : int
    alpha : float
    test : {"nemenyi", "bonferroni-dunn"}
        For all pairs, or for each algorithm against one control.

    Examples
    --------
    >>> round(critical_difference(3, 6), 6)
    1.353136
    """
    from scipy.optimize import brentq

    k, n = check_count("n_algorithms", n_algorithms, 2), check_count("n_instances", n_instances)
    check_probability("alpha", alpha)
    check_choice("test", test, ("nemenyi", "bonferroni-dunn"))
    if test == "nemenyi":
        z = brentq(lambda z: nemenyi_pvalues(np.array([z]), k)[0] - alpha, 0, 40)
    else:
        z = -special.ndtri(alpha / (2 * (k - 1)))
    return float(z * error_of_difference(k, n))


def error_of_difference(k: int, n: int) -> float:
    """The standard error of a difference in mean ranks, if all k algorithms are alike."""
    return float(np.sqrt(k * (k + 1) / (6 * n)))


def nemenyi_pvalues(z: Floats, k: int) -> Floats:
    """The chance that the range of k standard normal values exceeds sqrt(2) |z|.

    SciPy's studentized range integrates one value at a time, and loses small p-values by taking
    them from 1. This integrates the upper tail itself, over the largest of the k values.
    """
    ranges, which = np.unique(np.sqrt(2) * np.abs(z), return_inverse=True)
    tails = np.empty(len(ranges))
    for part in np.array_split(np.arange(len(ranges)), len(ranges) // 1000 + 1):
        largest = ranges[part, None] / 2 + _GRID
        below = special.ndtr(largest)
        with np.errstate(divide="ignore"):
            all_near = (k - 1) * np.log1p(-special.ndtr(largest - ranges[part, None]) / below)
        density = k * np.exp(-(largest**2) / 2) / np.sqrt(2 * np.pi) * below ** (k - 1)
        tails[part] = _STEP * np.sum(density * -np.expm1(all_near), axis=1)
    return np.asarray(np.where(ranges == 0, 1.0, np.minimum(tails, 1.0))[which])
