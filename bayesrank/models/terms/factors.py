"""Log-weights that are the sum of the effects of an algorithm's components, and a residual."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Self

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import joined
from bayesrank.data.factors import factor_name, levels_of
from bayesrank.data.results import Results
from bayesrank.models.parameters import Part, Variable, spread
from bayesrank.models.settings import Settings
from bayesrank.models.terms.term import Columns, Term

EFFECT_SD, TAU_SCALE = 2.0, 1.0
ALL = "all"
LEVEL, CELL = "level", "cell"


@dataclass(frozen=True, kw_only=True, eq=False)
class Component:
    """A factor, or the interaction of two, whose levels are the pairs that occur.

    `membership` (level, algorithm) marks who has each level. `centring` (level, level) projects
    free values on effects: it takes out their mean, and from an interaction the main effects.
    """

    name: str
    factors: tuple[str, ...]
    levels: tuple[str, ...]
    membership: Floats
    centring: Floats

    @property
    def design(self) -> Floats:
        """From free values to what they add to each algorithm."""
        return self.centring @ self.membership


@dataclass(frozen=True, kw_only=True)
class FactorsTerm(Term):
    """It takes the place of the intercept. Per factor, `codes` holds each algorithm's level."""

    name = "factors"
    lacking = "This fit has no factors. Name the components of the algorithms in `factors=`."

    factors: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]
    codes: tuple[tuple[int, ...], ...]
    pairs: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, results: Results, settings: Settings) -> tuple[Self, Columns] | None:
        if not settings.factors:
            if settings.interactions:
                raise InputError("`interactions=` concerns factors. Name them in `factors=`.")
            return None
        names = _chosen(results, settings.factors)
        levels, codes = zip(*(levels_of(results.factors[name]) for name in names), strict=True)
        for name, own in zip(names, levels, strict=True):
            if len(own) == 1:
                raise InputError(
                    f"Every algorithm has {name}={own[0]}, so it has no effect to estimate. Leave "
                    "it out of `factors=`."
                )
        fields = {"factors": names, "levels": levels, "codes": [own.tolist() for own in codes]}
        main = cls.restored({**fields, "pairs": ()})
        return cls.restored({**fields, "pairs": main._pairs(results, settings.interactions)}), {}

    @classmethod
    def restored(cls, fields: Mapping[str, Any]) -> Self:
        nested = {name: tuple(map(tuple, fields[name])) for name in ("levels", "codes", "pairs")}
        return super().restored({**fields, **nested})

    @cached_property
    def components(self) -> dict[str, list[Component]]:
        """The factors and the interactions, under the dimension of their levels."""
        main = [self._component((position,)) for position in range(len(self.factors))]
        interactions = [self._component(pair) for pair in self.pairs]
        return {LEVEL: main, CELL: interactions} if interactions else {LEVEL: main}

    @property
    def parts(self) -> list[Part]:
        arguments = (("sigma", EFFECT_SD),)
        main = Variable(name="free_effects", prior="Normal", arguments=arguments, dims=(LEVEL,))
        interaction = Variable(name="interaction_z", prior="Normal", dims=(CELL,))
        residual = Variable(name="residual_z", prior="ZeroSumNormal", dims=("algorithm",))
        return [
            Part(term=self.name, variable=main),
            *[Part(term=self.name, variable=interaction, scale="interaction_tau")]
            * bool(self.pairs),
            Part(term=self.name, variable=residual, scale="residual_tau"),
        ]

    @property
    def hyperparameters(self) -> list[Variable]:
        return [spread(part.scale, TAU_SCALE) for part in self.parts if part.scale]

    @property
    def coords(self) -> dict[str, list[str]]:
        return {
            dim: [f"{each.name}={level}" for each in components for level in each.levels]
            for dim, components in self.components.items()
        }

    @property
    def designs(self) -> dict[str, Floats]:
        return {
            dim: np.concatenate([each.design for each in components])
            for dim, components in self.components.items()
        }

    def methods(self, algorithms: tuple[str, ...]) -> list[str]:
        names = [each.name for each in self.components.get(CELL, [])]
        interactions = f", the interactions {joined(names, len(names))}," if names else ""
        scales = "The scales of the interactions and of the residuals each"
        return [
            f"An algorithm's log-weight was the sum of the main effects of "
            f"{joined(self.factors, len(self.factors))}{interactions} and a residual of its own, "
            f"all zero-sum normal. The main effects had the scale {EFFECT_SD:g}. "
            f"{scales if names else 'The scale of the residuals'} had a "
            f"half-normal({TAU_SCALE:g}) prior."
        ]

    def _component(self, positions: tuple[int, ...]) -> Component:
        codes = np.array([self.codes[position] for position in positions])
        cells, of_algorithm = np.unique(codes, axis=1, return_inverse=True)
        taken_out = np.ones((cells.shape[1], 1))
        if len(positions) > 1:
            taken_out = np.hstack([np.eye(own.max() + 1)[own] for own in cells])
        labels = [np.array(self.levels[p])[own] for p, own in zip(positions, cells, strict=True)]
        names, identity = [self.factors[position] for position in positions], np.eye(len(taken_out))
        return Component(
            name=":".join(names),
            factors=tuple(names),
            levels=tuple(map(":".join, zip(*labels, strict=True))),
            membership=identity[:, of_algorithm.ravel()],
            centring=identity - taken_out @ np.linalg.pinv(taken_out, rcond=1e-9),
        )

    def _pairs(self, results: Results, asked: tuple[str, ...]) -> list[tuple[int, ...]]:
        """The interactions. Of all of them, only those that the design can show."""
        if not asked:
            return []
        every = list(combinations(range(len(self.factors)), 2))
        named = every if asked == (ALL,) else [self._pair(results, text) for text in asked]
        pairs = list(dict.fromkeys(named))
        shown = [pair for pair in pairs if self._component(pair).centring.trace() > 0.5]
        if not every:
            raise InputError("An interaction takes two factors. Name another in `factors=`.")
        if not shown or (shown != pairs and asked != (ALL,)):
            names = [self._component(pair).name for pair in pairs if pair not in shown]
            raise InputError(
                f"Too few combinations were run to tell {listing(names)} from the main effects. "
                "Leave that out of `interactions=`, or run more combinations."
            )
        return shown

    def _pair(self, results: Results, text: str) -> tuple[int, ...]:
        names = {factor_name(results, name) for name in text.split(":")}
        if len(names) != 2 or not names <= set(self.factors):
            raise InputError(
                f"`interactions=` holds '{text}'. Join two of {listing(self.factors)} by a colon, "
                'or give `interactions="all"`.'
            )
        return tuple(sorted(map(self.factors.index, names)))


def _chosen(results: Results, asked: tuple[str, ...]) -> tuple[str, ...]:
    if asked == (ALL,) and ALL not in results.factors and len(results.factors.columns):
        varying = results.factors.columns[results.factors.nunique(dropna=False) > 1]
        return tuple(varying if len(varying) else results.factors.columns)
    return tuple(dict.fromkeys(factor_name(results, name) for name in asked))
