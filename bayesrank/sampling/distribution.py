"""The Plackett-Luce distribution for PyMC."""

from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.distribution import SymbolicRandomVariable
from pymc.distributions.shape_utils import implicit_size_from_params, rv_size_is_none
from pymc.pytensorf import normalize_rng_param
from pytensor.graph.basic import Constant
from pytensor.tensor.random.utils import normalize_size_param

from bayesrank._core.errors import InputError
from bayesrank.sampling.ops import OrderingLogp
from bayesrank.sampling.pymc_versions import draw_gumbel


class PlackettLuceRV(SymbolicRandomVariable):
    name = "plackett_luce"
    extended_signature = "[rng],[size],(g,k),(),(m),(m),(),()->[rng],(m)"
    _print_name = ("PlackettLuce", "\\operatorname{PlackettLuce}")

    @classmethod
    def rv_op(cls, *parameters: Any, size: Any = None, rng: Any = None) -> Any:
        rng, size = normalize_rng_param(rng), normalize_size_param(size)
        # Stand-ins, so that one variable can serve as two parameters.
        inner = [parameter.type() for parameter in parameters]
        if rv_size_is_none(size):
            size = implicit_size_from_params(*parameters, ndims_params=cls.ndims_params)
        inner_size = size.type()
        log_weights, group, entrants = inner[:3]
        entrants = _spread(entrants, inner_size)
        next_rng, noise = draw_gumbel(entrants.shape, rng)
        orderings = _strongest_first(log_weights, group, entrants, noise)
        op = cls(inputs=[rng, inner_size, *inner], outputs=[next_rng, orderings])
        return op(rng, size, *parameters)


class PlackettLuce(pm.Discrete):
    """The distribution of orderings: positions of algorithms, best first.

    An ordering `s` has the probability `prod_j w[s_j] / (w[s_j] + ... + w[s_k])`.

    Parameters
    ----------
    weights, log_weights : tensor of shape (..., n_algorithms)
        Give one of the two. Weights are positive, on any scale.
    group : integer tensor, optional
        For weights of shape (n_groups, n_algorithms): the row that each ordering follows.
    entrants : integer tensor of shape (..., width), optional
        The algorithms that take part, padded with -1, as the orderings then are. Default: all.
    tied : boolean tensor of shape (..., width), optional
        Whether a place ties with the one before it. `logp` is then the mean over the orders of
        each tied block. Random draws are strict orderings.
    depth : integer tensor, optional
        How many leading places count. The rest are behind them, in unknown order.
    count : tensor, optional
        How much each ordering weighs: it multiplies `logp`.

    Examples
    --------
    >>> with pm.Model():
    ...     weights = pm.Dirichlet("weights", np.ones(3))
    ...     orderings = PlackettLuce("orderings", weights, observed=[[0, 1, 2], [1, 0, 2]])
    """

    rv_type = PlackettLuceRV
    rv_op = PlackettLuceRV.rv_op

    @classmethod
    def dist(
        cls,
        weights: Any = None,
        *,
        log_weights: Any = None,
        group: Any = None,
        entrants: Any = None,
        tied: Any = None,
        depth: Any = None,
        count: Any = 1.0,
        **kwargs: Any,
    ) -> Any:
        """The distribution outside a model, for `pm.logp` and `pm.draw`."""
        table = _log_weights(weights, log_weights)
        n_algorithms = table.type.shape[-1] or table.shape[-1]
        if group is None:
            batch = table.shape[:-1]
            group = (
                pt.arange(batch.prod()).reshape(batch, ndim=table.ndim - 1) if table.ndim > 1 else 0
            )
        elif table.ndim != 2:
            raise InputError("With `group=`, give weights of shape (n_groups, n_algorithms).")
        if table.ndim != 2:
            table = table[None] if table.ndim == 1 else table.reshape((-1, n_algorithms))
        entrants = pt.as_tensor(pt.arange(n_algorithms) if entrants is None else entrants)
        width = entrants.type.shape[-1] or entrants.shape[-1]
        tied = pt.zeros((width,), dtype=bool) if tied is None else tied
        parameters = [table, group, entrants, tied, width if depth is None else depth, count]
        return super().dist([pt.as_tensor(parameter) for parameter in parameters], **kwargs)

    def support_point(
        rv: Any, size: Any, log_weights: Any, group: Any, entrants: Any, *_: Any
    ) -> Any:
        """The most probable ordering."""
        return _strongest_first(log_weights, group, _spread(entrants, size), 0.0)

    def logp(value: Any, log_weights: Any, *parameters: Any) -> Any:
        """The log-probability; -inf for what is not an ordering of the entrants."""
        group, entrants, tied, depth, count = parameters
        per_row, per_place = [group, depth, count], [value, entrants, tied]
        batch: Any = None
        if not _one_per_row(per_row, per_place):
            # PyTensor checks that the shapes agree where it adds, not where it broadcasts.
            places = pt.add(*map(_zeros, per_place))
            cells = places + pt.add(*map(_zeros, per_row))[..., None]
            batch = cells.shape[:-1], cells.ndim - 1
            per_row = [(x + cells[..., 0]).ravel() for x in per_row]
            per_place = [(x + cells).reshape((-1, cells.shape[-1])) for x in per_place]
        terms, _ = OrderingLogp()(log_weights, per_row[0], *per_place, *per_row[1:])
        return terms if batch is None else terms.reshape(batch[0], ndim=batch[1])


def _zeros(like: Any) -> Any:
    return pt.zeros_like(like, dtype="int8")


def _one_per_row(per_row: list[Any], per_place: list[Any]) -> bool:
    """Whether nothing needs broadcasting."""
    return (
        all(x.ndim == 1 for x in per_row)
        and all(x.ndim == 2 for x in per_place)
        and not any(x.type.broadcastable[0] for x in per_row + per_place)
    )


def _log_weights(weights: Any, log_weights: Any) -> Any:
    if (weights is None) == (log_weights is None):
        raise InputError(
            "PlackettLuce takes either `weights=` or `log_weights=`. Give one of them."
        )
    given = pt.as_tensor(log_weights if weights is None else weights).astype("float64")
    if given.ndim == 0:
        raise InputError("The weights are one number. Give one for each algorithm.")
    original = pt.as_tensor(log_weights if weights is None else weights)
    if isinstance(original, Constant):
        usable = np.isfinite(original.data) & (weights is None or original.data > 0)
        if not usable.all():
            raise InputError(
                f"Position {np.argwhere(~usable)[0].tolist()} holds {original.data[~usable][0]}. "
                "Weights must be positive, and log-weights finite."
            )
    return given if weights is None else pt.log(given)


def _spread(entrants: Any, size: Any) -> Any:
    batch = [size[axis] for axis in range(size.type.shape[0])]
    return pt.broadcast_to(entrants, (*batch, entrants.shape[-1]))


def _strongest_first(log_weights: Any, group: Any, entrants: Any, noise: Any) -> Any:
    """Sorting log-weights plus Gumbel noise draws from the distribution."""
    strength = log_weights.ravel()[
        group[..., None] * log_weights.shape[-1] + pt.maximum(entrants, 0)
    ]
    places = pt.argsort(pt.switch(entrants < 0, np.inf, -(strength + noise)), axis=-1)
    return pt.take_along_axis(entrants, places, axis=-1).astype("int64")
