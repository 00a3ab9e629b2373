"""rliable's scores: a dict with an array of (run, task) per algorithm."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats, as_floats
from bayesrank._core.errors import InputError
from bayesrank.data.reading import Reading
from bayesrank.data.results import Results, from_records
from bayesrank.readers.parsing.limits import MAX_ALGORITHMS, check_limit


def read_arrays(mapping: Mapping[Any, Any], *, higher_is_better: Any) -> Results | None:
    """Read rliable's dict of (run, task) arrays; None if the mapping is something else.

    Algorithms may have different numbers of runs, and runs are never paired.
    """
    if not mapping or not all(_is_nested(value) for value in mapping.values()):
        return None
    check_limit(len(mapping), MAX_ALGORITHMS, "algorithms", "dict", "Keep fewer.")
    arrays = [_scores(name, value) for name, value in mapping.items()]
    names = [str(name) for name in mapping]
    if len(set(names)) < len(names):
        raise InputError("Two keys of the dict read as the same name. Rename one.")
    n_tasks = arrays[0].shape[1]
    for name, array in zip(names, arrays, strict=True):
        if array.shape[1] != n_tasks:
            raise InputError(
                f"'{names[0]}' has {n_tasks} tasks and '{name}' has {array.shape[1]}. Give each "
                "algorithm an array of (run, task), with the same tasks and NaN where not run."
            )
    algorithm = np.repeat(np.arange(len(names)), [array.size for array in arrays])
    tasks = [f"task {number + 1}" for number in range(n_tasks)]
    return from_records(
        algorithm=pd.Categorical.from_codes(algorithm, names),
        instance=pd.Categorical.from_codes(np.arange(len(algorithm)) % n_tasks, tasks),
        score=np.concatenate([array.ravel() for array in arrays]),
        higher_is_better=higher_is_better,
        reading=Reading(source="dict", layout="an array of (run, task) per algorithm"),
    )


def _is_nested(value: object) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(isinstance(row, list | tuple | np.ndarray) for row in value)
    # A table has labels of its own, which say more than its shape.
    return getattr(value, "ndim", 0) >= 2 and not hasattr(value, "columns")


def _scores(name: object, value: Any) -> Floats:
    try:
        array = as_floats(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"The scores of '{name}' are not a full array of numbers. Give one of shape "
            "(run, task), with NaN where not run."
        ) from None
    if array.ndim != 2 or array.size == 0:
        raise InputError(
            f"The scores of '{name}' have shape {array.shape}. Give an array of (run, task); "
            "of a learning curve take one step, such as scores[:, :, -1]."
        )
    return array
