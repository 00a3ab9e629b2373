"""`Model`: a family, and terms that add up to its log-weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from bayesrank._core.arrays import Floats, Ints
from bayesrank._core.errors import InputError
from bayesrank.data.results import Results
from bayesrank.data.selection import descriptor_name
from bayesrank.models.families import FAMILIES, Family
from bayesrank.models.groups import Focus, Groups, grouped, importance_of
from bayesrank.models.parameters import UNSEEN, Basis, Part, Variable
from bayesrank.models.settings import Settings
from bayesrank.models.terms import TERMS, CovariatesTerm, Intercept, OwnTerm, StrataTerm, Term
from bayesrank.models.terms.strata import STRATUM
from bayesrank.models.terms.term import Columns

Kind = TypeVar("Kind", bound=Term)


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """All that the sampler, the queries, the checks, the report and a saved file know of it."""

    algorithms: tuple[str, ...]
    family: Family
    terms: tuple[Term, ...]
    groups: Groups

    def find(self, kind: type[Kind]) -> Kind | None:
        """Its term of this kind."""
        return next((term for term in self.terms if isinstance(term, kind)), None)

    def need(self, kind: type[Kind]) -> Kind:
        """Its term of this kind, for a query or check that does not apply without one."""
        if (term := self.find(kind)) is None:
            raise InputError(kind.lacking)
        return term

    def term_of(self, part: Part) -> Term:
        """The term whose basis `part` uses."""
        return self.need(TERMS[part.term])

    @property
    def varies(self) -> bool:
        """Whether the weights depend on the instance."""
        return bool(self.groups.columns)

    @property
    def has_prior(self) -> bool:
        """Whether its priors are known, which those of a user's own model are not."""
        return self.find(OwnTerm) is None

    @cached_property
    def copies(self) -> tuple[str, ...]:
        """The dimension along which every variable is repeated, if strata are independent."""
        strata = self.find(StrataTerm)
        return (STRATUM,) if strata and strata.independent else ()

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """The summands of the log-weights."""
        own = self.find(OwnTerm)
        return tuple(own.parts if own else self.family.parts(self.terms))

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        """The random variables, each after those on which its prior depends."""
        return (
            *(variable for term in self.terms for variable in term.hyperparameters),
            *(self.family.hyperparameters(self.terms) if self.has_prior else ()),
            *(part.variable for part in self.parts),
        )

    @cached_property
    def coords(self) -> dict[str, list[str]]:
        """The labels of its dimensions."""
        own = {dim: labels for term in self.terms for dim, labels in term.coords.items()}
        return {"algorithm": list(self.algorithms), **own}

    def shape(self, dims: tuple[str, ...]) -> tuple[int, ...]:
        """The sizes of these dimensions."""
        return tuple(len(self.coords[dim]) for dim in dims)

    def basis(self, part: Part, groups: Groups) -> Basis:
        """The rows that `groups` take of a part's variable, whose copies follow each other."""
        term = self.term_of(part)
        basis = term.basis(groups)
        if not self.copies:
            return basis
        first_row = groups.columns[STRATUM][:, None] * int(np.prod(self.shape(term.rows)))
        return replace(basis, rows=basis.rows + first_row)

    @cached_property
    def designs(self) -> dict[str, Floats]:
        """The matrices from its other dimensions to the algorithms."""
        return {dim: design for term in self.terms for dim, design in term.designs.items()}

    def by_algorithm(self, part: Part, values: Floats) -> Floats:
        """What values of a part's variable add to each algorithm."""
        return values @ self.designs[part.along] if part.along in self.designs else values

    def transposed(self, part: Part, values: Floats, power: int = 1) -> Floats:
        """The way back, for a gradient, or with a `power` of 2 for a curvature."""
        design = self.designs.get(part.along)
        return values if design is None else values @ design.T**power

    @property
    def stratum_of_instance(self) -> Ints:
        """Each instance's stratum. Without strata, all are in one."""
        one = np.zeros(len(self.groups), dtype=int)
        return np.asarray(self.groups.columns.get(STRATUM, one)[self.groups.of_instance])

    @property
    def by_instance(self) -> bool:
        """Whether every stratum is a single instance."""
        strata = self.find(StrataTerm)
        return strata is not None and len(strata.labels) == len(self.groups.of_instance)

    def of_stratum(self, stratum: int) -> "Model":
        """One independent stratum as a model without strata."""
        strata, intercept = self.need(StrataTerm), self.find(Intercept)
        groups = self.groups.within(strata.one(Focus(), stratum))
        terms = [term for term in self.terms if term is not strata]
        if intercept:  # named as in a flat model, whose compilation it then shares
            terms[0] = replace(intercept, variable=intercept.variable.removeprefix("stratum_"))
        columns = {name: column for name, column in groups.columns.items() if name != STRATUM}
        return replace(self, terms=tuple(terms), groups=replace(groups, columns=columns))

    def focus_at(self, focus: Focus, values: Mapping[str, Any], results: Results) -> Focus:
        """Narrow `focus` to these values of descriptors."""
        if not self.varies:
            raise InputError(
                "This fit has one set of weights for all instances. Fit with `by=` or "
                "`covariates=` to ask about a part of them."
            )
        if not values:
            raise InputError("Name a descriptor and its value, as in `fit.at(size=100)`.")
        left = {descriptor_name(results, name): value for name, value in values.items()}
        for term in self.terms:
            focus = term.select(focus, left, results, self.groups)
        if left:
            raise InputError(self.need(CovariatesTerm).hint)
        return focus

    def scope(self, focus: Focus, groups: Groups, along: str = "") -> str:
        """What follows "on a new instance" in a caption, for the `groups` of `focus`.

        It is silent on the term named `along`, for whose values the answers are given one by one.
        """
        labels, where = dict(focus.labels), ""
        if focus.fixed.get(STRATUM) == UNSEEN:
            where = f" of {labels.pop(StrataTerm.name)} of {', '.join(self.need(StrataTerm).by)}"
        labels.pop(along, None)
        where += f" with {', '.join(labels.values())}" if labels else ""
        over = (term.scope(focus, groups) for term in self.terms[::-1] if term.name != along)
        return ", ".join([where, *filter(None, over)])

    def methods(self) -> list[str]:
        """The sentences on its priors and terms for a methods paragraph."""
        of_terms = [text for term in self.terms for text in term.methods(self.algorithms)]
        return [*of_terms, *(self.family.methods(self.terms) if self.has_prior else ())]


def describe(results: Results, settings: Settings) -> Model:
    """The model that the settings ask for."""
    found = [each for kind in TERMS.values() if (each := kind.of(results, settings))]
    return assembled(results, settings, found)


def assembled(results: Results, settings: Settings, found: Sequence[tuple[Term, Columns]]) -> Model:
    """The model of these terms, each with its columns per instance."""
    # Groups are sorted by stratum first, which is the last term's column.
    columns = {name: column for _, own in reversed(found) for name, column in own.items()}
    groups = grouped(columns, importance_of(results, settings))
    for term, _ in found:
        groups = replace(groups, shares=term.shares(groups))
    family, terms = FAMILIES[settings.model](ties=settings.ties), tuple(term for term, _ in found)
    return Model(algorithms=results.algorithms, family=family, terms=terms, groups=groups)
