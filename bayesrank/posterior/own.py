"""The state of a fit, from the draws of a user's own model."""

import platform
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import xarray as xr

from bayesrank._core.errors import InputError
from bayesrank._version import __version__
from bayesrank.data.results import Results
from bayesrank.models.observation import SAMPLING
from bayesrank.models.own import OwnWeights, locate, refuse_hidden_variation
from bayesrank.posterior.state import FitState

_GROUPS = ("posterior", "sample_stats", "constant_data", "observed_data")


def state_from_idata(idata: object, results: Results, options: Mapping[str, object]) -> FitState:
    """See `Fit.from_idata`."""
    for name in options.keys() & set(SAMPLING):
        raise InputError(f"`{name}=` concerns sampling, and the draws are made. Leave it out.")
    if not isinstance(results, Results):
        raise InputError(f"Got a {type(results).__name__}. Give the result of `bayesrank.read`.")
    given = {name: getattr(idata, name) for name in _GROUPS if hasattr(idata, name)}
    groups = {
        name: x.to_dataset() if isinstance(x, xr.DataTree) else x for name, x in given.items()
    }
    if "posterior" not in groups or not {"chain", "draw"} <= set(groups["posterior"].dims):
        raise InputError(
            f"This {type(idata).__name__} has no group `posterior` with chains and draws. Give "
            "what `pm.sample` returns."
        )
    draws = groups["posterior"].transpose("chain", "draw", ...)
    data = {str(name): x.values for name, x in groups.get("constant_data", {}).items()}
    found = locate(results, options, draws, data)
    refuse_hidden_variation(found, draws)
    n_chains, n_draws = draws.sizes["chain"], draws.sizes["draw"]
    settings = replace(found.evidence.settings, seed=None, chains=n_chains, draws=n_draws)
    found = replace(found, evidence=replace(found.evidence, settings=settings))
    versions = {"bayesrank": __version__, "python": platform.python_version()}
    return own_state(found, {**groups, "posterior": draws}, versions)


def own_state(
    found: OwnWeights, groups: Mapping[str, xr.Dataset], versions: Mapping[str, str]
) -> FitState:
    """The answers rest on the log-weights alone. The user's groups are kept beside them."""
    own = {name: _storable(group) for name, group in groups.items()}
    model, draws = found.evidence.model, groups["posterior"]
    index = {dim: own["posterior"][dim].values for dim in ("chain", "draw")}
    labels = {dim: np.array(names, dtype=object) for dim, names in model.coords.items()}
    strengths = found.strengths(draws)
    variables = {v.name: ((*index, *v.dims), strengths[v.name]) for v in model.variables}
    return FitState(
        evidence=found.evidence,
        posterior=xr.Dataset(variables, {**index, **labels}),
        sample_stats=own.pop("sample_stats", xr.Dataset(coords=index)),
        versions=versions,
        own=own,
    ).completed()


def _storable(group: xr.Dataset) -> xr.Dataset:
    """A copy of its numbers, labelled by numbers or text, under names that netCDF takes."""

    def labels(dim: str) -> np.ndarray:
        values = group[dim].values.tolist()
        if all(isinstance(value, int | float | np.number) for value in values):
            return np.array(values)
        return np.array([str(value) for value in group[dim].to_index()], dtype=object)

    def safe(name: object) -> str:
        return str(name).replace("/", "_")

    numbers = {name: x for name, x in group.items() if x.dtype.kind in "biuf"}
    return xr.Dataset(
        {safe(name): (tuple(map(safe, x.dims)), x.values.copy()) for name, x in numbers.items()},
        {safe(dim): labels(str(dim)) for x in numbers.values() for dim in x.dims},
    )
