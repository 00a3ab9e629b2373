"""`idata` holds all that PyMC needs to predict from the posterior, and ArviZ to plot."""

from pathlib import Path

import arviz as az
import numpy as np
import pandas as pd
import pymc as pm
import pytensor
import pytest
import xarray as xr
from matplotlib import pyplot
from scipy import stats

import bayesrank as br
from bayesrank.models.options import checked_evidence, options_of
from bayesrank.posterior.fit import Fit, state_of
from bayesrank.posterior.idata import prior_state
from bayesrank.posterior.state import FitState

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")

NAMES = ["ash", "birch", "cedar", "dogwood"]
MODELS = [
    {},
    {"prior": "learned", "model": "two-stage"},
    {"by": "size", "covariates": "size"},
    {"by": "size", "independent": True, "prior": [1, 2, 3, 4]},
    {"factors": "all"},
    {
        "factors": "all",
        "interactions": True,
        "model": "two-stage",
        "by": "size",
        "covariates": "size",
    },
    {"factors": "all", "by": "size", "independent": True},
]


@pytest.fixture(scope="module")
def study():
    table = pd.DataFrame(np.random.default_rng(1).gumbel(size=(6, 4)), columns=NAMES)
    results = br.read(table.assign(size=[10, 20] * 3), higher_is_better=True, score_columns=NAMES)
    return results.with_factors(pd.DataFrame({"A": [0, 0, 1, 1], "B": [0, 1, 0, 1]}, NAMES))


def prior_as_fit(study, draws, **options):
    """Draws from the prior serve as well as any, and need no compilation."""
    evidence = checked_evidence(study, {**options, "chains": 1, "draws": draws})
    index = {"chain": [0], "draw": np.arange(draws)}
    empty = FitState(
        evidence=evidence,
        posterior=xr.Dataset(coords={**index, **evidence.model.coords}),
        sample_stats=xr.Dataset({"diverging": (tuple(index), np.zeros((1, draws), bool))}, index),
        versions={},
    )
    return Fit(prior_state(empty, np.random.default_rng(1)))


def assert_predicts_from_the_draws(fit):
    """PyMC recomputes the weights of each group from `idata`, or else draws them from the prior."""
    state = state_of(fit)
    options = options_of(state.evidence)
    model = br.build_model(
        state.evidence.results,
        **{name: x for name, x in options.items() if name not in ("chains", "draws", "rng")},
    )
    names = [f"orderings_{stage}" for stage in state.model.family.stages]
    with pytensor.config.change_flags(mode="FAST_COMPILE"):
        again = pm.sample_posterior_predictive(
            fit.idata.isel(chain=[0], draw=slice(5)), model, var_names=names, progressbar=False
        ).posterior_predictive
    ours = next(state.mixture_at(type(state.focus)()).blocks())[:, :5]
    for name, expected in zip(names, ours, strict=True):
        assert np.ptp(again[name].values[0] - expected, axis=-1).max() < 1e-8


@pytest.mark.parametrize("options", MODELS, ids=str)
def test_pymc_finds_every_free_variable(study, options, tmp_path):
    fit = prior_as_fit(study, 10, **options)
    (fit.at(size=20) if "by" in options else fit).save(tmp_path / "fit.nc")
    assert_predicts_from_the_draws(br.load(tmp_path / "fit.nc"))


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("format_1/*.nc")), ids=lambda p: p.stem
)
def test_so_it_does_in_the_first_format(path):
    assert_predicts_from_the_draws(br.load(path))


def test_a_constant_winner_is_predicted_to_win(dirichlet_fit):
    results = br.Results.from_orderings([NAMES[:3]] * 30)
    fit = dirichlet_fit([31, 1, 1], results, draws=10)
    with pytensor.config.change_flags(mode="FAST_COMPILE"):
        drawn = pm.sample_posterior_predictive(
            fit.idata, br.build_model(results), random_seed=1, progressbar=False
        )
    assert (drawn.posterior_predictive["orderings"].values[..., 0] == 0).mean() > 0.88


@pytest.mark.parametrize("options", [MODELS[1], MODELS[3], MODELS[5]], ids=str)
def test_the_prior_is_that_of_the_pymc_model(study, options):
    ours, model = (
        prior_as_fit(study, 2000, **options).idata.posterior,
        br.build_model(study, **options),
    )
    theirs = pm.draw(model.free_RVs, 400, random_seed=1, mode="FAST_COMPILE")
    for variable, values in zip(model.free_RVs, theirs, strict=True):
        first = ours[variable.name].values.reshape(2000, -1)[:, 0], values.reshape(400, -1)[:, 0]
        assert stats.ks_2samp(*first).pvalue > 1e-4, variable.name


def test_predictions_follow_the_posterior_and_the_design(dirichlet_fit):
    ranks = [[1, 2, 3], [1, 1, 3], [2, np.nan, 1], [1, np.inf, np.inf]]
    fit = dirichlet_fit([8, 1, 1], br.Results.from_ranks(ranks, counts=[2, 1, 1, 1]))
    idata = fit.with_predictive()
    seen = idata.observed_data["rank"].values
    assert seen[[0, 1, 3, 4]].tolist() == [[1, 2, 3], [1, 2, 3], [2, 0, 1], [1, 2, 2]]
    assert seen[2].tolist() in ([1, 2, 3], [2, 1, 3])
    for group, share in [("posterior_predictive", 0.8), ("prior_predictive", 1 / 3)]:
        assert (idata[group]["winner"].values[..., 0] == 0).mean() == pytest.approx(share, abs=0.03)
        assert (np.sort(idata[group]["rank"].values[:, :, 3:]) == [[0, 1, 2], [1, 2, 2]]).all()


def test_arviz_plots_them(study):
    pyplot.switch_backend("agg")
    idata = prior_as_fit(study, 60).with_predictive()
    if az.__version__.startswith("0."):
        az.plot_dist_comparison(idata, var_names=["weights"])
        az.plot_ppc(idata, var_names=["winner"], num_pp_samples=5)
    else:
        az.plot_prior_posterior(idata, var_names=["weights"])
        az.plot_ppc_dist(idata, var_names=["winner"], kind="ecdf", num_samples=5)
    assert len(pyplot.get_fignums()) >= 2
    pyplot.close("all")
