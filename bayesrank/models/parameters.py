"""What terms and families declare: variables with priors, and how they enter the log-weights.

PyMC graphs, the queries and the search for a mode are all derived from these records.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from bayesrank._core.arrays import Floats, Ints

Distribution: TypeAlias = Literal[
    "Dirichlet", "HalfNormal", "LogNormal", "Normal", "StudentT", "ZeroSumNormal"
]

# The row of a basis for a stratum that was not observed.
UNSEEN = -1


@dataclass(frozen=True, kw_only=True)
class Variable:
    """A random variable. `prior` and `arguments` name a PyMC distribution and its keywords.

    A Dirichlet takes the data `prior`, times the variable `concentration` if one is named.
    `start` is where the sampler begins, on its unconstrained scale.
    """

    name: str
    prior: Distribution
    arguments: tuple[tuple[str, float], ...] = ()
    dims: tuple[str, ...] = ()
    concentration: str | None = None
    start: float = 0.0

    @property
    def recorded(self) -> str:
        """The name of its draws. Weights are recorded as logarithms, which cannot underflow."""
        return self.name.replace("weights", "log_weights")

    def draw_row(self, shape: Sequence[int], rng: np.random.Generator) -> Floats:
        """Draws of one more row from a standard prior, whose last axis is the algorithms."""
        if self.prior == "StudentT":
            return rng.standard_t(dict(self.arguments)["nu"], shape)
        noise = rng.normal(size=shape)
        return np.asarray(noise - noise.mean(axis=-1, keepdims=True))


@dataclass(frozen=True, kw_only=True)
class Part:
    """One summand of the log-weights: basis @ (loading * scale * variable) @ design.

    The basis is that of the term named `term`, and so is the design, which only a variable that is
    not along the algorithms has. `scale` names the variable's learned spread, if it has one.
    `loadings` has an entry per stage of the family: 0, 1, or the name of a variable.
    """

    term: str
    variable: Variable
    scale: str | None = None
    loadings: tuple[int | str, ...] = (1,)

    @property
    def along(self) -> str:
        """The last dimension of its variable."""
        return self.variable.dims[-1]

    @property
    def stage(self) -> int:
        """The stage to which it is added as it is."""
        return self.loadings.index(1)


@dataclass(frozen=True, kw_only=True, eq=False)
class Basis:
    """A sparse matrix: group g takes `values[g, j]` times row `rows[g, j]` of a variable."""

    rows: Ints
    values: Floats


def spread(name: str, scale: float) -> Variable:
    """A half-normal scale."""
    return Variable(name=name, prior="HalfNormal", arguments=(("sigma", scale),))
