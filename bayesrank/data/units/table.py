"""What one unit of evidence is, and what it weighs. The model and every test read it here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from bayesrank._core.arrays import Bools, Floats, Ints, distinct_rows, group_sizes, group_starts
from bayesrank._core.errors import InputError
from bayesrank.data.descriptors.strata import Strata, stratify
from bayesrank.data.normalisation import per_instance
from bayesrank.data.scores import Scores, cell_of_records

Unit: TypeAlias = Literal["run", "instance", "family"]
Summary: TypeAlias = Literal["mean", "median"]
Families: TypeAlias = str | Sequence[str] | None
InstanceWeights: TypeAlias = str | Mapping[str, float] | pd.Series | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Units:
    """The units of evidence of a study. Runs take what is said here from their instance.

    Attributes
    ----------
    repeated : bool
        Whether any algorithm has several runs on one instance.
    pooled : bool
        Whether the units are runs of several instances, as if those did not differ.
    labels, copies : ndarray of shape (n_units,)
        The families, or else the instances, and how often each was observed.
    of_instance : ndarray of shape (n_instances,)
        Positions in `labels`.
    importance : ndarray of shape (n_instances,)
        How much each instance counts in a mean: count times weight, over its family's size.
    portion : ndarray of shape (n_instances,)
        How many units it amounts to: `importance`, scaled to Kish's effective size in each stratum.
    evidence : ndarray of shape (n_instances,)
        What its rankings weigh in all. That is `portion`, unless no algorithm ran on its whole
        family, as with battles: the family then counts once for the algorithm that ran most.
    """

    kind: Unit
    repeated: bool
    pooled: bool
    weighted: bool
    labels: NDArray[np.object_]
    copies: Floats
    of_instance: Ints
    importance: Floats
    portion: Floats
    evidence: Floats


def units_of(
    results: Scores,
    combine_runs: Summary | Literal["weight", "pool"] | None = None,
    strata: Strata | None = None,
    families: Families = None,
    instance_weights: InstanceWeights = None,
) -> Units:
    """The families; or the instances; or their runs, if pooled or each instance is on its own.

    Runs that are summarised on request are never the units.
    """
    ran = ~np.isnan(results.data["score"].values)
    instance, algorithm = (index[ran] for index in cell_of_records(results))
    cells, n_instances = group_starts(instance, algorithm), len(results.instances)
    repeated = len(cells) < len(instance)
    alone = n_instances == (1 if strata is None else len(strata.labels))
    if combine_runs == "weight":  # an instance with one algorithm gives no ranking
        alone |= int((np.bincount(instance[cells]) > 1).sum()) <= 1
    by_run = repeated and (combine_runs == "pool" or (alone and combine_runs in {None, "weight"}))
    family = stratify(results, families) if families else None
    if family or instance_weights is not None:
        option = "`families=`" if family else "`instance_weights=`"
        _check_grouping(option, family, alone, combine_runs == "pool")

    count = results.data["count"].values
    unit = family.of_instance if family else np.arange(n_instances)
    importance = portion = count / np.bincount(unit, count)[unit] if family else count
    if instance_weights is not None:
        share, importance = importance, importance * _weights(results, instance_weights)
        stratum = np.zeros_like(unit) if strata is None else strata.of_instance
        portion = importance * _kish_factors(share, importance, unit, stratum)
    largest_part = _largest_parts(unit, count, instance[cells], algorithm[cells]) if family else 1
    return Units(
        kind="family" if family else "run" if by_run else "instance",
        repeated=repeated,
        pooled=by_run and not alone,
        weighted=instance_weights is not None,
        labels=np.array(family.labels, dtype=object) if family else results.data["instance"].values,
        copies=np.ones(len(family.labels)) if family else count,
        of_instance=unit,
        importance=importance,
        portion=portion,
        evidence=portion / largest_part,
    )


def _check_grouping(option: str, families: Strata | None, alone: bool, pool: bool) -> None:
    if pool:
        raise InputError(
            f"{option} says how instances count, whereas pooling counts every run. Leave out one "
            f'of {option} and `combine_runs="pool"`.'
        )
    if alone:
        raise InputError(
            f"{option} says how instances count among each other, and here each is analysed on "
            "its own. Leave it out; a fit weighs its strata by `shares=`."
        )
    if families and len(families.labels) == 1:
        raise InputError(
            f"Every instance has {families.labels[0]}, so there is one family only, which says "
            "nothing of another. Name a finer descriptor in `families=`, or leave it out."
        )


def _weights(results: Scores, given: str | Mapping[str, float] | pd.Series) -> Floats:
    if not isinstance(given, str | Mapping | pd.Series):
        raise InputError(
            f"`instance_weights=` is of type {type(given).__name__}. Give the name of a "
            "descriptor, or a mapping from instance to number."
        )
    weights = per_instance(results, given, "instance_weights")
    if (bad := weights <= 0).any():
        raise InputError(
            f"`instance_weights=` is {weights[bad][0]:g} for "
            f"'{results.descriptors.index[bad][0]}'. Give positive numbers, and leave out the "
            "instances that do not matter."
        )
    return np.asarray(weights / weights.max())


def _largest_parts(family: Ints, count: Floats, instance: Ints, algorithm: Ints) -> Floats:
    """Per instance, the largest share of its family on which one algorithm ran."""
    sizes = np.bincount(family, count)
    ran = sparse.csr_array(
        (count[instance], (family[instance], algorithm)), (len(sizes), algorithm.max() + 1)
    )
    most = ran.max(axis=1).toarray().ravel()
    return np.asarray(np.where(most > 0, most / sizes, 1)[family])


def _kish_factors(share: Floats, importance: Floats, unit: Ints, stratum: Ints) -> Floats:
    """Per instance, (sum w) / (sum w^2) over the units of its stratum, by their shares of it."""
    first, part = distinct_rows(np.column_stack([stratum, unit]))
    total, size = np.bincount(part, importance), np.bincount(part, share)
    factors = np.bincount(stratum[first], total) / np.bincount(stratum[first], total**2 / size)
    return np.asarray(factors[stratum])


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
