"""What `Results` hold, without the methods that build on it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias, TypeVar

import numpy as np
import pandas as pd
import xarray as xr

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank.data.reading import Reading
from bayesrank.data.traces.best_so_far import Traces

Method: TypeAlias = Literal["deviation", "projection", "rank"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Normalisation:
    """How scores were normalised.

    Attributes
    ----------
    method : {"deviation", "projection", "rank"}
    references : pandas.DataFrame
        A row per instance, in the unit of the raw scores: `reference`, and for a projection also
        `worst`. Ranks have no column.
    description : str
        One line, for captions.
    """

    method: Method
    references: pd.DataFrame
    description: str

    def of(self, keep_instance: Bools) -> "Normalisation":
        """The same, for the marked instances only."""
        return replace(self, references=self.references.loc[keep_instance])

    def to_dataset(self) -> xr.Dataset:
        """A form that netCDF can hold."""
        return xr.Dataset(
            {name: ("instance", column.to_numpy()) for name, column in self.references.items()},
            coords={"instance": np.array(self.references.index, dtype=object)},
            attrs={"method": self.method, "description": self.description},
        )

    @classmethod
    def from_dataset(cls, dataset: xr.Dataset) -> "Normalisation":
        """The inverse of `to_dataset`."""
        index = pd.Index(dataset["instance"].values.tolist(), dtype=object, name="instance")
        columns = {name: dataset[name].values for name in ("reference", "worst") if name in dataset}
        return cls(
            method=dataset.attrs["method"],
            references=pd.DataFrame(columns, index=index),
            description=str(dataset.attrs["description"]),
        )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Scores:
    """The base of `Results`, which describes the fields."""

    data: xr.Dataset
    descriptors: pd.DataFrame
    run_descriptors: pd.DataFrame
    factors: pd.DataFrame = field(default_factory=pd.DataFrame)
    reading: Reading = field(default_factory=Reading)
    traces: Traces | None = None
    normalisation: Normalisation | None = None

    @cached_property
    def algorithms(self) -> tuple[str, ...]:
        """The algorithms' names."""
        return tuple(self.data["algorithm"].values.tolist())

    @cached_property
    def instances(self) -> tuple[str, ...]:
        """The instances' names."""
        return tuple(self.data["instance"].values.tolist())

    @property
    def higher_is_better(self) -> bool | None:
        """The direction, or None where it differs by instance."""
        direction = self.data["higher_is_better"].values
        return bool(direction[0]) if (direction == direction[0]).all() else None

    @property
    def direction(self) -> str:
        """The direction in words, for tables and figures."""
        return {
            True: "higher is better",
            False: "lower is better",
            None: "the direction differs by instance",
        }[self.higher_is_better]


SomeScores = TypeVar("SomeScores", bound=Scores)


def cell_of_records(results: Scores) -> tuple[Ints, Ints]:
    """The position of each record's instance, and of its algorithm."""
    return results.data["instance_index"].values, results.data["algorithm_index"].values


def record_labels(results: Scores, dim: str) -> pd.Categorical:
    """Each record's "instance", "algorithm" or "run"."""
    return pd.Categorical.from_codes(results.data[f"{dim}_index"].values, results.data[dim].values)


def record_directions(results: Scores) -> Bools:
    """Whether higher is better, for each record."""
    return np.asarray(results.data["higher_is_better"].values[cell_of_records(results)[0]])


def record_losses(results: Scores) -> Floats:
    """Each record's score, negated where higher is better, so that a failure is `inf`."""
    scores = results.data["score"].values
    return np.where(record_directions(results), -scores, scores)


def record_magnitudes(results: Scores) -> Floats:
    """The size of the inputs behind each derived score, and 0 for a raw one."""
    data = results.data
    return data["magnitude"].values if "magnitude" in data else np.zeros(data.sizes["record"])
