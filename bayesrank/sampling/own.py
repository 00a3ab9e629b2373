"""Sampling a PyMC model of the user's."""

from collections.abc import Callable, Mapping

import numpy as np
import pymc as pm
import pytensor
import xarray as xr
from pytensor.compile.mode import Mode
from pytensor.tensor import TensorVariable

from bayesrank._core.arrays import normalised
from bayesrank._core.errors import InputError, listing
from bayesrank.data.results import Results
from bayesrank.models.own import USE_FROM_RESULTS, OwnWeights, locate
from bayesrank.sampling.distribution import PlackettLuceRV
from bayesrank.sampling.nuts import Problem, Tuning, draw

# Nothing is known of the posterior's shape, so the sampler gets PyMC's usual time to find it.
_TUNING = Tuning(warm_up=1000, target_accept=0.9)
_IN_PYTHON = Mode("py", "fast_compile")


def draw_own(
    model: object,
    results: Results,
    options: Mapping[str, object],
    *,
    report: Callable[[float], None],
    announce: bool,
) -> tuple[OwnWeights, dict[str, xr.Dataset]]:
    """Where its log-weights are, and ArviZ's groups."""
    graph = _checked(model)
    with pytensor.config.change_flags(mode="FAST_COMPILE"):
        start = graph.initial_point(random_seed=0)
    # Away from the start, where all weights tend to be equal.
    rng = np.random.default_rng(0)
    point = {name: x + rng.uniform(-0.5, 0.5, x.shape) for name, x in start.items()}
    kept = [*graph.free_RVs, *graph.deterministics]
    probe = dict(zip((v.name for v in kept), _evaluated(graph, kept, point), strict=True))
    one_draw = _labelled(graph, {name: x[None, None] for name, x in probe.items()}, "chain", "draw")
    data = {variable.name: variable.get_value() for variable in graph.data_vars}
    found = locate(results, options, one_draw, data)
    if not found.is_recorded:
        _check_followed(graph, found, one_draw, point)
    settings = found.evidence.settings
    problem = Problem(
        key=None,
        build=lambda: graph,
        recorded={name: x.shape for name, x in probe.items()},
        tuning=_TUNING,
        start=start,
        # The mode of a hierarchical model can be far from its mass, and is no guide.
        standardised=list(start),
    )
    values, statistics = draw(
        problem,
        chains=settings.chains,
        draws=settings.draws,
        seed=settings.fixed_seed,
        report=report,
        announce=announce,
    )
    observed = _evaluated(graph, [graph.rvs_to_values[v] for v in graph.observed_RVs], point)
    names = (variable.name for variable in graph.observed_RVs)
    return found, {
        "posterior": _labelled(graph, values, "chain", "draw"),
        "sample_stats": _labelled(graph, statistics, "chain", "draw", own=False),
        "constant_data": _labelled(graph, data),
        "observed_data": _labelled(graph, dict(zip(names, observed, strict=True))),
    }


def _checked(graph: object) -> pm.Model:
    if not isinstance(graph, pm.Model):
        raise InputError(
            f'`model=` is a {type(graph).__name__}. Give "plackett-luce", "two-stage", or a '
            "`pymc.Model`."
        )
    if not graph.free_RVs or not (graph.observed_RVs or graph.potentials):
        raise InputError(
            "The model has no free variable or observes nothing, so the results would play no "
            "part. Give it priors, and observe them with `PlackettLuce.from_results`."
        )
    if discrete := graph.discrete_value_vars:
        raise InputError(
            f"NUTS cannot sample the discrete {listing(v.name for v in discrete)}. Sample with "
            "`pm.sample`, and give the draws to `Fit.from_idata`."
        )
    return graph


def _evaluated(
    graph: pm.Model, variables: list[TensorVariable], point: Mapping[str, np.ndarray]
) -> list[np.ndarray]:
    outputs = graph.replace_rvs_by_values(variables)
    function = pytensor.function(graph.value_vars, outputs, _IN_PYTHON, on_unused_input="ignore")
    return list(map(np.asarray, function(*(point[value.name] for value in graph.value_vars))))


def _labelled(
    graph: pm.Model, arrays: Mapping[str, np.ndarray], *leading: str, own: bool = True
) -> xr.Dataset:
    """With the dimensions that ArviZ would give. `own` says that the names are the model's."""
    variables, coords = {}, {}
    for name, values in arrays.items():
        named = graph.named_vars_to_dims.get(name, ()) if own else ()
        padded = [*named, *[None] * values.ndim][: values.ndim - len(leading)]
        dims = (*leading, *(dim or f"{name}_dim_{axis}" for axis, dim in enumerate(padded)))
        variables[name] = (dims, values)
        for dim, size in zip(dims, values.shape, strict=True):
            coords[dim] = np.fromiter(graph.coords.get(dim) or range(size), object)
    return xr.Dataset(variables, coords)


def _check_followed(
    graph: pm.Model, found: OwnWeights, one_draw: xr.Dataset, point: Mapping[str, np.ndarray]
) -> None:
    """Refuse orderings that follow other weights than those that the answers would rest on."""
    claimed = np.concatenate([x[0, 0] for x in found.strengths(one_draw).values()])
    for variable in graph.observed_RVs:
        if isinstance(op := variable.owner.op, PlackettLuceRV):
            [table] = _evaluated(graph, [op.dist_params(variable.owner)[0]], point)
            if table.shape[1] != one_draw.sizes["algorithm"]:
                continue
            used = normalised(table[:, found.positions["algorithm"]])
            if not all(np.isclose(claimed, row).all(axis=1).any() for row in used):
                raise InputError(
                    f"'{variable.name}' follows other weights than `log_weights`, so answers from "
                    f"those would be wrong. {USE_FROM_RESULTS}."
                )
