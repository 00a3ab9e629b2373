"""`Results`: the scores of a study, whatever file they came from."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from bayesrank._core.arrays import Floats, Labels, check_dense
from bayesrank._core.errors import InputError
from bayesrank.data.reading import Reading
from bayesrank.data.records import build_records

if TYPE_CHECKING:
    from bayesrank.data.normalisation import Method, Normalisation, PerInstance
    from bayesrank.data.traces.from_logs import Traces


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Results:
    """The scores of algorithms on instances. Get one from `bayesrank.read`.

    A score of NaN means not run. The infinitely bad score means failed.

    Attributes
    ----------
    data : xarray.Dataset
        One entry per record, sorted by instance, algorithm and run: `score`, and positions on the
        `instance`, `algorithm` and `run` coordinates. Per instance: `higher_is_better`, and
        `count`, how often it was observed. This long form keeps sparse studies small.
    descriptors : pandas.DataFrame
        What is known of each instance, such as its size.
    run_descriptors : pandas.DataFrame
        The parts of each run's id, such as repetition and fold.
    reading : Reading
        How the source was read.
    traces : Traces or None
        Best-so-far scores along effort, where the source has them.
    normalisation : Normalisation or None
        The method and reference values, where the scores are normalised.
    """

    data: xr.Dataset
    descriptors: pd.DataFrame
    run_descriptors: pd.DataFrame
    reading: Reading = field(default_factory=Reading)
    traces: "Traces | None" = None
    normalisation: "Normalisation | None" = None

    @classmethod
    def _from_records(
        cls,
        *,
        algorithm: Labels,
        instance: Labels,
        score: ArrayLike,
        higher_is_better: ArrayLike | None,
        run: Labels | None = None,
        failed: ArrayLike | None = None,
        count: ArrayLike | None = None,
        magnitude: ArrayLike | None = None,
        descriptors: pd.DataFrame | None = None,
        run_descriptors: pd.DataFrame | None = None,
        reading: Reading | None = None,
    ) -> "Results":
        """Build results from one entry per record. Every reader ends here.

        Labels given as `pandas.Categorical` are not hashed again, and keep their categories' order.
        `higher_is_better` (unless it is one bool), `count` and the rows of `descriptors` follow the
        order of the instances, and the rows of `run_descriptors` that of the runs. Without `run`,
        repeated records are runs that are never paired. Keep the records whose score is blank:
        they pair the runs of a wide table, and `missing="worst"` counts them as failed.
        `magnitude` is, for a derived score, the size of its inputs in the score's own unit.
        """
        data = build_records(
            algorithm=algorithm,
            instance=instance,
            score=score,
            run=run,
            failed=failed,
            higher_is_better=higher_is_better,
            count=count,
            magnitude=magnitude,
        )
        reading = reading or Reading()
        if np.isnan(data["score"].values).all():
            raise InputError(f"Every score in {reading.source} is blank. Give at least one score.")
        return cls(
            data=data,
            descriptors=_indexed(descriptors, data.indexes["instance"]),
            run_descriptors=_indexed(run_descriptors, data.indexes["run"]),
            reading=reading,
        )

    @classmethod
    def from_orderings(
        cls,
        orderings: Iterable[Iterable[Hashable | Iterable[Hashable]]],
        *,
        algorithms: Sequence[str] | None = None,
        counts: ArrayLike | None = None,
    ) -> "Results":
        """Results from lists of algorithms, best first.

        A nested list or set is a tie, and an algorithm left out was not run. With `algorithms`,
        whole numbers are positions in it. `counts` says how often each ordering was observed.

        >>> Results.from_orderings([["GA", "SA", "RS"], ["SA", {"GA", "RS"}]]).algorithms
        ('GA', 'SA', 'RS')
        """
        from bayesrank.data.orderings import ordering_records

        return cls._from_records(**ordering_records(orderings, algorithms), count=counts)

    @classmethod
    def from_ranks(
        cls,
        ranks: ArrayLike | pd.DataFrame,
        *,
        algorithms: Sequence[str] | None = None,
        counts: ArrayLike | None = None,
    ) -> "Results":
        """Results from a table of ranks: a row per instance, a column per algorithm, 1 is best.

        Equal ranks are ties, NaN means not run, and `inf` failed.
        """
        from bayesrank.data.orderings import rank_records

        return cls._from_records(**rank_records(ranks, algorithms), count=counts)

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

    @property
    def scores(self) -> xr.DataArray:
        """The scores as a full array of (instance, algorithm, run), with NaN where not run."""
        dims = ("instance", "algorithm", "run")
        shape = tuple(self.data.sizes[dim] for dim in dims)
        check_dense(shape, "Use `to_frame()`, which has a row per score.")
        values = np.full(shape, np.nan)
        values[tuple(self.data[f"{dim}_index"].values for dim in dims)] = self.data["score"].values
        coords: dict[str, Any] = {dim: self.data[dim].values for dim in dims}
        for name in self.descriptors.columns.difference(dims):
            coords[name] = ("instance", self.descriptors[name].to_numpy())
        attrs = {"direction": self.direction}
        return xr.DataArray(values, coords, dims, name=self.reading.score_name, attrs=attrs)

    def to_frame(self) -> pd.DataFrame:
        """A long table: `instance`, `algorithm`, `run` and `score`."""
        labels = {dim: self._labels(dim) for dim in ("instance", "algorithm", "run")}
        return pd.DataFrame({**labels, "score": self.data["score"].values})

    def select(
        self,
        *,
        algorithms: str | Iterable[str] | None = None,
        instances: str | Iterable[str] | None = None,
        where: Mapping[str, Any] | None = None,
    ) -> "Results":
        """A part of the results. `where` maps descriptors to a value or a list of values."""
        from bayesrank.data.selection import select

        return select(self, algorithms, instances, where or {})

    def at(self, effort: float, *, unit: str | None = None) -> "Results":
        """Ordinary results: the best score that each run had reached at `effort`.

        `unit` picks the effort axis where the traces have several.
        """
        from bayesrank.data.traces.from_logs import results_at

        return results_at(self, effort, unit)

    def normalise(
        self,
        method: "Method",
        *,
        reference: "PerInstance | None" = None,
        worst: "PerInstance | None" = None,
    ) -> "Results":
        """Put the scores of all instances on one scale, on which lower is always better.

        Parameters
        ----------
        method : {"deviation", "projection", "rank"}
            The percentage by which a score is worse than `reference`; its place from 0 at
            `reference` to 1 at `worst`; or its rank among all runs on the instance.
        reference, worst : float, str or mapping, optional
            A number, the name of a descriptor, or a number for each instance. By default, the
            best and the worst score observed on the instance.

        Returns
        -------
        Results
            Its `normalisation` holds the method and the reference values.
        """
        from bayesrank.data.normalisation import normalise

        return normalise(self, method, reference, worst)

    def _labels(self, dim: str) -> pd.Categorical:
        return pd.Categorical.from_codes(self.data[f"{dim}_index"].values, self.data[dim].values)

    def _losses(self) -> Floats:
        """Each record's score, negated where higher is better, so that a failure is `inf`."""
        higher = self.data["higher_is_better"].values[self.data["instance_index"].values]
        return np.where(higher, -self.data["score"].values, self.data["score"].values)

    def _noting(self, *notes: str) -> "Results":
        return replace(self, reading=self.reading.noting(*notes))

    def __repr__(self) -> str:
        from bayesrank.data.overview import overview_text

        return overview_text(self)

    def _repr_html_(self) -> str:
        from bayesrank.data.overview import overview_html

        return overview_html(self)


def _indexed(frame: pd.DataFrame | None, index: pd.Index) -> pd.DataFrame:
    if frame is None or frame.columns.empty:
        return pd.DataFrame(index=index)
    return frame.set_axis(index).rename(columns=str)
