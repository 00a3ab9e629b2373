"""The size and the effort of each algorithm on each instance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError, listing
from bayesrank.anytime.target import hitting_efforts
from bayesrank.data.descriptors.strata import stratify
from bayesrank.data.normalisation import PerInstance, in_words
from bayesrank.data.results import Results
from bayesrank.data.scores import record_labels
from bayesrank.data.selection import descriptor, descriptor_name
from bayesrank.data.snapshots import record_text, traces_of
from bayesrank.data.traces.best_so_far import CUT_SHORT

_SIZE_NAMES = {"n", "size", "instance_size", "problem_size", "dim", "dimension", "cities", "nodes"}


@dataclass(frozen=True, kw_only=True, eq=False)
class Measured:
    """`points` is described by `Complexity`."""

    points: pd.DataFrame
    unit: str
    description: str
    warnings: tuple[str, ...]


def named_like_sizes(names: Sequence[str]) -> list[str]:
    """Those of `names` that are usual for the size of an instance."""
    return [name for name in names if name.casefold().replace(" ", "_") in _SIZE_NAMES]


def size_descriptor(results: Results, size: str | None) -> str:
    """The descriptor that `size` names, or the only one that is named like a size."""
    if size is not None:
        return descriptor_name(results, size)
    columns = list(results.descriptors.columns)
    likely = named_like_sizes(columns)
    if len(likely) != 1:
        known = f"The descriptors are {listing(columns)}." if columns else "There are none."
        raise InputError(f"Name the descriptor that holds each instance's size in `size=`. {known}")
    return str(likely[0])


def measured_points(
    results: Results,
    size: str,
    by: str | Sequence[str] | None,
    unit: str | None,
    target: PerInstance | None,
) -> Measured:
    """One point per algorithm and instance on which all of its runs have a finite effort."""
    efforts, unit, description, warnings = _efforts(results, unit, target)
    if (bad := efforts <= 0).any():
        record = int(np.argmax(bad))
        raise InputError(
            f"The effort of {record_text(results, record)} is {efforts[record]:g} {unit}, which "
            "has no logarithm. Count operations, use a finer clock, or leave that size out."
        )
    runs = pd.DataFrame(
        {"algorithm": record_labels(results, "algorithm"), "effort": np.log(efforts)}
    )
    runs["position"] = results.data["instance_index"].values
    cells = runs.dropna().groupby(["algorithm", "position"], observed=True)["effort"]
    points = np.exp(cells.mean().where(cells.max() < np.inf)).reset_index()
    if (failed := points["effort"].isna()).any():
        warnings.append(
            f"Instances on which a run {'failed' if target is None else 'missed the target'} are "
            f"left out for {listing(points['algorithm'][failed].unique())} ({failed.sum():,} in "
            "all). If they are the large ones, the true exponent is higher."
        )
    points = points[~failed].reset_index(drop=True)
    position = points.pop("position").to_numpy()
    points.insert(1, "instance", results.data["instance"].values[position])
    points.insert(2, "size", _sizes(results, size)[position])
    if by:
        strata = stratify(results, by)
        of_point = strata.of_instance[position]
        points.insert(1, "stratum", pd.Categorical.from_codes(of_point, strata.labels))
    return Measured(points=points, unit=unit, description=description, warnings=tuple(warnings))


def _sizes(results: Results, size: str) -> Floats:
    column = descriptor(results, size)
    sizes = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if (bad := ~(np.isfinite(sizes) & (sizes > 0))).any():
        first = int(np.argmax(bad))
        raise InputError(
            f"Instance '{column.index[first]}' has {size} = {column.iloc[first]}. "
            "Name a descriptor of positive numbers in `size=`."
        )
    return np.asarray(sizes)


def _efforts(
    results: Results, unit: str | None, target: PerInstance | None
) -> tuple[Floats, str, str, list[str]]:
    """Each record's effort, its unit, what it is in words, and caveats."""
    if results.traces is None and unit is None and target is None:
        name = results.reading.score_name
        if results.higher_is_better is not False or results.normalisation is not None:
            raise InputError(
                f"The scores ('{name}') are not efforts, which are raw and better when lower. Read "
                "the column of seconds or operations as `score=`, with `higher_is_better=False`."
            )
        return results.data["score"].values, name, name, []
    traces = traces_of(results)
    unit = traces.unit_named(unit)
    if target is not None:
        description = f"{unit} to reach {in_words(target)}"
        return hitting_efforts(results, target, unit), unit, description, []
    efforts = traces.steps[unit].logged_until
    cut = np.unique(
        results.data["algorithm_index"].values[(traces.ending == CUT_SHORT) & ~np.isnan(efforts)]
    )
    caveat = (
        f"Runs of {listing(results.algorithms[a] for a in cut)} are not known to have stopped by "
        "themselves, so the exponent may describe their budget. Give a `target=`, or name the "
        "algorithms that stop by themselves in `finished=`."
    )
    return efforts, unit, f"{unit} at the last row of a run", [caveat] * bool(cut.size)
