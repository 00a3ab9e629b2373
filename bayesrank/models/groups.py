"""Groups of instances that have the same weights, and the part of them that an answer covers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from bayesrank._core.arrays import Floats, Ints
from bayesrank.data.results import Results
from bayesrank.data.units.table import units_of
from bayesrank.models.settings import Settings

UNCOVERED = -1


@dataclass(frozen=True, kw_only=True)
class Focus:
    """The part of a model that a fit answers for. The empty focus is the whole study.

    Groups are `kept` if a column has one of some values, and then have some columns `fixed`.
    `labels` says so by term, as in "Size=5000".
    """

    kept: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    fixed: Mapping[str, float] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)

    @property
    def label(self) -> str:
        """All of it in words."""
        return ", ".join(self.labels.values())

    def __bool__(self) -> bool:
        return bool(self.labels)

    def narrowed(
        self,
        term: str,
        label: str,
        *,
        kept: Mapping[str, tuple[int, ...]] | None = None,
        fixed: Mapping[str, float] | None = None,
    ) -> "Focus":
        """With what one term asks for, in place of all that was asked of the same columns."""
        still_fixed = {name: x for name, x in self.fixed.items() if name not in (kept or {})}
        return Focus(
            kept={**self.kept, **(kept or {})},
            fixed={**still_fixed, **(fixed or {})},
            labels={**self.labels, term: label},
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Groups:
    """A new instance falls into a group with chance `shares`. The flat model has one group.

    Attributes
    ----------
    columns : mapping of arrays of shape (n_groups,)
        What the terms tell groups apart by: the stratum, and each covariate.
    sizes : ndarray of shape (n_groups,)
        How much of the study each stands for: the importance of its instances.
    of_instance : ndarray of shape (n_instances,)
        The group of each instance of the whole study, or `UNCOVERED`.
    """

    columns: Mapping[str, np.ndarray]
    shares: Floats
    sizes: Floats
    of_instance: Ints

    def __len__(self) -> int:
        return len(self.shares)

    def within(self, focus: Focus) -> "Groups":
        """The groups of `focus`. An instance is covered if it already has the fixed values."""
        keep = np.ones(len(self), dtype=bool)
        for name, values in focus.kept.items():
            keep &= np.isin(self.columns[name], values)
        columns, observed = {name: x[keep] for name, x in self.columns.items()}, keep.copy()
        for name, value in focus.fixed.items():
            observed &= self.columns[name] == value
            columns[name] = np.full(keep.sum(), value)
        merged = grouped(columns, self.sizes[keep])
        # A stratum that counts for nothing overall still has an answer of its own.
        shares = np.bincount(merged.of_instance, self.shares[keep])
        renumbered = np.full(len(self), UNCOVERED)
        renumbered[observed] = merged.of_instance[observed[keep]]
        return replace(
            merged,
            shares=shares / shares.sum() if shares.any() else merged.shares,
            of_instance=renumbered[self.of_instance],
        )


def importance_of(results: Results, settings: Settings) -> Floats:
    """How much each instance counts: by its count, its weight and the size of its family."""
    return units_of(results, "mean", None, settings.families, settings.instance_weights).importance


def grouped(columns: Mapping[str, np.ndarray], counts: Floats) -> Groups:
    """Merge the instances that agree in every column. Groups count by their sizes."""
    group = np.zeros(len(counts), dtype=np.int64)
    first = group[:1]
    for column in columns.values():
        code = group * len(counts) + np.unique(column, return_inverse=True)[1]
        _, first, group = np.unique(code, return_index=True, return_inverse=True)
    sizes = np.bincount(group, counts)
    return Groups(
        columns={name: column[first] for name, column in columns.items()},
        shares=sizes / sizes.sum(),
        sizes=sizes,
        of_instance=group,
    )
