"""Array types, and groups of equal rows in sorted arrays."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from bayesrank._core.errors import InputError

Labels: TypeAlias = ArrayLike | pd.Categorical
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]

MAX_DENSE_CELLS = 200_000_000


def group_starts(*keys: NDArray[Any]) -> Ints:
    """Where each stretch of equal keys begins, in arrays that are sorted by those keys."""
    changes = np.zeros(len(keys[0]), dtype=bool)
    changes[:1] = True
    for key in keys:
        changes[1:] |= key[1:] != key[:-1]
    return np.flatnonzero(changes)


def group_sizes(starts: Ints, total: int) -> Ints:
    """The lengths of the stretches that begin at `starts`."""
    return np.diff(starts, append=total)


def place_in_group(starts: Ints, total: int) -> Ints:
    """Each element's position within its stretch."""
    return np.arange(total) - np.repeat(starts, group_sizes(starts, total))


def check_dense(shape: tuple[int, ...], remedy: str) -> None:
    """Refuse to spread sparse records over a huge array."""
    if np.prod(shape, dtype=float) > MAX_DENSE_CELLS:
        raise InputError(
            f"A full table of these results would have {' x '.join(f'{n:,}' for n in shape)} "
            f"cells, past the limit of {MAX_DENSE_CELLS:,}. {remedy}"
        )


def distinct_rows(rows: NDArray[np.generic]) -> tuple[Ints, Ints]:
    """Where each distinct row first stands, and which of them each row is."""
    packed = np.ascontiguousarray(rows)
    keys = packed.view(np.dtype((np.void, packed.itemsize * packed.shape[1]))).ravel()
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return first, which
