"""The groups of `Fit.idata`, and those that ArviZ needs for its prior and predictive plots."""

from dataclasses import replace

import numpy as np
import xarray as xr

from bayesrank._core.arrays import Floats, Ints, check_dense
from bayesrank._core.errors import InputError
from bayesrank._core.validation import Seed, fix_seed
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.models.graph_data import OBSERVED, model_data, term_data
from bayesrank.models.groups import Focus
from bayesrank.models.observation import Observation
from bayesrank.posterior.checks.pointwise import copies_of, informative_units, unit_names
from bayesrank.posterior.checks.study_design import Lineups
from bayesrank.posterior.state import FitState

_ANSWERS = ("weights", "log_weights")


def basic_groups(state: FitState) -> dict[str, xr.Dataset]:
    """With every free variable and all data, without which PyMC would predict from the prior."""
    if state.own:
        theirs = state.own["posterior"]
        answers = state.posterior[[name for name in _ANSWERS if name not in theirs]]
        answers = answers.reindex_like(theirs) if len(answers) else answers
        posterior = theirs.assign(answers.data_vars)
        return {**state.own, "posterior": posterior, "sample_stats": state.sample_stats}
    model = state.model
    data = model_data(model, state.evidence.rankings)
    data |= Observation.of("orderings", state.evidence, model.groups.of_instance).as_data()
    return {
        "posterior": state.posterior,
        "sample_stats": state.sample_stats,
        "constant_data": _unlabelled(data)
        .assign(prior=xr.DataArray(data["prior"], {"algorithm": state.posterior["algorithm"]}))
        .drop_dims("prior_dim_0", errors="ignore"),
        "observed_data": _unlabelled({"orderings": data[OBSERVED]}),
    }


def predictive_groups(state: FitState, rng: Seed) -> dict[str, xr.Dataset]:
    """See `Fit.with_predictive`."""
    generator = np.random.default_rng(
        [state.evidence.settings.fixed_seed if rng is None else fix_seed(rng), 2]
    )
    rankings = informative_units(state.rankings)
    if not len(rankings.unit_count):
        raise InputError(
            "This fit covers no instance on which algorithms were compared, so there is nothing "
            "to predict. Use the whole fit, or a stratum that was observed."
        )
    order, lineups = _one_ranking_per_unit(state, rankings, generator)
    coords = {"unit": unit_names(rankings), "algorithm": state.posterior["algorithm"].values}
    groups = {
        "observed_data": _outcomes(order, lineups, coords),
        "posterior_predictive": _simulated(state, lineups, coords, generator),
    }
    if not state.own:
        prior = prior_state(state, generator)
        groups["prior"] = prior.posterior
        groups["prior_predictive"] = _simulated(prior, lineups, coords, generator)
    return groups


def prior_state(state: FitState, rng: np.random.Generator) -> FitState:
    """The same fit with draws from the prior."""
    model, coords = state.model, state.posterior.coords
    values: dict[str, Floats] = {}
    variables = {}
    for variable in model.variables:
        dims = ("chain", "draw", *model.copies, *variable.dims)
        concentration = term_data(model)["prior"]
        if variable.concentration:
            concentration = concentration * values[variable.concentration][..., None]
        values[variable.name] = variable.draw(
            [len(coords[dim]) for dim in dims], rng, concentration
        )
        variables[variable.recorded] = (dims, values[variable.name])
    whole = replace(state, posterior=xr.Dataset(variables, coords), focus=Focus())
    return whole.completed().focused(state.focus) if state.focus else whole.completed()


def _unlabelled(arrays: dict[str, np.ndarray]) -> xr.Dataset:
    """With the dimensions that PyMC gives such data."""
    return xr.Dataset(
        {name: ([f"{name}_dim_{n}" for n in range(x.ndim)], x) for name, x in arrays.items()}
    )


def _one_ranking_per_unit(
    state: FitState, rankings: Rankings, rng: np.random.Generator
) -> tuple[Ints, Lineups]:
    """One of each unit's rankings by their weights, with its ties broken: what the model draws."""
    rankings = rankings.take(rankings.informative)
    by_unit = np.argsort(rankings.unit_index, kind="stable")
    totals = np.bincount(rankings.unit_index, rankings.count)
    unit = np.repeat(np.arange(len(totals)), copies_of(rankings))
    place = np.cumsum(totals)[unit] - totals[unit] * rng.uniform(1e-6, 1 - 1e-6, len(unit))
    rows = by_unit[np.searchsorted(np.cumsum(rankings.count[by_unit]), place)]
    shuffled = rankings.tied_blocks()[0][rows] + rng.random(rankings.order[rows].shape)
    order = np.take_along_axis(rankings.order[rows], shuffled.argsort(axis=1), axis=1)
    return order, Lineups(
        entrants=order,
        tied=np.zeros(order.shape, dtype=bool),
        n_placed=rankings.n_placed[rows],
        group=state.mixture.groups.of_instance[rankings.instance_index[rows]],
        count=np.ones(len(rows)),
    )


def _simulated(
    state: FitState, lineups: Lineups, coords: dict[str, object], rng: np.random.Generator
) -> xr.Dataset:
    index = {dim: state.posterior[dim].values for dim in ("chain", "draw")}
    shape = (*map(len, index.values()), len(lineups.count))
    check_dense((*shape, len(state.model.algorithms)), "Fit with fewer `draws=`.")
    orders = [
        lineups.simulate(state.model.family, block[:, draw], rng)
        for block in state.mixture.blocks()
        for draw in range(block.shape[1])
    ]
    return _outcomes(np.reshape(orders, (*shape, -1)), lineups, {**index, **coords})


def _outcomes(order: Ints, lineups: Lineups, coords: dict[str, object]) -> xr.Dataset:
    """Places that were not seen share the next rank, and an algorithm that did not run has 0."""
    dims, n_algorithms = tuple(coords), len(np.asarray(coords["algorithm"]))
    ranks = np.zeros((*order.shape[:-1], n_algorithms + 1), dtype=np.int16)
    places = np.minimum(np.arange(order.shape[-1]), lineups.n_placed[:, None]) + 1
    np.put_along_axis(ranks, order, places, axis=-1)  # the absent land in the spare last column
    return xr.Dataset(
        {"winner": (dims[:-1], order[..., 0]), "rank": (dims, ranks[..., :-1])}, coords
    )
