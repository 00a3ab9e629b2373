"""What the sampler is asked to draw from."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pymc as pm
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

Arrays: TypeAlias = Mapping[str, NDArray[np.generic]]
# The recorded variables, of shape (chain, draw, ...), and the statistics, of shape (chain, draw).
Draws: TypeAlias = tuple[dict[str, np.ndarray], dict[str, np.ndarray]]

STATISTICS = (
    "lp",
    "diverging",
    "energy",
    "n_steps",
    "step_size",
    "tree_depth",
    "reached_max_treedepth",
)
MAX_TREE_DEPTH = 10


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """The length of the warm-up, and the acceptance rate that sets the step size."""

    warm_up: int
    target_accept: float


@dataclass(frozen=True, kw_only=True)
class Substitution:
    """A change of the sampler's coordinates, which leaves the model as it is.

    `values` replace value variables of the model by expressions in value variables and in
    `inputs`, which are given by name with the data. A variable that an earlier substitution
    replaces stands for the model's value there, and any other for the sampler's coordinate.
    """

    values: Mapping[TensorVariable, TensorVariable]
    log_jacobian: TensorVariable
    inputs: Sequence[TensorVariable]


@dataclass(frozen=True, kw_only=True)
class Problem:
    """A model with its data, and what helps to sample it.

    Attributes
    ----------
    key
        Models with equal keys differ in their data alone, and share one compilation. With None,
        nothing is shared.
    build
        Makes the model. It is not called when the key has been compiled already.
    data
        The values of the model's `pm.Data` and of the substitutions' inputs, by name.
    start
        The starting point, by the names of the value variables. Without a key, those left out
        start at the model's initial point.
    recorded
        The shape of each variable to keep.
    standardised
        The value variables that are close to standard normal already, and need no whitening.
    """

    key: Hashable | None
    build: Callable[[], pm.Model]
    recorded: Mapping[str, Sequence[int]]
    tuning: Tuning
    data: Arrays = field(default_factory=dict)
    start: Arrays = field(default_factory=dict)
    substitutions: Callable[[pm.Model], Sequence[Substitution]] = lambda model: []
    standardised: Collection[str] = ()
