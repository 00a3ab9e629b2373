"""Log-weights that are linear in numeric descriptors."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from bayesrank._core.errors import InputError, listing, unknown_name
from bayesrank._core.formatting import joined, value_text
from bayesrank.data.descriptors.covariates import Covariate, read_covariates
from bayesrank.data.results import Results
from bayesrank.models.groups import Focus, Groups
from bayesrank.models.parameters import Basis, Part, Variable
from bayesrank.models.settings import Settings
from bayesrank.models.terms.term import Columns, Term

SLOPE_SD = 2.0


@dataclass(frozen=True, kw_only=True)
class CovariatesTerm(Term):
    """Its columns hold the descriptors' own values. Those in `stratified` also form strata."""

    name = "covariates"
    lacking = 'This fit has no covariates. Fit with, say, `covariates="log(size)"`.'
    rows = ("covariate",)

    covariates: tuple[Covariate, ...]
    stratified: tuple[str, ...] = ()

    @classmethod
    def of(cls, results: Results, settings: Settings) -> tuple[Self, Columns] | None:
        if not settings.covariates:
            return None
        found = read_covariates(results, settings.covariates)
        stratified = tuple(c.descriptor for c in found if c.descriptor in settings.by)
        term = cls(covariates=tuple(found), stratified=stratified)
        return term, {term.column(covariate): values for covariate, values in found.items()}

    @classmethod
    def restored(cls, fields: Mapping[str, Any]) -> Self:
        covariates = [Covariate(**each) for each in fields["covariates"]]
        return super().restored({**fields, "covariates": covariates})

    @property
    def parts(self) -> list[Part]:
        slopes = Variable(
            name="slopes",
            prior="ZeroSumNormal",
            arguments=(("sigma", SLOPE_SD),),
            dims=(*self.rows, "algorithm"),
        )
        return [Part(term=self.name, variable=slopes)]

    @property
    def coords(self) -> dict[str, list[str]]:
        return {"covariate": [covariate.label for covariate in self.covariates]}

    def column(self, covariate: Covariate) -> str:
        """The name of its column among the groups'."""
        return f"covariate_{self.covariates.index(covariate)}"

    def named(self, name: str | None) -> Covariate:
        """The covariate that the user means."""
        names = [covariate.descriptor for covariate in self.covariates]
        if name is None and len(names) > 1:
            raise InputError(f"This fit has several covariates. Name one of {listing(names)}.")
        for each in self.covariates:
            if name is None or name.casefold() in map(str.casefold, (each.descriptor, each.label)):
                return each
        raise unknown_name("covariate", name, names)

    def basis(self, groups: Groups) -> Basis:
        standard = [c.standardise(groups.columns[self.column(c)]) for c in self.covariates]
        values = np.column_stack(standard)
        return Basis(rows=np.indices(values.shape)[1], values=values)

    def select(
        self, focus: Focus, values: dict[str, Any], results: Results, groups: Groups
    ) -> Focus:
        # The value of a descriptor that also forms strata picks strata, and so implies its own.
        free = {c.descriptor: c for c in self.covariates if c.descriptor not in self.stratified}
        given = {name: values.pop(name) for name in free if name in values}
        if not given:
            return focus
        if len(given) < len(free):
            raise InputError(self.hint)
        for name, value in given.items():
            if not isinstance(value, Real):
                raise InputError(f"'{name}' is {value!r}. Give one number, or use `curve()`.")
            free[name].check(np.array([value], dtype=float))
        label = ", ".join(f"{name}={value_text(float(x))}" for name, x in given.items())
        fixed = {self.column(free[name]): float(value_text(float(x))) for name, x in given.items()}
        return focus.narrowed(self.name, label, fixed=fixed)

    @property
    def hint(self) -> str:
        """What `Fit.at` takes."""
        names = listing(covariate.descriptor for covariate in self.covariates)
        return f"Give a value for each covariate, {names}, and nothing else."

    def scope(self, focus: Focus, groups: Groups) -> str:
        varying = [c.label for c in self.covariates if np.ptp(groups.columns[self.column(c)])]
        return f"averaged over the observed {joined(varying)}" if varying else ""

    def reference(self, focus: Focus) -> str:
        return f"at the mean {joined(self.coords['covariate'])}"

    def methods(self, algorithms: tuple[str, ...]) -> list[str]:
        return [
            f"Log-weights were linear in standardised {joined(self.coords['covariate'])}, with "
            f"zero-sum normal slopes of scale {SLOPE_SD:g}; the other priors applied at the mean."
        ]
