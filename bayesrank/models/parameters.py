"""What terms and families declare: variables with priors, and how they enter the log-weights.

PyMC graphs, the queries and the search for a mode are all derived from these records.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from bayesrank._core.arrays import Floats, Ints, normalised

Distribution: TypeAlias = Literal[
    "Dirichlet", "HalfNormal", "LogNormal", "Normal", "StudentT", "ZeroSumNormal"
]

# The row of a basis for a stratum that was not observed.
UNSEEN = -1


@dataclass(frozen=True, kw_only=True)
class Variable:
    """A random variable. `prior` and `arguments` name a PyMC distribution and its keywords.

    A Dirichlet takes the data `prior`, times the variable `concentration` if one is named.
    The prior is None in a user's own model.
    `start` is where the sampler begins, on its unconstrained scale.
    """

    name: str
    prior: Distribution | None
    arguments: tuple[tuple[str, float], ...] = ()
    dims: tuple[str, ...] = ()
    concentration: str | None = None
    start: float = 0.0

    @property
    def recorded(self) -> str:
        """The name of its draws. Weights are recorded as logarithms, which cannot underflow."""
        return self.name.replace("weights", "log_weights")

    def draw(self, shape: Sequence[int], rng: np.random.Generator, concentration: Floats) -> Floats:
        """Draws from its prior, as they are recorded. Only a Dirichlet has a `concentration`."""
        if self.prior == "Dirichlet":
            # A gamma variable, in a form whose logarithm cannot underflow.
            larger = np.log(rng.gamma(concentration + 1, size=shape))
            return normalised(larger - rng.exponential(size=shape) / concentration)
        if self.prior in ("StudentT", "ZeroSumNormal"):
            return self.draw_row(shape, rng)
        arguments = dict(self.arguments)
        normal = rng.normal(arguments.get("mu", 0), arguments.get("sigma", 1), shape)
        if self.prior == "LogNormal":
            return np.exp(normal)
        return np.abs(normal) if self.prior == "HalfNormal" else normal

    def draw_row(self, shape: Sequence[int], rng: np.random.Generator) -> Floats:
        """Draws of one more row from its prior, whose last axis is the algorithms."""
        if self.prior == "StudentT":
            return rng.standard_t(dict(self.arguments)["nu"], shape)
        noise = rng.normal(0, dict(self.arguments).get("sigma", 1), shape)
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
