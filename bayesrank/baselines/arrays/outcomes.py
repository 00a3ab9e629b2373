"""What tests and intervals return."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Bools
from bayesrank._core.formatting import format_number, format_pvalue
from bayesrank._core.validation import check_choice
from bayesrank.data.scores import Normalisation
from bayesrank.data.tie_rule import RELATIVE_PRECISION

Alternative: TypeAlias = Literal["two-sided", "less", "greater"]
Method: TypeAlias = Literal["exact", "sampled", "asymptotic"]


@dataclass(frozen=True, kw_only=True)
class TestResult:
    """The outcome of a test.

    Attributes
    ----------
    test : str
        Its name.
    statistic : float
    pvalue : float
        Never NaN. Data that hold no evidence give 1.
    alternative : {"two-sided", "less", "greater"}
        What is claimed of the first sample against the second.
    sizes : tuple of int
        The size of each sample.
    method : {"exact", "sampled", "asymptotic"}
        How the p-value was found.
    effect_size : float
    effect_name : str
        What `effect_size` measures.
    notes : tuple of str
        What a reader should know, such as that all scores tie.
    """

    __test__: ClassVar[bool] = False  # pytest would collect it for its name

    test: str
    statistic: float
    pvalue: float
    alternative: Alternative
    sizes: tuple[int, ...]
    method: Method
    effect_size: float
    effect_name: str
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        headline = (
            f"{self.test} test: statistic {format_number(self.statistic, 6)}, "
            f"p-value {format_pvalue(self.pvalue)} ({self.alternative}, {self.method}), "
            f"{self.effect_name} {format_number(self.effect_size, 3)}."
        )
        return "\n".join([headline, *self.notes])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


@dataclass(frozen=True, kw_only=True, eq=False)
class OmnibusResult(TestResult):
    """The outcome of a test that several algorithms are all alike: a `TestResult`, and more.

    Attributes
    ----------
    n : int
        The instances that compare anything or, for independent samples, all their scores.
    df : tuple of int
        The degrees of freedom: one number for chi-square, and two for F.
    mean_ranks : pandas.Series or None
        Of the ranks that the test uses, best first.
    description : str
        The direction, the unit of evidence and how runs were summarised; empty for plain samples.
    normalisation : Normalisation or None
        The reference values, where the scores are normalised.
    """

    alternative: Alternative = "two-sided"
    method: Method = "asymptotic"
    n: int
    df: tuple[int, ...]
    mean_ranks: pd.Series | None = None
    description: str = ""
    normalisation: Normalisation | None = None

    def __str__(self) -> str:
        return f"{super().__str__()}\n{self.description}".rstrip()


@dataclass(frozen=True, kw_only=True, eq=False)
class FriedmanResult(OmnibusResult):
    """An `OmnibusResult` whose `pvalue` is the tie-corrected chi-square form, with other forms.

    Attributes
    ----------
    uncorrected_statistic : float
        Without the correction for ties, as in most textbooks.
    iman_davenport_statistic, iman_davenport_pvalue : float or None
        The F form. None where cells are missing, or there is only one unit.
    exact_pvalue : float or None
        Over all rearrangements within each unit. None unless the table is small and complete.
    """

    uncorrected_statistic: float
    iman_davenport_statistic: float | None = None
    iman_davenport_pvalue: float | None = None
    exact_pvalue: float | None = None


@dataclass(frozen=True, kw_only=True)
class Interval:
    """An estimate with its confidence interval.

    Attributes
    ----------
    estimate, ci_low, ci_high : float
    level : float
        The coverage that the interval claims.
    method : str
    n : int
        The size of the sample.
    notes : tuple of str
        What a reader should know, such as that the values do not vary.
    """

    estimate: float
    ci_low: float
    ci_high: float
    level: float
    method: str
    n: int
    notes: tuple[str, ...] = ()


def check_alternative(alternative: object) -> None:
    """Refuse an alternative that does not apply to plain numbers, which have no direction."""
    check_choice("alternative", alternative, ("two-sided", "less", "greater"))


def is_significant(pvalue: ArrayLike, alpha: float) -> Bools:
    """Whether a p-value is at most `alpha`: 3 * (1 / 60) must not miss 0.05 by rounding."""
    return np.asarray(pvalue) <= alpha * (1 + RELATIVE_PRECISION)


def pvalue_from_tails(less: float, greater: float, alternative: Alternative) -> float:
    """The p-value, given both one-sided ones. Two-sided is twice the smaller, at most 1."""
    tails = {"less": less, "greater": greater, "two-sided": 2 * min(less, greater)}
    return float(min(tails[alternative], 1.0))
