"""Checking plain samples, and taking differences without splitting ties."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats, as_floats
from bayesrank._core.errors import InputError
from bayesrank.data.tie_rule import RELATIVE_PRECISION, sort_into_places

_ON_NAN = "Leave out a run that did not take place, and give a failed one the infinitely bad score."


def as_sample(values: object, name: str, *, minimum: int = 1, on_nan: str = _ON_NAN) -> Floats:
    """Return `values` as a row of floats without gaps."""
    try:
        sample = as_floats(values)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` is not a list of numbers. Give one score per run.") from error
    if sample.ndim != 1 or sample.size < minimum:
        raise InputError(
            f"`{name}` has shape {sample.shape}. Give a flat list of at least {minimum} "
            f"score{'s' * (minimum > 1)}."
        )
    if np.isnan(sample).any():
        raise InputError(f"`{name}[{np.argmax(np.isnan(sample))}]` is NaN. {on_nan}")
    return sample


def require_finite(*samples: Floats) -> None:
    """Refuse failures in a method that needs means."""
    if any(np.isinf(sample).any() for sample in samples):
        raise InputError(
            "Some runs failed, and their infinite scores have no mean. Use a rank test or the "
            "median, in which a failure counts as worst, or give failed runs a finite penalty."
        )


def finite_size(values: Floats) -> Floats:
    """Absolute values, with 0 for those that are not finite."""
    return np.where(np.isfinite(values), np.abs(values), 0.0)


def unit_of(values: Floats) -> float:
    """A power of two to divide by, exactly, so that squares neither overflow nor vanish."""
    return float(np.ldexp(0.5, np.frexp(finite_size(values).max(initial=0.0))[1]))


def mid_ranks(values: Floats, magnitude: Floats | None = None, tolerance: float = 0.0) -> Floats:
    """Ranks from the lowest value. Values derived from inputs of `magnitude` tie at 12 digits."""
    ranking = np.zeros(len(values), dtype=np.int8)
    return sort_into_places(ranking, values, magnitude=magnitude, tolerance=tolerance).mid_ranks()


@dataclass(frozen=True, kw_only=True)
class PairedDifferences:
    """Paired differences, exactly 0 for a tie, and the size of the inputs behind each."""

    values: Floats
    magnitude: Floats

    @property
    def largest_input(self) -> float:
        """The size of the inputs behind any sum of the differences. Ties add no rounding error."""
        return float(self.magnitude[self.values != 0].max(initial=0.0))

    def signed_ranks(self) -> Floats:
        """The rank of each difference's size among its row's that are not 0, with its sign."""
        signs, differ = np.sign(self.values), self.values != 0
        row = np.nonzero(np.atleast_2d(differ))[0]
        sizes = np.abs(self.values[differ])
        signs[differ] *= sort_into_places(row, sizes, magnitude=self.magnitude[differ]).mid_ranks()
        return np.asarray(signs)


def paired_differences(x: ArrayLike, y: ArrayLike | None) -> PairedDifferences:
    """`x - y`, or `x` if it holds the differences already. Two equal failures tie."""
    first = as_sample(x, "x")
    second = np.zeros_like(first) if y is None else as_sample(y, "y")
    if len(first) != len(second):
        raise InputError(
            f"`x` has {len(first)} scores and `y` has {len(second)}. Paired samples need one of "
            "each per instance; for independent runs use an unpaired test."
        )
    magnitude = np.maximum(finite_size(first), finite_size(second))
    with np.errstate(invalid="ignore", over="ignore"):
        values = first - second
    tied = (first == second) | (np.abs(values) <= RELATIVE_PRECISION * magnitude)
    return PairedDifferences(values=np.where(tied, 0.0, values), magnitude=magnitude)
