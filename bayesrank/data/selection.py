"""Taking a part of `Results`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from typing import Any

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools, Ints
from bayesrank._core.errors import InputError, listing, unknown_name
from bayesrank._core.notes import Note
from bayesrank.data.reading import SELECTION, condition_text
from bayesrank.data.scores import Scores, SomeScores

# A computed 0.1 + 0.2 should answer to 0.3.
_ROUNDING = 5e-16


def as_list(values: Any) -> list[Any]:
    """One value or several, as a list."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return list(values) if several else [values]


def positions_of(names: str | Iterable[str], known: Iterable[str], kind: str) -> Ints:
    """Where each name stands among `known`."""
    index = pd.Index(list(known), dtype=object)
    wanted = [str(name) for name in as_list(names)]
    positions = index.get_indexer(wanted)
    if (positions < 0).any():
        raise unknown_name(kind, wanted[int(np.argmin(positions))], index)
    return np.asarray(positions)


def require_rivals(results: Scores) -> None:
    """Refuse to compare one algorithm with nothing."""
    ran = ~np.isnan(results.data["score"].values)
    present = np.unique(results.data["algorithm_index"].values[ran])
    if len(present) < 2:
        raise InputError(
            f"Only '{results.algorithms[present[0]]}' has scores, so there is nothing to compare. "
            "Give at least two algorithms."
        )


def pairs_among(
    order: Sequence[int], results: Scores, control: str | None, *, both_orders: bool = False
) -> list[tuple[int, int]]:
    """The pairs of positions to test."""
    if control is None:
        return list(permutations(order, 2) if both_orders else combinations(order, 2))
    first = int(positions_of(str(control), results.algorithms, "algorithm")[0])
    return [(first, other) for other in order if other != first]


def descriptor_name(results: Scores, name: str) -> str:
    """The descriptor that `name` means, in any letter case. "instance" is always one."""
    known = [*results.descriptors.columns, "instance"]
    if name in known:
        return name
    alike = [column for column in known if column.casefold() == str(name).strip().casefold()]
    if not alike and results.reading.roles.get(name) == "ignored":
        raise InputError(
            f"There is no descriptor '{name}', since that column was left out. To keep it, read "
            f'the results with `descriptors="{name}"`.'
        )
    if not alike and name in results.algorithms:
        raise InputError(
            f"'{name}' was read as an algorithm. If it describes the instances, name it in "
            "`descriptors=`."
        )
    if len(alike) != 1:
        raise unknown_name("descriptor", name, dict.fromkeys(known))
    return str(alike[0])


def descriptor(results: Scores, name: str) -> pd.Series:
    """A descriptor's value on each instance."""
    name = descriptor_name(results, name)
    if name in results.descriptors:
        return results.descriptors[name]
    return results.descriptors.index.to_series(name="instance")


def matching_instances(results: Scores, where: Mapping[str, object]) -> Bools:
    """Which instances have, for every descriptor in `where`, one of the given values."""
    conditions = [(descriptor(results, name), wanted) for name, wanted in where.items()]
    return _matching(conditions, len(results.instances), "instance")


def _matching(conditions: list[tuple[pd.Series, object]], size: int, kind: str) -> Bools:
    keep = np.ones(size, dtype=bool)
    for column, wanted in conditions:
        found = np.zeros_like(keep)
        for value in as_list(wanted):
            numeric = pd.api.types.is_numeric_dtype(column) and column.dtype != bool
            hits = (
                (column - pd.to_numeric(value, errors="coerce")).abs() <= _ROUNDING * column.abs()
                if numeric
                else column.astype(str) == str(value)
            ).to_numpy(dtype=bool, na_value=False)
            if value is None and kind == "algorithm":
                hits = hits | column.isna().to_numpy()
            if not hits.any():
                raise InputError(
                    f"No {kind} has {column.name} = {value}. "
                    f"Choose from {listing(column.dropna().unique(), 12)}."
                )
            found |= hits
        keep &= found
    return keep


def select(
    results: SomeScores,
    algorithms: str | Iterable[str] | None,
    instances: str | Iterable[str] | None,
    where: Mapping[str, object],
) -> SomeScores:
    """See `Results.select`."""
    factors = {name: factor for name in where if (factor := _factor(results, name)) is not None}
    keep_instance = matching_instances(results, {n: where[n] for n in where if n not in factors})
    keep_instance &= _named(instances, results.instances, "instance")
    conditions = [(factor, where[name]) for name, factor in factors.items()]
    keep_algorithm = _matching(conditions, len(results.algorithms), "algorithm")
    keep_algorithm &= _named(algorithms, results.algorithms, "algorithm")
    texts = (condition_text(name, map(str, as_list(x))) for name, x in where.items())
    notes = (Note(f"Only the part with {text} was selected.", SELECTION, text) for text in texts)
    noted = replace(results, reading=results.reading.noting(*notes))
    return subset(noted, keep_instance, keep_algorithm)


def _factor(results: Scores, name: str) -> pd.Series | None:
    """The factor that `name` means, unless a descriptor has as good a claim."""
    descriptors, factors = [*results.descriptors, "instance"], list(results.factors)
    for spelt in (str, lambda text: str(text).strip().casefold()):
        if spelt(name) in map(spelt, descriptors):
            return None
        if len(alike := [each for each in factors if spelt(each) == spelt(name)]) == 1:
            return results.factors[alike[0]]
    if factors and name not in results.reading.roles:
        raise unknown_name("descriptor or factor", name, [*descriptors, *factors])
    return None


def subset(results: SomeScores, keep_instance: Bools, keep_algorithm: Bools) -> SomeScores:
    """The results of the marked instances and algorithms, in their present order."""
    data = results.data
    records = keep_instance[data["instance_index"].values]
    records &= keep_algorithm[data["algorithm_index"].values]
    if np.isnan(data["score"].values[records]).all():
        raise InputError("That selection holds no score. Select more algorithms or instances.")
    keep_run = np.bincount(data["run_index"].values[records], minlength=data.sizes["run"]) > 0
    kept = {"instance": keep_instance, "algorithm": keep_algorithm, "run": keep_run}
    data = data.isel({"record": records, **kept})
    for dim, keep in kept.items():
        renumbered = (np.cumsum(keep) - 1).astype(np.int32)
        data[f"{dim}_index"] = ("record", renumbered[data[f"{dim}_index"].values])
    return replace(
        results,
        data=data,
        descriptors=results.descriptors.loc[keep_instance],
        run_descriptors=results.run_descriptors.loc[keep_run],
        factors=results.factors.reindex(data.indexes["algorithm"]),
        traces=None if results.traces is None else results.traces.of_records(records),
        normalisation=(
            None if results.normalisation is None else results.normalisation.of(keep_instance)
        ),
    )


def _named(names: str | Iterable[str] | None, known: tuple[str, ...], kind: str) -> Bools:
    if names is None:
        return np.ones(len(known), dtype=bool)
    return np.isin(np.arange(len(known)), positions_of(names, known, kind))
