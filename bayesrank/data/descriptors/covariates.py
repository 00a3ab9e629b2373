"""Numeric descriptors on which the log-weights depend linearly."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError
from bayesrank.data.descriptors.strata import Strata, stratify
from bayesrank.data.results import Results
from bayesrank.data.selection import descriptor


@dataclass(frozen=True, kw_only=True)
class Covariate:
    """A descriptor or its logarithm, standardised over the instances, with the range seen."""

    descriptor: str
    logarithmic: bool
    centre: float
    spread: float
    low: float
    high: float

    @property
    def label(self) -> str:
        """As the user writes it."""
        return f"log({self.descriptor})" if self.logarithmic else self.descriptor

    def standardise(self, values: ArrayLike) -> Floats:
        """From the descriptor's own unit to the model's."""
        numbers = np.asarray(values, dtype=np.float64)
        return np.asarray(
            ((np.log(numbers) if self.logarithmic else numbers) - self.centre) / self.spread
        )

    def restore(self, standard: ArrayLike) -> Floats:
        """The inverse of `standardise`."""
        numbers = np.asarray(standard, dtype=np.float64) * self.spread + self.centre
        with np.errstate(over="ignore"):
            return np.exp(numbers) if self.logarithmic else numbers


@dataclass(frozen=True, kw_only=True, eq=False)
class CovariateDesign:
    """The covariates, and the groups of instances that share their values."""

    covariates: tuple[Covariate, ...]
    groups: Strata

    def matrix(self, values: Mapping[str, ArrayLike] | pd.DataFrame) -> Floats:
        """Standardised values, of shape (n_points, n_covariates)."""
        return np.column_stack([c.standardise(values[c.descriptor]) for c in self.covariates])


def design_of(results: Results, terms: Sequence[str]) -> CovariateDesign:
    """Read terms such as "radius" and "log(size)"."""
    covariates = tuple(_covariate(results, term) for term in terms)
    names = [covariate.descriptor for covariate in covariates]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"`covariates=` names '{name}' twice. Name each descriptor once.")
    return CovariateDesign(covariates=covariates, groups=stratify(results, names))


def _covariate(results: Results, term: str) -> Covariate:
    inner = None if term in results.descriptors else re.fullmatch(r"log\((.+)\)", term.strip())
    if not inner and term not in results.descriptors and re.fullmatch(r"\w+\(.+\)", term.strip()):
        raise InputError(
            f"The covariate '{term}' is not a descriptor, and the only transformation is log(...). "
            "Its base makes no difference; for anything else, add a column to the table."
        )
    column = descriptor(results, inner[1] if inner else term)
    name = str(column.name)
    values = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if (bad := np.flatnonzero(~np.isfinite(values))).size:
        raise InputError(
            f"The covariate '{name}' is '{column.iloc[bad[0]]}' on instance "
            f"'{column.index[bad[0]]}'. A covariate needs a number on every instance; for "
            f'categories use `by="{name}"`.'
        )
    if inner and values.min() <= 0:
        raise InputError(
            f"'{name}' is {values.min():g} on instance '{column.index[values.argmin()]}', which "
            f'has no logarithm. Use `covariates="{name}"`.'
        )
    if values.min() == values.max():
        raise InputError(
            f"The covariate '{name}' is {values[0]:g} on every instance, so it can explain "
            "nothing. Leave it out."
        )
    scaled, count = np.log(values) if inner else values, results.data["count"].values
    centre = float(np.average(scaled, weights=count))
    return Covariate(
        descriptor=name,
        logarithmic=bool(inner),
        centre=centre,
        spread=float(np.sqrt(np.average((scaled - centre) ** 2, weights=count))),
        low=float(values.min()),
        high=float(values.max()),
    )
