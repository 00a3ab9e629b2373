"""The Plackett-Luce likelihood as compiled array code, free of PyMC.

In the two-stage model the first place has log-weights of its own.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bayesrank._core.arrays import Floats, Ints
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.models.kernels.jit import c_function
from bayesrank.models.kernels.plan import Ties, general_kernel, lay_out
from bayesrank.models.kernels.rows import Rows
from bayesrank.models.kernels.total import PART, total_terms


def rows_of(rankings: Rankings, group_of_ranking: Ints | None = None) -> Rows:
    """The rankings in the types that the kernels are compiled for."""
    group = np.zeros(len(rankings.count)) if group_of_ranking is None else group_of_ranking
    return Rows(
        group=group.astype(np.int32),
        first_group=group.astype(np.int32),
        order=np.ascontiguousarray(rankings.order, dtype=np.int32),
        tied=rankings.tied & (np.arange(rankings.tied.shape[1]) > 0),
        n_placed=rankings.n_placed.astype(np.int32),
        count=rankings.count,
    )


def unit_log_likelihood(
    log_weights: Floats,
    rankings: Rankings,
    instance_group: Ints,
    *,
    first_log_weights: Floats | None = None,
    ties: Ties = "share",
) -> Floats:
    """From log-weights of shape (n_draws, group, algorithm) to shape (n_draws, n_units)."""
    rows, stages = rows_of(rankings, instance_group[rankings.instance_index]), [log_weights]
    if first_log_weights is not None:
        rows = replace(rows, group=rows.group + log_weights.shape[1])
        stages = [first_log_weights, log_weights]
    weights = np.empty((len(stages) * log_weights.shape[1], log_weights.shape[2]))
    table, count = np.ascontiguousarray(rows.table()), np.array(rows.count, dtype=np.float64)
    values, unused_gradient = np.empty(len(table)), np.zeros(weights.shape)
    kernel = c_function(general_kernel(rows, ties), PART).ctypes
    given = [
        weights,
        *weights.shape,
        table,
        *table.shape,
        count,
        unused_gradient,
        values,
        len(table),
    ]
    arguments = [
        argument.ctypes.data_as(kind) if isinstance(argument, np.ndarray) else argument
        for argument, kind in zip(given, kernel.argtypes, strict=True)
    ]
    by_unit = np.empty((len(log_weights), len(rankings.unit_labels)))
    for draw in range(len(log_weights)):
        np.concatenate([stage[draw] for stage in stages], out=weights)
        kernel(*arguments)
        by_unit[draw] = np.bincount(rankings.unit_index, values * count, by_unit.shape[1])
    return by_unit


def total_log_likelihood(
    rankings: Rankings,
    group_of_ranking: Ints | None = None,
    n_groups: int = 1,
    *,
    two_stage: bool = False,
    ties: Ties = "share",
) -> Callable[[Floats], tuple[float, Floats]]:
    """A function from log-weights, group after group, to the value and its gradient.

    With `two_stage` they have the shape (2, group, algorithm), and the first place's come first.
    """
    rows = rows_of(rankings, group_of_ranking)
    rows = replace(rows, group=rows.group + two_stage * n_groups)
    shape = ((1 + two_stage) * n_groups, len(rankings.algorithms))
    ints, reals = lay_out(rows, shape, ties)

    def value_and_gradient(log_weights: Floats) -> tuple[float, Floats]:
        table = np.array(log_weights, dtype=np.float64, order="C").reshape(shape)
        value, gradient = total_terms(table, ints, reals)
        return value, gradient.reshape(np.shape(log_weights))

    return value_and_gradient
