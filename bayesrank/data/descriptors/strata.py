"""Groups of instances that share the values of some descriptors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Ints
from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import value_text
from bayesrank.data.scores import Scores
from bayesrank.data.selection import as_list, descriptor


@dataclass(frozen=True, kw_only=True, eq=False)
class Strata:
    """`values` has a row per stratum, indexed by its label, and a column per descriptor."""

    values: pd.DataFrame
    of_instance: Ints

    @property
    def labels(self) -> list[str]:
        """Such as "Size=5000, Radius=0.1"."""
        return list(self.values.index)


def stratify(results: Scores, by: str | Sequence[str]) -> Strata:
    """Group the instances. Numbers are sorted, and text keeps the order in which it appears."""
    columns = {column.name: column for column in (descriptor(results, n) for n in as_list(by))}
    if not columns:
        raise InputError("`by=` is empty. Name at least one descriptor.")
    codes = []
    for name, column in columns.items():
        if column.isna().any():
            raise InputError(
                f"The descriptor '{name}' has no value on {listing(column.index[column.isna()])}. "
                "Fill it in, or leave those instances out."
            )
        if pd.api.types.is_float_dtype(column):
            column = column.map(lambda value: float(value_text(value)))  # equal labels, one stratum
        codes.append(pd.factorize(column, sort=pd.api.types.is_numeric_dtype(column))[0])
    _, first, of_instance = np.unique(codes, axis=1, return_index=True, return_inverse=True)
    values = pd.DataFrame({name: column.to_numpy()[first] for name, column in columns.items()})
    labels = [
        ", ".join(f"{name}={value_text(value)}" for name, value in zip(columns, row, strict=True))
        for row in values.itertuples(index=False)
    ]
    index = pd.Index(labels, dtype=object, name="stratum")
    return Strata(values=values.set_axis(index), of_instance=of_instance.ravel())
