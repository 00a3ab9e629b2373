"""A user's own PyMC model: observing a study, and the way back to a `Fit`."""

from dataclasses import replace

import arviz as az
import numpy as np
import pandas as pd
import pymc as pm
import pytensor
import pytest
import xarray as xr
from scipy.special import expit, softmax

import bayesrank as br
from bayesrank.posterior.containers import arviz_container

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")

NAMES = ["ash", "birch", "cedar"]
SIZES = np.array([40, 10, 20] * 4)


@pytest.fixture(autouse=True)
def _without_compiling(request):
    if "sampled" in request.fixturenames:
        yield
        return
    with pytensor.config.change_flags(mode="FAST_COMPILE"):
        yield


@pytest.fixture(scope="module")
def study():
    """Twelve instances with three runs, ties, a gap and a failure."""
    scores = np.round(np.random.default_rng(3).gumbel(size=(36, 3)) + np.array([1, 0.5, 0]))
    scores[:3, 1], scores[4, 2] = np.nan, -np.inf
    table = pd.DataFrame(scores, columns=NAMES).assign(
        instance=np.repeat([f"p{n}" for n in range(12)], 3),
        run=[1, 2, 3] * 12,
        size=SIZES.repeat(3),
    )
    return br.read(table, higher_is_better=True, score_columns=NAMES)


def own_model(study, dim=None, **options):
    """Its `log_weights` are common ones, from which the rows of `dim` depart."""
    with pm.Model(coords=br.PlackettLuce.coords(study, by=options.get("by"))) as model:
        weights = pm.ZeroSumNormal("log_weights", dims="algorithm")
        if dim:
            weights = weights + pm.Normal("departure", sigma=2, dims=(dim, "algorithm"))
        br.PlackettLuce.from_results("orderings", study, log_weights=weights, **options)
    return model


def as_if_sampled(model, draws=40):
    """Draws from the prior serve as well as any, and need no compilation."""
    idata = pm.sample_prior_predictive(draws, model, random_seed=1)
    groups = {"posterior": idata.prior, "constant_data": getattr(idata, "constant_data", None)}
    return arviz_container({key: as_dataset(x) for key, x in groups.items() if x is not None})


def as_dataset(group):
    return group.to_dataset() if isinstance(group, xr.DataTree) else group


def by_hand(**variables):
    coords = {"algorithm": NAMES[::-1], "stratum": [40, 20, 10]}
    arrays = {name: (("chain", "draw", *dims), x) for name, (dims, x) in variables.items()}
    return arviz_container({"posterior": xr.Dataset(arrays, coords)})


@pytest.fixture(scope="module")
def sampled(study):
    with pm.Model(coords={"algorithm": study.algorithms}) as model:
        weights = pm.Dirichlet("weights", np.ones(3), dims="algorithm")
        br.PlackettLuce.from_results("orderings", study, weights=weights)
    return br.fit(study, model=model, rng=1)


def test_our_prior_in_a_model_of_ones_own_gives_our_answer(study, sampled):
    ours = br.fit(study, rng=1)
    # sd 0.1 over at least 2,000 effective draws each, and four standard errors
    assert sampled.prob_best().to_numpy() == pytest.approx(ours.prob_best().to_numpy(), abs=0.013)
    assert sampled.diagnostics.converged
    assert (sampled.settings.model, sampled.settings.prior, sampled.settings.seed) == (
        "own",
        None,
        1,
    )
    table = az.compare({"ours": ours.with_log_likelihood(), "own": sampled.with_log_likelihood()})
    assert table["elpd_diff"].abs().max() < 0.2


def test_it_saves_and_reports_without_a_prior(sampled, tmp_path):
    sampled.save(tmp_path / "own.nc")
    loaded = br.load(tmp_path / "own.nc")
    pd.testing.assert_frame_equal(loaded.summary(), sampled.summary())
    assert set(loaded.idata.constant_data) == set(sampled.idata.constant_data)
    with pytest.raises(br.InputError, match="not applicable"):
        loaded.prior_sensitivity()
    with pytest.raises(br.InputError, match="model of your own"):
        br.refit(loaded, [NAMES])
    br.report(loaded, tmp_path / "own.html")
    page = (tmp_path / "own.html").read_text()
    assert "a PyMC model of our own" in page
    assert "Dirichlet(" not in page


@pytest.mark.parametrize(
    ("dim", "options"),
    [
        (None, {}),
        (None, {"depth": 1, "missing": "worst", "combine_runs": "median", "tolerance": 0.5}),
        (None, {"ties": "unknown", "instance_weights": "size"}),
        ("stratum", {"by": "size"}),
        ("instance", {}),
        ("instance", {"by": "size"}),
    ],
)
def test_the_fit_follows_the_weights_that_the_orderings_did(study, dim, options):
    model = own_model(study, dim, **options)
    idata = as_if_sampled(model)
    fit, draws = br.Fit.from_idata(idata, study), idata.posterior
    logs = draws["log_weights"].values[0][:, None] + (draws["departure"].values[0] if dim else 0)
    assert fit.prob_best()[NAMES].to_numpy() == pytest.approx(softmax(logs, -1).mean(axis=(0, 1)))
    beats = expit(logs[..., 0] - logs[..., 2]).mean()
    assert fit.pairwise()["prob_beats"]["ash", "cedar"] == pytest.approx(beats)
    theirs = pm.compute_log_likelihood(idata, model=model, progressbar=False).log_likelihood
    ours = fit.with_log_likelihood().log_likelihood["orderings"]
    assert ours.sizes["unit"] == 12
    assert ours.values.sum(axis=-1) == pytest.approx(theirs["orderings"].values.sum(axis=-1))
    if dim:
        rows = [0] if dim == "stratum" else SIZES == 10
        expected = softmax(logs[:, rows], -1).mean(axis=(0, 1))
        assert fit.at(size=10).prob_best()[NAMES].to_numpy() == pytest.approx(expected)
    assert fit.idata.posterior["log_weights"].values == pytest.approx(draws["log_weights"].values)


@pytest.mark.parametrize("options", [{}, {"by": "size", "depth": 1}, {"by": "instance"}])
def test_it_observes_what_fit_does(study, options):
    ours = br.build_model(study, **options)
    own = own_model(study, "stratum" if options else None, **options)
    for name in ("observed_order", "entrants", "tied", "depth", "count", "group"):
        assert np.array_equal(own[f"orderings_{name}"].get_value(), ours[name].get_value())


def test_two_stages_may_have_different_rows(study):
    with pm.Model(coords=br.PlackettLuce.coords(study, by="size")) as model:
        later = pm.Normal("later", dims="algorithm")
        first = pm.Normal("first", dims=("stratum", "algorithm"))
        br.PlackettLuce.from_results(
            "seen", study, log_weights=later, first_log_weights=first, by="size"
        )
    idata = as_if_sampled(model)
    fit, wins = br.Fit.from_idata(idata, study), softmax(idata.posterior["first"].values[0], -1)
    v = idata.posterior["later"].values[0][:, None]
    beats = wins[..., 0] + wins[..., 1] * expit(v[..., 0] - v[..., 2])
    assert fit.pairwise()["prob_beats"]["ash", "cedar"] == pytest.approx(beats.mean())


def test_a_built_model_with_covariates_and_two_stages_comes_back(study):
    idata = as_if_sampled(br.build_model(study, model="two-stage", covariates="size"))
    fit, theirs = br.Fit.from_idata(idata, study), idata.posterior["weights"].values
    assert fit.prob_best()[NAMES].to_numpy() == pytest.approx(theirs.mean(axis=(0, 1)))
    assert fit.specialists()["excess"].abs().max() > 0


def test_draws_made_elsewhere_claim_no_sampler_or_seed(study, tmp_path):
    logs = np.random.default_rng(0).normal([0, 0, 2], size=(2, 50, 3))
    fit = br.Fit.from_idata(by_hand(log_weights=(["algorithm"], logs)), study)
    assert fit.prob_best()["ash"] == pytest.approx(softmax(logs, -1)[..., 2].mean())
    fit.save(tmp_path / "own.nc")
    loaded = br.load(tmp_path / "own.nc")
    assert (loaded.settings.seed, loaded.settings.draws) == (None, 50)
    assert loaded.diagnostics.divergences is None
    assert repr(loaded) == repr(fit)
    br.report(loaded, tmp_path / "own.html")
    page = (tmp_path / "own.html").read_text()
    assert not [text for text in ("No-U-Turn", "from seed", "nutpie", "diverged") if text in page]


def test_strata_are_matched_by_their_labels(study):
    logs = np.random.default_rng(0).normal(size=(1, 20, 3, 3))
    idata = by_hand(log_weights=(["stratum", "algorithm"], logs))
    fit = br.Fit.from_idata(idata, study, by="size")
    assert fit.at(size=40).prob_best()["cedar"] == pytest.approx(
        softmax(logs, -1)[..., 0, 0].mean()
    )
    with pytest.raises(br.InputError, match="`by=`"):
        br.Fit.from_idata(idata, study)
    with pytest.raises(br.InputError, match="new one"):
        fit.new_stratum()


def test_weights_that_may_vary_unseen_are_refused(study):
    with pm.Model(coords={"algorithm": NAMES}) as model:
        common = pm.Normal("log_weights", dims="algorithm")
        each = common + pm.Normal("departure", shape=(2, 3))
        br.PlackettLuce("orderings", log_weights=each, observed=[[0, 1, 2], [2, 1, 0]])
    with pytest.raises(br.InputError, match="follows other weights"):
        br.fit(study, model=model)
    with pytest.raises(br.InputError, match="'departure' has several values"):
        br.Fit.from_idata(as_if_sampled(model), study)


def test_mistakes_are_named(study):
    with pm.Model() as nameless:
        br.PlackettLuce("orderings", pm.Dirichlet("skill", np.ones(3)), observed=[[0, 1, 2]])
    model = own_model(study, depth=1)
    fewer = study.select(where={"size": 10})
    turned = replace(study, data=study.data.assign(score=-study.data["score"]))
    for message, results, options in [
        ("no variable `log_weights`", study, {"model": nameless}),
        ("other rankings", fewer, {"model": model}),
        ("other rankings", turned, {"model": model}),
        ("other rankings", study, {"model": model, "combine_runs": "mean"}),
        ("`prior=` shapes our models", study, {"model": model, "prior": 2}),
        ("`pymc.Model`", study, {"model": 3}),
    ]:
        with pytest.raises(br.InputError, match=message):
            br.fit(results, **options)
    with pm.Model(coords={"algorithm": NAMES[::-1]}), pytest.raises(br.InputError, match="order"):
        br.PlackettLuce.from_results("orderings", study, log_weights=np.zeros(3))
    with pm.Model(), pytest.raises(br.InputError, match=r"shape \(3, 3\)"):
        br.PlackettLuce.from_results("orderings", study, log_weights=np.zeros((3, 3)))


def test_an_algorithm_that_never_ran_is_left_out():
    table = pd.DataFrame({"ash": [1, 2], "idle": np.nan, "cedar": [2, 1]})
    study = br.read(table, higher_is_better=True, score_columns=list(table))
    idata = as_if_sampled(own_model(study))
    logs = idata.posterior["log_weights"].sel(algorithm=["ash", "cedar"]).values
    assert br.Fit.from_idata(idata, study).prob_best()["ash"] == pytest.approx(
        softmax(logs, -1)[..., 0].mean()
    )
