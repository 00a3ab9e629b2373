"""From a model and its rankings to labelled draws."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np
import xarray as xr

from bayesrank._core.arrays import Floats
from bayesrank._core.parallel import run_tasks
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.models.description import Model
from bayesrank.models.evidence import Evidence
from bayesrank.models.graph_data import model_data
from bayesrank.models.parameters import Variable
from bayesrank.models.settings import Settings
from bayesrank.models.terms.strata import STRATUM
from bayesrank.sampling.builders import build
from bayesrank.sampling.centring import centred, is_wide, normal_approximation
from bayesrank.sampling.condensing import condensed
from bayesrank.sampling.nuts import draw
from bayesrank.sampling.problem import Problem, Tuning

# How PyMC names a variable's unconstrained form, and how many values fewer its last axis has.
_UNCONSTRAINED = {
    "Dirichlet": ("_simplex__", 1),
    "HalfNormal": ("_log__", 0),
    "LogNormal": ("_log__", 0),
    "ZeroSumNormal": ("_zerosum__", 1),
}


def draw_posterior(
    evidence: Evidence,
    *,
    executor: Executor | None,
    report: Callable[[float], None],
    announce: bool,
) -> tuple[xr.Dataset, xr.Dataset]:
    """The draws of the model's variables, and the sampler's statistics."""
    model, rankings, settings = evidence.model, evidence.rankings, evidence.settings
    if not model.copies:
        return _draw((model, rankings, settings), report, announce)
    # The chains of independent strata, side by side, are chains of their joint posterior.
    labels = np.array(model.coords[STRATUM], dtype=object)
    seeds = np.random.default_rng(settings.fixed_seed).integers(2**32, size=len(labels)).tolist()
    stratum = model.stratum_of_instance[rankings.instance_index]
    tasks = [
        (model.of_stratum(at), rankings.take(stratum == at), replace(settings, seed=seed))
        for at, seed in enumerate(seeds)
    ]
    outcomes = run_tasks(_draw, tasks, executor=executor, report=report)
    posterior, statistics = (xr.concat(parts, STRATUM) for parts in zip(*outcomes, strict=True))
    names = zip(tasks[0][0].variables, model.variables, strict=True)
    posterior = posterior.rename({own.recorded: whole.recorded for own, whole in names})
    joint = statistics.max(STRATUM).assign(statistics[["lp", "energy", "n_steps"]].sum(STRATUM))
    joint["step_size"] = statistics["step_size"].min(STRATUM)
    posterior = posterior.assign_coords({STRATUM: labels}).transpose("chain", "draw", ...)
    return posterior.map(lambda values: values.copy(data=np.ascontiguousarray(values))), joint


def problem_of(model: Model, rankings: Rankings) -> Problem:
    """What the sampler needs of a model without independent strata."""
    data, scaled = model_data(model, rankings), [part for part in model.parts if part.scale]
    per_stratum = [part for part in scaled if model.term_of(part).partitions]
    tuning = Tuning(warm_up=100 if len(model.parts) == 1 else 150, target_accept=0.8)
    if scaled:
        data |= normal_approximation(model, rankings, data["prior"])
        # Heavy tails curve the posterior more than the normal approximation expects.
        heavy = any(part.variable.prior == "StudentT" for part in scaled)
        tuning = Tuning(warm_up=300 if per_stratum else 150, target_accept=0.92 if heavy else 0.85)
    return Problem(
        key=(model.family, model.variables, model.parts),
        build=lambda: build(model, rankings),
        data=data,
        start=dict(_start(model, variable) for variable in model.variables),
        recorded={variable.recorded: model.shape(variable.dims) for variable in model.variables},
        tuning=tuning,
        substitutions=lambda graph: centred(graph, model),
        standardised=[
            _start(model, p.variable)[0]
            for p in scaled
            if p in per_stratum or is_wide(p, len(model.algorithms))
        ],
    )


def _draw(
    task: tuple[Model, Rankings, Settings],
    report: Callable[[float], None] = lambda _: None,
    announce: bool = False,
) -> tuple[xr.Dataset, xr.Dataset]:
    model, rankings, settings = task
    values, statistics = draw(
        problem_of(model, condensed(model, rankings)),
        chains=settings.chains,
        draws=settings.draws,
        seed=settings.fixed_seed,
        report=report,
        announce=announce,
    )
    index = {"chain": np.arange(settings.chains), "draw": np.arange(settings.draws)}
    labels = {dim: np.array(names, dtype=object) for dim, names in model.coords.items()}
    variables = {v.recorded: ((*index, *v.dims), values[v.recorded]) for v in model.variables}
    return (
        xr.Dataset(variables, {**index, **labels}),
        xr.Dataset({name: (tuple(index), each) for name, each in statistics.items()}, index),
    )


def _start(model: Model, variable: Variable) -> tuple[str, Floats]:
    """PyMC's own initial point would cost a compilation for each study."""
    suffix, n_bound = _UNCONSTRAINED.get(str(variable.prior), ("", 0))
    shape = model.shape(variable.dims)
    free = (*shape[:-1], shape[-1] - n_bound) if shape else ()
    return variable.name + suffix, np.full(free, variable.start)
