"""Drawing resamples in batches of bounded size, and the statistics to take of them."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats, Ints, spans
from bayesrank._core.errors import InputError
from bayesrank._core.validation import Seed, check_choice, fix_seed

Statistic: TypeAlias = Literal["mean", "median", "iqm"] | Callable[..., ArrayLike]
RowStatistic: TypeAlias = Callable[[Floats], Floats]

# Small enough to stay in the processor's cache, which is faster than one large array.
VALUES_PER_BATCH = 2**16


def generator(rng: Seed) -> np.random.Generator:
    """A generator from a checked seed."""
    return rng if isinstance(rng, np.random.Generator) else np.random.default_rng(fix_seed(rng))


def batches(n_rows: int, row_length: int) -> Iterator[range]:
    """Split rows into stretches that hold a bounded number of values."""
    return (range(n_rows)[span] for span in spans(n_rows, row_length, VALUES_PER_BATCH))


@dataclass(frozen=True, kw_only=True)
class Resampler:
    """Draws from a sample that is sorted by stratum."""

    starts: Ints
    sizes: Ints

    @classmethod
    def plain(cls, n: int) -> "Resampler":
        """One stratum."""
        return cls(starts=np.array([0]), sizes=np.array([n]))

    @property
    def n(self) -> int:
        """The size of the sample."""
        return int(self.sizes.sum())

    def draw(self, n_rows: int, rng: np.random.Generator) -> Ints:
        """Positions of resamples, a row each, drawn with replacement within each stratum."""
        equal = (self.sizes == self.sizes[0]).all()  # one bound is much faster to draw from
        bounds = self.sizes[0] if equal else np.repeat(self.sizes, self.sizes)
        positions = rng.integers(bounds, size=(n_rows, self.n))
        if len(self.sizes) > 1:
            positions += np.repeat(self.starts, self.sizes)
        return np.asarray(positions)

    def resamples(self, sample: Floats, n_rows: int, rng: np.random.Generator) -> Iterator[Floats]:
        """Batches of resamples, `n_rows` in all."""
        return (sample.take(self.draw(len(rows), rng)) for rows in batches(n_rows, self.n))

    def centred(self, rows: Floats) -> Floats:
        """Each value less the mean of its stratum."""
        if len(self.sizes) == 1:
            return np.asarray(rows - row_means(rows)[..., None])
        means = np.add.reduceat(rows, self.starts, axis=-1) / self.sizes
        return np.asarray(rows - np.repeat(means, self.sizes, axis=-1))

    def error_of_mean(self, rows: Floats) -> Floats:
        """The standard error of each row's mean. Variances use n - 1."""
        deviations = self.centred(rows)
        inflation = np.repeat(self.sizes / np.maximum(self.sizes - 1, 1), self.sizes)
        return np.asarray(np.sqrt(np.square(deviations, out=deviations) @ inflation) / self.n)


def studentised(gap: Floats, error: Floats, precision: float) -> Floats:
    """`gap / error`, with 0/0 = 0 and x/0 infinite. What is below `precision` is 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.abs(gap) <= precision, 0.0, gap / np.where(error > precision, error, 0))


def row_means(rows: Floats) -> Floats:
    """The mean of each row. `einsum` is faster than `mean` on short rows."""
    return np.asarray(np.einsum("...i->...", rows) / rows.shape[-1])


def _row_medians(rows: Floats) -> Floats:
    ordered, n = np.sort(rows), rows.shape[-1]
    return np.asarray(ordered[..., (n - 1) // 2] / 2 + ordered[..., n // 2] / 2)


def _row_interquartile_means(rows: Floats) -> Floats:
    n = rows.shape[-1]
    return row_means(np.sort(rows)[..., n // 4 : n - n // 4])


_NAMED = {"mean": row_means, "median": _row_medians, "iqm": _row_interquartile_means}


def by_rows(statistic: Statistic) -> RowStatistic:
    """The statistic as a function of many samples, a row each."""
    if not callable(statistic):
        check_choice("statistic", statistic, _NAMED)
        return _NAMED[statistic]
    try:
        vectorised = "axis" in inspect.signature(statistic).parameters
    except ValueError:  # some built-in functions have no signature
        vectorised = False

    def apply(rows: Floats) -> Floats:
        found = statistic(rows, axis=-1) if vectorised else [statistic(row) for row in rows]
        values = np.asarray(found, dtype=np.float64)
        if values.shape != rows.shape[:1]:
            raise InputError("`statistic=` must give one number for a sample.")
        return values

    return apply
