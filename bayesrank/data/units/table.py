"""What one unit of evidence is, and what it weighs. The model and every test read it here."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from bayesrank._core.arrays import Bools, Floats, group_sizes, group_starts
from bayesrank.data.descriptors.strata import Strata
from bayesrank.data.scores import Scores, cell_of_records

Unit: TypeAlias = Literal["run", "instance"]
Summary: TypeAlias = Literal["mean", "median"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Units:
    """The units of evidence of a study.

    Attributes
    ----------
    repeated : bool
        Whether any algorithm has several runs on one instance.
    pooled : bool
        Whether the units are runs of several instances, as if those did not differ.
    evidence : ndarray of shape (n_instances,)
        How many units each instance amounts to, or each of its runs where those are the units.
    """

    kind: Unit
    repeated: bool
    pooled: bool
    evidence: Floats


def units_of(
    results: Scores,
    combine_runs: Summary | Literal["weight", "pool"] | None = None,
    strata: Strata | None = None,
) -> Units:
    """The instances; or their runs, if they are pooled or each instance is alone in its stratum.

    Runs that are summarised on request are never the units.
    """
    ran = ~np.isnan(results.data["score"].values)
    instance, algorithm = (index[ran] for index in cell_of_records(results))
    cells = group_starts(instance, algorithm)
    repeated = len(cells) < len(instance)
    alone = len(results.instances) == (1 if strata is None else len(strata.labels))
    if combine_runs == "weight":  # an instance with one algorithm gives no ranking
        alone |= int((np.bincount(instance[cells]) > 1).sum()) <= 1
    by_run = repeated and (combine_runs == "pool" or (alone and combine_runs in {None, "weight"}))
    return Units(
        kind="run" if by_run else "instance",
        repeated=repeated,
        pooled=by_run and not alone,
        evidence=results.data["count"].values,
    )


def paired_instances(results: Scores) -> Bools:
    """Where every algorithm that ran has the same run ids, or a single run."""
    data = results.data
    instance, algorithm = cell_of_records(results)
    starts = group_starts(instance, algorithm)
    sizes = group_sizes(starts, len(instance))
    ran = np.logical_or.reduceat(~np.isnan(data["score"].values), starts)
    owner, n_instances = instance[starts], len(results.instances)
    if not data.attrs["has_run_ids"] or sizes.max() == 1:
        return np.asarray(np.bincount(owner, ran & (sizes > 1), n_instances) == 0)
    listed = np.repeat(ran, sizes)
    ids = np.unique(
        (instance.astype(np.int64) * data.sizes["run"] + data["run_index"].values)[listed]
    )
    n_ids = np.bincount(ids // data.sizes["run"], minlength=n_instances)
    all_ids = np.bincount(owner, ran & (sizes != n_ids[owner]), n_instances) == 0
    return np.asarray(all_ids | (np.bincount(owner, ran & (sizes > 1), n_instances) == 0))
