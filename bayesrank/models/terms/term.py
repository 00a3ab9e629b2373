"""`Term`: something that adds to the log-weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank.data.results import Results
from bayesrank.models.groups import Focus, Groups
from bayesrank.models.parameters import Basis, Part, Variable
from bayesrank.models.settings import Settings

Columns: TypeAlias = dict[str, np.ndarray]


@dataclass(frozen=True, kw_only=True)
class Term:
    """The defaults suit a term that is the same on every instance. Fields are saved as JSON.

    `rows` are the dimensions of its coefficients before `algorithm`. `lacking` tells a user who
    asks for what needs the term how to get it. A term that `partitions` has a row for each of
    several classes of instances, and so could stand in for every other term.
    """

    name: ClassVar[str]
    lacking: ClassVar[str]
    rows: ClassVar[tuple[str, ...]] = ()
    partitions: ClassVar[bool] = False

    @classmethod
    def of(cls, results: Results, settings: Settings) -> tuple[Self, Columns] | None:
        """The term with its columns per instance, if the settings ask for it."""
        raise NotImplementedError

    @classmethod
    def restored(cls, fields: Mapping[str, Any]) -> Self:
        """From its saved fields."""
        return cls(**{name: tuple(x) if isinstance(x, list) else x for name, x in fields.items()})

    @property
    def parts(self) -> list[Part]:
        """What it adds."""
        raise NotImplementedError

    @property
    def hyperparameters(self) -> list[Variable]:
        """The variables on which the priors of its parts depend."""
        return []

    @property
    def coords(self) -> dict[str, list[str]]:
        """The labels of its own dimensions."""
        return {}

    @property
    def designs(self) -> Mapping[str, Floats]:
        """For each dimension that stands in place of `algorithm`, the matrix that leads there."""
        return {}

    def basis(self, groups: Groups) -> Basis:
        """Which rows of its coefficients each group takes."""
        return Basis(rows=np.zeros((len(groups), 1), dtype=int), values=np.ones((len(groups), 1)))

    def shares(self, groups: Groups) -> Floats:
        """How much each group counts in the overall answer."""
        return groups.shares

    def select(
        self, focus: Focus, values: dict[str, Any], results: Results, groups: Groups
    ) -> Focus:
        """Narrow `focus` by the descriptors' `values` that it understands, and remove those."""
        return focus

    def scope(self, focus: Focus, groups: Groups) -> str:
        """For a caption: what the answer for the `groups` of `focus` averages over."""
        return ""

    def reference(self, focus: Focus) -> str:
        """For a caption: where the other terms' coefficients apply, because of this one."""
        return ""

    def methods(self, algorithms: tuple[str, ...]) -> list[str]:
        """Its sentences for a methods paragraph."""
        raise NotImplementedError
