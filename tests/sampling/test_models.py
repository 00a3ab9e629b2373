"""The tuned path samples the very density of the PyMC model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pymc as pm
import pytensor
import pytest
from scipy import stats

import bayesrank as br
from bayesrank.models.options import checked_evidence
from bayesrank.sampling import centring, engine
from bayesrank.sampling.native.callbacks import evaluator
from bayesrank.sampling.native.sampler import target_of

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(3)
    scores = np.round(rng.gumbel(size=(18, 3)) + np.array([1, 0.5, 0]))
    scores[0, 1], scores[1, 2] = np.nan, -np.inf
    table = pd.DataFrame(scores, columns=["ash", "birch", "cedar"]).assign(size=[10, 20, 40] * 6)
    return br.read(table, higher_is_better=True, score_columns=["ash", "birch", "cedar"])


@pytest.mark.parametrize(
    "options", [{"prior": [0.5, 1, 3], "depth": 2}, {"covariates": "log(size)"}]
)
def test_compiled_density_equals_the_models_logp(study, options, monkeypatch):
    problems, draw = [], engine.draw
    monkeypatch.setattr(engine, "draw", lambda p, **how: problems.append(p) or draw(p, **how))
    br.fit(study, rng=1, draws=10, **options)
    [problem], rng = problems, np.random.default_rng(0)
    model = problem.build()
    point = {v.name: rng.normal(size=problem.start[v.name].shape) for v in model.value_vars}
    target = target_of(replace(problem, start=point))
    density = evaluator(target.density, len(target.start))
    output = density(target.start)
    assert output[0] == pytest.approx(model.compile_logp(mode="FAST_COMPILE")(point))
    steps = 1e-6 * np.eye(len(target.start))
    slopes = [(density(target.start + h)[0] - output[0]) / 1e-6 for h in steps]
    assert output[1 : 1 + len(steps)] == pytest.approx(slopes, abs=1e-3)


@pytest.mark.parametrize(
    "options",
    [
        {"by": "size"},
        {"by": "size", "covariates": "log(size)"},
        {"model": "two-stage"},
        {"model": "two-stage", "by": "size", "wide": True},
        {"factors": "all", "interactions": True},
    ],
)
def test_centred_coordinates_leave_the_density_as_it_is(study, options, monkeypatch):
    """The compiled density is the model's at the same point, times the Jacobian of the change."""
    options = dict(options)
    if options.pop("wide", False):
        monkeypatch.setattr(centring, "_MOST_ROTATED", 2)
    if "factors" in options:
        study = br.Results.from_orderings(map(list, ["abcd", "bacd", "adcb"])).with_factors(
            pd.DataFrame({"A": [0, 0, 1, 1], "B": [0, 1, 0, 1]}, list("abcd"))
        )
    evidence = checked_evidence(study, options)
    problem, rng = engine.problem_of(evidence.model, evidence.rankings), np.random.default_rng(0)
    model, target = problem.build(), target_of(problem)
    density, records = (evaluator(p, len(target.start)) for p in (target.density, target.records))
    transforms = [
        (v.name, model.rvs_to_transforms[model[v.name]], model.rvs_to_values[model[v.name]].name)
        for v in evidence.model.variables
    ]

    def point_of(position):
        recorded, point = records(position), {}
        for (name, transform, free), shape in zip(
            transforms, problem.recorded.values(), strict=True
        ):
            values, recorded = np.split(recorded, [int(np.prod(shape))])
            point[free] = unconstrained(name, transform, values.reshape(shape))
        return point

    def flat(position):
        return np.concatenate([np.ravel(values) for values in point_of(position).values()])

    position = rng.normal(size=len(target.start)) / 2
    steps = 1e-5 * np.eye(len(position))
    jacobian = np.array([flat(position + h) - flat(position - h) for h in steps]) / 2e-5
    expected = model.compile_logp(mode="FAST_COMPILE")(point_of(position))
    output = density(position)
    assert output[0] == pytest.approx(expected + np.linalg.slogdet(jacobian)[1], abs=1e-5)
    slopes = [density(position + h)[0] - density(position - h)[0] for h in steps]
    assert output[1 : 1 + len(steps)] == pytest.approx(np.array(slopes) / 2e-5, abs=1e-4)


def unconstrained(name, transform, values):
    """PyMC's transforms, in NumPy. Weights are recorded as logarithms."""
    if transform is None:
        return values
    if name.endswith("weights"):
        return (values - values.mean())[:-1]
    if name.endswith("tau"):
        return np.log(values)
    n = values.shape[-1]
    return values[..., :-1] - values[..., -1:] * np.sqrt(n) / (np.sqrt(n) + n)


def test_the_stable_dirichlet_is_a_dirichlet(study):
    model = br.build_model(study, prior=[0.5, 1, 3])
    weights = np.array([0.2, 0.3, 0.5])
    assert isinstance(model["weights"].owner.op, pm.Dirichlet)
    logp = pm.logp(model["weights"], weights).eval(mode="FAST_COMPILE")
    assert logp == pytest.approx(stats.dirichlet([0.5, 1, 3]).logpdf(weights))


def test_plain_pymc_sampling_agrees_with_fit(study):
    fit = br.fit(study, rng=1)
    with br.build_model(study):
        idata = pm.sample(
            draws=700,
            tune=300,
            chains=2,
            cores=1,
            random_seed=1,
            progressbar=False,
            nuts_sampler="pymc",
            compute_convergence_checks=False,
        )
        few = idata.isel(draw=slice(5))
        with pytensor.config.change_flags(mode="FAST_COMPILE"):
            prior = pm.sample_prior_predictive(7, random_seed=1)
            replicas = pm.sample_posterior_predictive(few, random_seed=1, progressbar=False)
            pm.compute_log_likelihood(few, progressbar=False)
    weights = idata.posterior["weights"]
    assert list(weights["algorithm"].values) == ["ash", "birch", "cedar"]
    # sd 0.08 over at least 700 effective draws, and four standard errors
    assert weights.mean(("chain", "draw")).values == pytest.approx(
        fit.prob_best()[list(study.algorithms)].to_numpy(), abs=0.013
    )
    assert prior.prior_predictive["orderings"].shape == (1, 7, 18, 3)
    assert (np.sort(replicas.posterior_predictive["orderings"].values[:, :, 0]) == [-1, 0, 2]).all()
    assert few.log_likelihood["orderings"].shape == (2, 5, 18)


@pytest.mark.parametrize("options", [{"by": "size"}, {"by": "size", "independent": True}])
def test_richer_models_draw_from_their_prior(study, options):
    with br.build_model(study, **options), pytensor.config.change_flags(mode="FAST_COMPILE"):
        prior = pm.sample_prior_predictive(5, random_seed=1).prior
    assert prior["stratum_weights"].shape == (1, 5, 3, 3)
    assert prior["weights"].values == pytest.approx(prior["stratum_weights"].mean("stratum").values)
