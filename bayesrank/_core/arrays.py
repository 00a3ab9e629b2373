"""Array types, and groups of equal rows in sorted arrays."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from bayesrank._core.errors import InputError

Labels: TypeAlias = ArrayLike | pd.Categorical
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]

MAX_DENSE_CELLS = 200_000_000
# Numbers per block: a few such arrays fit in the processor's cache.
BLOCK_SIZE = 2**17
# Above this, a weight and its reciprocal are ordinary floats.
SAFE_LOG_WEIGHT = -650.0


def as_floats(values: object) -> Floats:
    """Users' numbers in double precision, with NaN for a gap.

    A shorter float becomes the decimal that it prints as. Merely widened, its rounding would split
    equal differences.

    >>> as_floats(np.float32([0.81, 0.8])).tolist()
    [0.81, 0.8]
    """
    if isinstance(values, pd.DataFrame):
        return as_floats([column for _, column in values.items()]).T
    if isinstance(values, pd.Series | pd.Index):
        kind = getattr(values.dtype, "numpy_dtype", values.dtype)
        values = values.to_numpy({"f": kind, "O": object}.get(kind.kind, float), na_value=np.nan)
    if isinstance(values, list | tuple) and not {*map(type, values)} <= {float, int, np.float64}:
        return np.array([as_floats(value) for value in values])
    array: Any = np.ma.asarray(values)
    if array.dtype == object and array.ndim:
        array = np.ma.array(as_floats(array.tolist()))
    elif array.dtype == np.float32:
        # Arrow prints ten times as fast as NumPy.
        decimals = pa.array(array.data.ravel()).cast(pa.large_string()).cast(pa.float64())
        array = np.ma.array(np.array(decimals).reshape(array.shape), mask=array.mask)
    elif array.dtype == np.float16:
        array = array.astype(str)
    return np.asarray(array.astype(np.float64, copy=False).filled(np.nan))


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


def spans(n_items: int, item_size: int, block_size: int = BLOCK_SIZE) -> Iterator[slice]:
    """Consecutive slices of at least one item, which hold about `block_size` numbers each."""
    step = max(block_size // max(item_size, 1), 1)
    return (slice(start, min(start + step, n_items)) for start in range(0, n_items, step))


def normalised(log_weights: Floats) -> Floats:
    """`log_softmax` without SciPy's overhead, which would be most of the cost of a small search."""
    shifted = log_weights - log_weights.max(axis=-1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return np.asarray(shifted)
