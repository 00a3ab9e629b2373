"""`Estimate`: the posterior of one number."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank._core.formatting import format_estimate, format_probability
from bayesrank._core.validation import check_choice, check_probability
from bayesrank.posterior.convergence import mcse_of_mean

IntervalKind = Literal["equal-tailed", "hdi"]


@dataclass(frozen=True, kw_only=True, repr=False)
class Estimate:
    """The posterior of a probability. `float(estimate)` is its mean.

    Attributes
    ----------
    mean, sd : float
        The posterior mean and standard deviation.
    q25, median, q75, iqr : float
        The quartiles, and the distance between the outer two.
    ci_low, ci_high : float
        The credible interval.
    level : float
        The probability that the interval holds.
    interval : {"equal-tailed", "hdi"}
        The kind of interval.
    mcse : float
        The Monte Carlo standard error of `mean`.
    draws : ndarray of shape (chain, draw)
        The probability in each draw; read-only.
    """

    mean: float
    sd: float
    q25: float
    median: float
    q75: float
    iqr: float
    ci_low: float
    ci_high: float
    level: float
    interval: IntervalKind
    mcse: float
    draws: Floats = field(compare=False)

    def __float__(self) -> float:
        return self.mean

    def __format__(self, spec: str) -> str:
        return format(self.mean, spec) if spec else repr(self)

    def __repr__(self) -> str:
        mean, low, high, q25, q75 = (
            format_probability(value, self.mcse)
            for value in (self.mean, self.ci_low, self.ci_high, self.q25, self.q75)
        )
        return (
            f"{mean} ({interval_text(self.level, self.interval)} {low} to {high}; "
            f"quartiles {q25} to {q75}; sd {format_estimate(self.sd, self.mcse)})"
        )


def check_interval(level: float, interval: IntervalKind) -> None:
    """Refuse a level or a kind of interval that does not exist."""
    check_probability("level", level)
    check_choice("interval", interval, ("equal-tailed", "hdi"))


def interval_text(level: float, interval: IntervalKind) -> str:
    """An interval's name.

    >>> interval_text(0.95, "hdi")
    '95% highest-density interval'
    """
    return f"{100 * level:.10g}% {'highest-density' if interval == 'hdi' else interval} interval"


def credible_interval(draws: Floats, level: float, interval: IntervalKind) -> tuple[Floats, Floats]:
    """The lower and upper ends, over the last axis."""
    if interval != "hdi":
        low, high = np.quantile(draws, [(1 - level) / 2, 1 - (1 - level) / 2], axis=-1)
        return np.asarray(low), np.asarray(high)
    from arviz_stats.base import array_stats

    ends = array_stats.hdi(draws, float(level), axis=-1)
    return ends[..., 0], ends[..., 1]


def describe(draws: Floats, level: float, interval: IntervalKind) -> dict[str, Floats]:
    """The mean, spread, quartiles and interval over the last axis, named as in `Estimate`."""
    check_interval(level, interval)
    ordered = np.sort(draws, axis=-1)
    q25, median, q75 = np.quantile(ordered, [0.25, 0.5, 0.75], axis=-1)
    ci_low, ci_high = credible_interval(ordered, level, interval)
    return {
        "mean": draws.mean(axis=-1),
        "sd": draws.std(axis=-1, ddof=1),
        "q25": q25,
        "median": median,
        "q75": q75,
        "iqr": q75 - q25,
        "ci_low": ci_low,
        "ci_high": ci_high,
    }


def estimate_of(
    draws: Floats, level: float = 0.95, interval: IntervalKind = "equal-tailed"
) -> Estimate:
    """Summarise draws of a probability, of shape (chain, draw)."""
    kept = np.clip(draws, 0.0, 1.0)  # a sum of weights can pass 1 by rounding
    kept.flags.writeable = False
    numbers = describe(kept.reshape(1, -1), level, interval)
    return Estimate(
        **{name: float(values[0]) for name, values in numbers.items()},
        level=float(level),
        interval=interval,
        mcse=float(mcse_of_mean(kept[None])[0]),
        draws=kept,
    )
