"""The Plackett-Luce distribution for PyMC."""

from contextlib import suppress
from importlib import import_module
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.distribution import SymbolicRandomVariable
from pymc.distributions.shape_utils import implicit_size_from_params, rv_size_is_none
from pymc.pytensorf import normalize_rng_param
from pytensor.graph.basic import Constant, Variable
from pytensor.tensor.random.utils import normalize_size_param

from bayesrank._core.errors import InputError
from bayesrank.data.results import Results
from bayesrank.models.kernels.plan import Ties
from bayesrank.models.options import Names
from bayesrank.sampling.observations import check_orderings, check_positions
from bayesrank.sampling.observing import coords_of, observe_results
from bayesrank.sampling.ops import OrderingLogp
from bayesrank.sampling.pymc_versions import draw_gumbel

# Where this fails, PyTensor calls the kernel through Python.
with suppress(Exception):
    import_module("bayesrank.sampling.native.linking")


class PlackettLuceRV(SymbolicRandomVariable):
    name = "plackett_luce"
    extended_signature = "[rng],[size],(g,k),(),(m),(m),(),(),()->[rng],(m)"
    _print_name = ("PlackettLuce", "\\operatorname{PlackettLuce}")

    @classmethod
    def rv_op(cls, *parameters: Any, size: Any = None, rng: Any = None) -> Any:
        rng, size = normalize_rng_param(rng), normalize_size_param(size)
        # Stand-ins, so that one variable can serve as two parameters.
        inner = [parameter.type() for parameter in parameters]
        if rv_size_is_none(size):
            size = implicit_size_from_params(*parameters, ndims_params=cls.ndims_params)
        inner_size = size.type()
        log_weights, group, entrants, *_, first_group = inner
        entrants = _spread(entrants, inner_size)
        next_rng, noise = draw_gumbel((2, *entrants.shape), rng)
        orderings = _strongest_first(log_weights, group, first_group, entrants, noise[0], noise[1])
        op = cls(inputs=[rng, inner_size, *inner], outputs=[next_rng, orderings])
        return op(rng, size, *parameters)


class PlackettLuce(pm.Discrete):
    """The distribution of orderings: positions of algorithms, best first.

    An ordering `s` has the probability `prod_j w[s_j] / (w[s_j] + ... + w[s_k])`.

    Parameters
    ----------
    weights, log_weights : tensor of shape (..., n_algorithms)
        Give one of the two. Weights are positive, on any scale.
    first_log_weights : tensor of shape (..., n_algorithms), optional
        The two-stage model: these decide the first place, and the other weights the rest.
    group : integer tensor, optional
        For weights of shape (n_groups, n_algorithms): the row that each ordering follows.
    entrants : integer tensor of shape (..., width), optional
        The algorithms that take part, padded with -1, as the orderings then are. Default: all.
    tied : boolean tensor of shape (..., width), optional
        Whether a place ties with the one before it. Random draws are strict orderings.
    ties : {"share", "unknown"}
        With "share", `logp` is the mean over the orders of each tied block. With "unknown", it is
        that of any of those orders.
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

    def __new__(cls, name: str, *weights: Any, observed: Any = None, **options: Any) -> Any:
        orderings = _known(observed)
        if orderings is not None:
            check_positions("observed", orderings, -1, np.inf)
            entrants = options.get("entrants")
            entrants = np.arange(orderings.shape[-1]) if entrants is None else _known(entrants)
            if entrants is not None and entrants.shape[-1] == orderings.shape[-1]:
                orderings, entrants = np.broadcast_arrays(orderings, entrants)
                check_orderings(orderings, entrants, np.inf)
        return super().__new__(cls, name, *weights, observed=observed, **options)

    @classmethod
    def dist(
        cls,
        weights: Any = None,
        *,
        log_weights: Any = None,
        first_log_weights: Any = None,
        group: Any = None,
        entrants: Any = None,
        tied: Any = None,
        ties: Ties = "share",
        depth: Any = None,
        count: Any = 1.0,
        **kwargs: Any,
    ) -> Any:
        """The distribution outside a model, for `pm.logp` and `pm.draw`."""
        if ties not in ("share", "unknown"):
            raise InputError(f'`ties=` is {ties!r}. Give "share" or "unknown".')
        table, row = _table(_log_weights(weights, log_weights), group)
        n_algorithms, first_row = table.type.shape[-1] or table.shape[-1], row
        if (given := _known(entrants)) is not None:
            check_positions("entrants", given, -1, table.type.shape[-1] or np.inf)
        if first_log_weights is not None:
            first, first_row = _table(_log_weights(None, first_log_weights), group)
            if len({first.type.shape[-1], table.type.shape[-1]} - {None}) > 1:
                raise InputError("`first_log_weights=` needs one value for each algorithm.")
            first_row, row = (
                pt.switch(first_row < first.shape[0], first_row, -1),
                row + first.shape[0],
            )
            table = pt.concatenate([first, table])
        entrants = pt.as_tensor(pt.arange(n_algorithms) if entrants is None else entrants)
        width = entrants.type.shape[-1] or entrants.shape[-1]
        tied = pt.zeros((width,), dtype=bool) if tied is None else tied
        parameters = [
            table,
            row,
            entrants,
            tied,
            width if depth is None else depth,
            count,
            first_row,
        ]
        kind = _UnknownTies if ties == "unknown" else cls
        return super(PlackettLuce, kind).dist([pt.as_tensor(p) for p in parameters], **kwargs)

    @classmethod
    def from_results(
        cls,
        name: str,
        results: Results,
        *,
        weights: Any = None,
        log_weights: Any = None,
        first_log_weights: Any = None,
        **options: object,
    ) -> Any:
        """Observe a study in your model as `bayesrank.fit` does: with its ties, gaps and runs.

        The model records the weights and the options, so `bayesrank.fit(results, model=...)` and
        `Fit.from_idata` need nothing more.

        Parameters
        ----------
        name : str
            That of the observed variable. The names of its data begin with it.
        results : Results
        weights, log_weights, first_log_weights : tensor
            As above, of shape (algorithm,), (instance, algorithm), or with `by=`
            (stratum, algorithm). `coords` gives the order.
        **options
            Those of `bayesrank.fit` that make rankings of the scores, such as `depth=` and `ties=`,
            and `by=` and `shares=`.

        Examples
        --------
        >>> results = Results.from_orderings([["GA", "SA"], ["SA", "GA"]])
        >>> with pm.Model(coords=PlackettLuce.coords(results)):
        ...     log_weights = pm.ZeroSumNormal("log_weights", dims="algorithm")
        ...     seen = PlackettLuce.from_results("orderings", results, log_weights=log_weights)
        """
        stages = [_log_weights(weights, log_weights)]
        if first_log_weights is not None:
            stages.insert(0, _log_weights(None, first_log_weights))
        return observe_results(cls, name, results, stages, options)

    @staticmethod
    def coords(results: Results, *, by: Names = None) -> dict[str, list[str]]:
        """For `pm.Model`: the labels of `algorithm`, `instance` and, with `by=`, `stratum`."""
        return coords_of(results, by)

    def support_point(
        rv: Any, size: Any, log_weights: Any, group: Any, entrants: Any, *_: Any
    ) -> Any:
        """The strongest first."""
        first_group = _[-1]
        return _strongest_first(log_weights, group, first_group, _spread(entrants, size), 0.0, 0.0)

    def logp(value: Any, log_weights: Any, *parameters: Any) -> Any:
        """The log-probability; -inf for what is not an ordering of the entrants."""
        return _logp("share", value, log_weights, *parameters)


class _UnknownTiesRV(PlackettLuceRV):
    pass


class _UnknownTies(PlackettLuce):
    rv_type = _UnknownTiesRV
    rv_op = _UnknownTiesRV.rv_op

    def logp(value: Any, log_weights: Any, *parameters: Any) -> Any:
        return _logp("unknown", value, log_weights, *parameters)


def _logp(ties: Ties, value: Any, log_weights: Any, *parameters: Any) -> Any:
    group, entrants, tied, depth, count, first_group = parameters
    per_row, per_place = [group, first_group, depth, count], [value, entrants, tied]
    batch: Any = None
    if not _one_per_row(per_row, per_place):
        # PyTensor checks that the shapes agree where it adds, not where it broadcasts.
        places = pt.add(*map(_zeros, per_place))
        cells = places + pt.add(*map(_zeros, per_row))[..., None]
        batch = cells.shape[:-1], cells.ndim - 1
        per_row = [(x + cells[..., 0]).ravel() for x in per_row]
        per_place = [(x + cells).reshape((-1, cells.shape[-1])) for x in per_place]
    terms, _ = OrderingLogp(ties)(log_weights, *per_row[:2], *per_place, *per_row[2:])
    return terms if batch is None or batch[1] == 1 else terms.reshape(batch[0], ndim=batch[1])


def _known(given: Any) -> np.ndarray | None:
    """The numbers, unless they are left out or symbolic."""
    if isinstance(given, Constant):
        return np.asarray(given.data)
    return None if given is None or isinstance(given, Variable) else np.asarray(given)


def _table(log_weights: Any, group: Any) -> tuple[Any, Any]:
    """The log-weights as a matrix, and the row that each ordering follows."""
    if group is not None:
        if log_weights.ndim != 2:
            raise InputError("With `group=`, give weights of shape (n_groups, n_algorithms).")
        if (given := _known(group)) is not None:
            check_positions("group", given, 0, log_weights.type.shape[0] or np.inf)
        return log_weights, pt.as_tensor(group)
    if log_weights.ndim == 1:
        return log_weights[None], pt.as_tensor(0)
    batch, n_algorithms = (
        log_weights.shape[:-1],
        log_weights.type.shape[-1] or log_weights.shape[-1],
    )
    rows = pt.arange(batch.prod()).reshape(batch, ndim=log_weights.ndim - 1)
    return log_weights if log_weights.ndim == 2 else log_weights.reshape((-1, n_algorithms)), rows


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


def _strongest_first(
    log_weights: Any, group: Any, first_group: Any, entrants: Any, noise: Any, first_noise: Any
) -> Any:
    """Sorting log-weights plus Gumbel noise draws from the distribution."""

    def weakness(row: Any, noise: Any) -> Any:
        items = row[..., None] * log_weights.shape[-1] + pt.maximum(entrants, 0)
        return pt.switch(entrants < 0, np.inf, -(log_weights.ravel()[items] + noise))

    leader = pt.argmin(weakness(first_group, first_noise), axis=-1, keepdims=True)
    leads = pt.eq(pt.arange(entrants.shape[-1]), leader) & pt.neq(group, first_group)[..., None]
    places = pt.argsort(pt.switch(leads, -np.inf, weakness(group, noise)), axis=-1)
    return pt.take_along_axis(entrants, places, axis=-1).astype("int64")
