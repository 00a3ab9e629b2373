"""`Results`: the scores of a study, whatever file they came from."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from bayesrank._core.arrays import check_dense
from bayesrank.data.factors import with_factors
from bayesrank.data.normalisation import PerInstance, normalise
from bayesrank.data.orderings import read_orderings, read_ranks
from bayesrank.data.overview import overview_html, overview_rows, rows_as_text
from bayesrank.data.records import read_records
from bayesrank.data.scores import Method, Scores, record_labels
from bayesrank.data.selection import select
from bayesrank.data.snapshots import results_at


class Results(Scores):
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
    factors : pandas.DataFrame
        What each algorithm is a combination of: the columns of a composite `algorithm=`, or the
        parameters of a search.
    reading : Reading
        How the source was read.
    traces : Traces or None
        Best-so-far scores along effort, where the source has them.
    normalisation : Normalisation or None
        The method and reference values, where the scores are normalised.
    """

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
        return read_orderings(cls, orderings, algorithms, counts)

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
        return read_ranks(cls, ranks, algorithms, counts)

    @property
    def scores(self) -> xr.DataArray:
        """The scores as a full array of (instance, algorithm, run), with NaN where not run."""
        dims = ("instance", "algorithm", "run")
        shape = tuple(self.data.sizes[dim] for dim in dims)
        check_dense(shape, "Use `to_frame()`, which has a row per score.")
        values = np.full(shape, np.nan)
        values[tuple(self.data[f"{dim}_index"].values for dim in dims)] = self.data["score"].values
        coords: dict[str, object] = {dim: self.data[dim].values for dim in dims}
        for name in self.descriptors.columns.difference(dims):
            coords[name] = ("instance", self.descriptors[name].to_numpy())
        attrs = {"direction": self.direction}
        return xr.DataArray(values, coords, dims, name=self.reading.score_name, attrs=attrs)

    def to_frame(self) -> pd.DataFrame:
        """A long table: `instance`, `algorithm`, `run` and `score`."""
        labels = {dim: record_labels(self, dim) for dim in ("instance", "algorithm", "run")}
        return pd.DataFrame({**labels, "score": self.data["score"].values})

    def select(
        self,
        *,
        algorithms: str | Iterable[str] | None = None,
        instances: str | Iterable[str] | None = None,
        where: Mapping[str, object] | None = None,
    ) -> "Results":
        """A part of the results. `where` maps descriptors or factors to one value or several."""
        return select(self, algorithms, instances, where or {})

    def with_factors(self, table: pd.DataFrame | Mapping[str, Mapping[str, object]]) -> "Results":
        """The same results with these factors too: a row per algorithm, and a column per factor.

        >>> results = Results.from_orderings([["DE-5", "DE-9"]])
        >>> results.with_factors({"F": {"DE-5": 0.5, "DE-9": 0.9}}).factors["F"].tolist()
        [0.5, 0.9]
        """
        return with_factors(self, table)

    def at(self, effort: float, *, unit: str | None = None) -> "Results":
        """Ordinary results: the best score that each run had reached at `effort`.

        `unit` picks the effort axis where the traces have several.
        """
        return results_at(self, effort, unit)

    def normalise(
        self,
        method: Method,
        *,
        reference: PerInstance | None = None,
        worst: PerInstance | None = None,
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
        return normalise(self, method, reference, worst)

    def __repr__(self) -> str:
        return rows_as_text(overview_rows(self))

    def _repr_html_(self) -> str:
        return overview_html(self)


# Every reader ends here.
from_records = partial(read_records, Results)
