"""Numeric descriptors on which the log-weights depend linearly."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError
from bayesrank._core.formatting import format_number, value_text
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

    def check(self, values: Floats) -> None:
        """Refuse what it cannot be."""
        if (bad := ~np.isfinite(values) | (self.logarithmic & (values <= 0))).any():
            kind = "positive" if self.logarithmic else "finite"
            raise InputError(f"'{self.descriptor}' is {values[bad][0]:g}. Give a {kind} number.")

    def extrapolations(self, values: Floats) -> list[str]:
        """A warning's text, if any value lies outside the range seen."""
        beyond = values[(values < self.low) | (values > self.high)]
        return [f"{self.descriptor} = {format_number(x)} {self.outside}" for x in beyond[:1]]

    @property
    def outside(self) -> str:
        """The end of a sentence about a value that is an extrapolation."""
        return (
            f"lies outside the range seen, {format_number(self.low)} to "
            f"{format_number(self.high)}. The answer there assumes that the linear trend goes on; "
            "add instances there to test it."
        )


def read_covariates(results: Results, terms: Sequence[str]) -> dict[Covariate, Floats]:
    """Read terms such as "radius" and "log(size)", each with its value on every instance."""
    found = [_covariate(results, term) for term in terms]
    names = [covariate.descriptor for covariate, _ in found]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"`covariates=` names '{name}' twice. Name each descriptor once.")
    return dict(found)


def _covariate(results: Results, term: str) -> tuple[Covariate, Floats]:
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
    values = np.array([float(value_text(x)) for x in values.tolist()])  # equal labels, one value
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
    covariate = Covariate(
        descriptor=name,
        logarithmic=bool(inner),
        centre=centre,
        spread=float(np.sqrt(np.average((scaled - centre) ** 2, weights=count))),
        low=float(values.min()),
        high=float(values.max()),
    )
    return covariate, values
