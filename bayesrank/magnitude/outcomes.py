"""What the tests return."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from bayesrank._core.arrays import Floats
from bayesrank._core.formatting import (
    counted,
    format_count,
    format_number,
    format_probability,
    mark,
    plural,
)
from bayesrank._core.reprs import Printable, Section
from bayesrank._core.validation import check_probability
from bayesrank.magnitude.differences import OUTCOMES, Differences

TEST_TITLES = {
    "signed-rank": "Bayesian signed-rank test",
    "sign": "Bayesian sign test",
    "correlated-t": "Bayesian correlated t-test",
    "mean": "Bayesian test of the mean difference",
    "hierarchical": "Bayesian hierarchical test",
}
# Below this many units, the absence of one outcome says little.
_FEW_UNITS = 10
# Narrower intervals would vanish in a fixed number of decimals.
_NARROWEST_FIXED = 0.003


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PairResult:
    """The fields that all tests of one measure share. `SimplexResult` describes them."""

    test: str
    first: str
    second: str
    score_name: str
    direction: str
    rope: float
    prob_better: float
    prob_equivalent: float
    prob_worse: float
    mcse: float
    unit: str
    n_better: float
    n_equivalent: float
    n_worse: float
    notes: tuple[str, ...]

    @property
    def n(self) -> float:
        """The number of units of evidence."""
        return self.n_better + self.n_equivalent + self.n_worse

    def __repr__(self) -> str:
        rows = [
            ("better", self.prob_better, self.n_better),
            ("equivalent" if self.rope else "tied", self.prob_equivalent, self.n_equivalent),
            ("worse", self.prob_worse, self.n_worse),
        ]
        lines = [
            f"{self.test}: {self.first} against {self.second}",
            measure_text(self.score_name, self.direction, self.rope),
            f"{'':12}probability  {plural(self.unit)}",
        ]
        for outcome, probability, count in rows:
            text = "" if outcome == "tied" else format_probability(probability, self.mcse)
            lines.append(f"{outcome:12}{text:>11}  {format_count(count):>{len(plural(self.unit))}}")
        return "\n".join([*lines, *self._more_lines(), *self.notes])

    def _more_lines(self) -> list[str]:
        return []


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SimplexResult(PairResult):
    """The posterior of a sign or signed-rank test.

    The unknown is a point in a triangle: the shares of the outcomes better, equivalent and worse,
    from the side of `first`. The sign test's shares are those of new instances, and the
    signed-rank test's those of the means of two new instances.

    Attributes
    ----------
    test, first, second, score_name, direction : str
    rope : float
        Differences up to this size count as equivalent.
    prob_better, prob_equivalent, prob_worse : float
        The posterior probability that this outcome has the largest share. With a rope of 0,
        ties count half for each side and `prob_equivalent` is 0.
    mcse : float
        The largest Monte Carlo error of the three, and 0 where they are exact.
    unit : str
        The unit of evidence: "instance", "family", or "run" where there is only one instance.
    n_better, n_equivalent, n_worse : float
        The observed units above, within and below the rope.
    draws : ndarray of shape (n_draws, 3)
        Posterior draws of the shares (better, equivalent, worse). Each row sums to 1.
    mean_shares : tuple of float
        The exact posterior mean of the three shares.
    notes : tuple of str
        What was left out or is doubtful.
    """

    draws: Floats
    mean_shares: tuple[float, ...]

    def __post_init__(self) -> None:
        self.draws.flags.writeable = False


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CorrelatedTResult(PairResult):
    """The posterior of the mean gain of `first` over `second`: Student's t, shifted and scaled.

    It has the fields of `SimplexResult` down to `n_worse`, with folds as the unit, and `notes`.
    The three probabilities are those of the mean gain lying above, within and below the rope.

    Attributes
    ----------
    mean, scale, df : float
        The distribution. A positive gain favours `first`, whatever the direction.
    correlation : float
        The correlation assumed between folds, which is the share of the data in a test set.
    """

    mean: float
    scale: float
    df: int
    correlation: float

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The equal-tailed credible interval of the mean gain."""
        tail = (1 - check_probability("level", level)) / 2
        half = -self.scale * float(special.stdtrit(self.df, tail))
        return self.mean - half, self.mean + half

    def density(self, gain: ArrayLike) -> Floats:
        """The posterior density. Where `scale` is 0 it is infinite at `mean`, and 0 elsewhere."""
        offset = np.asarray(gain, dtype=np.float64) - self.mean
        if self.scale == 0:
            return np.where(offset == 0, np.inf, 0.0)
        shape = (1 + (offset / self.scale) ** 2 / self.df) ** (-(self.df + 1) / 2)
        return np.asarray(shape / (self.scale * np.sqrt(self.df) * special.beta(0.5, self.df / 2)))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MeanResult(PairResult):
    """The posterior of the mean gain of `first` over `second`, across instances.

    It has the fields of `SimplexResult` down to `n_worse`, and `notes`. The three probabilities are
    those of the mean gain lying above, within and below the rope.

    Attributes
    ----------
    mean : float
        The observed mean gain. A positive gain favours `first`, whatever the direction.
    draws : ndarray of shape (n_draws,)
        Posterior draws of it.
    """

    mean: float
    draws: Floats

    def __post_init__(self) -> None:
        self.draws.flags.writeable = False

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The equal-tailed credible interval of the mean gain."""
        return _interval(self.draws, level)

    def _more_lines(self) -> list[str]:
        return [_gain_line(self.mean, self.interval())]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class HierarchicalResult(SimplexResult):
    """The posterior of the hierarchical test.

    It has the fields of `SimplexResult`. The shares are the chances that the true gain on a new
    data set lies above, within and below the rope, and the counts are those of the observed means.

    Attributes
    ----------
    mean : float
        The posterior mean of the typical gain of `first`: the centre of the data sets' gains.
    mean_draws : ndarray of shape (n_draws,)
        Its draws.
    data_sets : pandas.DataFrame
        A row per data set: the `observed` gain, its estimate `mean`, which is shrunk towards the
        others, the 95% interval `ci_low` to `ci_high`, and `prob_better`, `prob_equivalent` and
        `prob_worse` there.
    """

    mean: float
    mean_draws: Floats
    data_sets: pd.DataFrame

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The equal-tailed credible interval of the typical gain."""
        return _interval(self.mean_draws, level)

    def _more_lines(self) -> list[str]:
        return [_gain_line(self.mean, self.interval())]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DominanceResult(Printable):
    """The posterior over the patterns in which `first` is better or worse on several measures.

    Attributes
    ----------
    first, second : str
    directions, ropes : mapping
        For each measure.
    table : pandas.DataFrame
        A row per pattern, most frequent first, indexed by its outcome on each measure. `verdict`
        is "dominates", "dominated", "trade-off" or "equivalent"; `n` the units that show the
        pattern; `share`, `ci_low` and `ci_high` the posterior mean and interval of its probability
        on a new unit; and `prob_most_frequent` the posterior probability that no pattern is more
        frequent. All are exact. `attrs` holds a `caption`.
    level : float
        The level of the intervals.
    unit : str
    n : float
        The units of evidence that have every measure.
    notes : tuple of str
    """

    first: str
    second: str
    directions: Mapping[str, str]
    ropes: Mapping[str, float]
    table: pd.DataFrame
    level: float
    unit: str
    n: float
    notes: tuple[str, ...]

    def seen(self, most: int | None = None) -> pd.DataFrame:
        """The rows of `table` that were observed, up to `most`. The caption sums up the others."""
        shown = self.table[self.table["n"] > 0].iloc[:most].copy()
        if len(rest := self.table.iloc[len(shown) :]):
            seen = f"seen on {counted(n, self.unit)}" if (n := rest["n"].sum()) else "never seen"
            shown.attrs["caption"] += (
                f" Not shown: {counted(len(rest), 'pattern')}, {seen}, with a total probability of "
                f"{format_probability(rest['share'].sum())}."
            )
        return shown

    def _sections(self) -> list[Section]:
        return [self.table.attrs["caption"], self.table, *self.notes]


def measure_text(score_name: str, direction: str, rope: float) -> str:
    """What was compared, for titles and captions."""
    return f"{score_name}: {direction}, {f'rope {rope:g}' if rope else 'no rope'}"


def pair_fields(
    differences: Differences, rope: float, probabilities: Floats, *notes: str
) -> dict[str, Any]:
    """The fields of a `PairResult` other than `test` and `mcse`."""
    return {
        "first": differences.first,
        "second": differences.second,
        "score_name": differences.score_name,
        "direction": differences.direction,
        "unit": differences.unit,
        "rope": rope,
        "notes": (*differences.notes, *notes),
        **{f"prob_{name}": float(p) for name, p in zip(OUTCOMES, probabilities, strict=True)},
        **{
            f"n_{name}": float(n) for name, n in zip(OUTCOMES, differences.tally(rope), strict=True)
        },
    }


def mark_gains(table: pd.DataFrame) -> pd.DataFrame:
    """Give gains and their intervals the digits that an interval's typical width calls for."""
    width = (table["ci_high"] - table["ci_low"]).replace(0, np.nan).dropna()
    if width.empty or width.median() < _NARROWEST_FIXED:
        return table
    gains = table.columns.intersection(["observed", "mean", "behind", "ci_low", "ci_high"])
    return mark(table, estimates=gains, mcse=float(width.median()) / 100)


def sampling_error(probabilities: Floats, n_draws: float) -> float:
    """The largest Monte Carlo error. An outcome that no draw shows has one of about one draw."""
    smoothed = (n_draws * probabilities + 1) / (n_draws + 2)
    return float(np.sqrt(smoothed * (1 - smoothed) / n_draws).max())


def certain_outcome(differences: Differences, mean: float, rope: float) -> tuple[Floats, str]:
    """The three probabilities, and a note, for a gain that never varies."""
    note = (
        f"The difference of '{differences.first}' and '{differences.second}' is the same on "
        f"every {differences.unit}, so the test sees no uncertainty."
    )
    if abs(mean) - differences.slack.max() > rope:
        return np.array([mean > 0, 0, mean < 0], dtype=float), note
    return np.array([0.0, 1.0, 0.0] if rope > 0 else [0.5, 0.0, 0.5]), note


def share_notes(differences: Differences, rope: float) -> tuple[str, ...]:
    """Where the sign and signed-rank tests answer another question, or are too sure."""
    _, n_zero, _ = tally = differences.tally(0)
    mostly_zero = (
        "Most differences are exactly zero, as on items scored 0 or 1, so the typical difference "
        "is none, however far apart the mean scores are. To compare those, use "
        '`magnitude.mean_test`, or `test="mean"` for all pairs.'
    )
    return (*_one_sided(differences, rope), *[mostly_zero] * bool(0.5 < n_zero / tally.sum() < 1))


def _interval(draws: Floats, level: float) -> tuple[float, float]:
    tail = (1 - check_probability("level", level)) / 2
    low, high = np.quantile(draws, [tail, 1 - tail]).tolist()
    return low, high


def _gain_line(mean: float, interval: tuple[float, float]) -> str:
    low, high = (format_number(end, 3) for end in interval)
    return f"mean gain {format_number(mean, 3)}, 95% interval {low} to {high}"


def _one_sided(differences: Differences, rope: float) -> tuple[str, ...]:
    """The published prior gives no weight to an outcome beyond the rope that was never seen."""
    better, _, worse = differences.tally(rope)
    if rope > 0 or min(better, worse) > 0 or not 0 < better + worse < _FEW_UNITS:
        return ()
    return (
        f"'{differences.first}' and '{differences.second}' differ on only "
        f"{counted(better + worse, differences.unit)}, all one way. Without a rope this "
        "test is then certain, however few they are. Give `rope=`, or use `br.fit`.",
    )
