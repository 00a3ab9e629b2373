"""Both routes to NUTS, on problems whose posterior is known."""

import sys
import warnings
from dataclasses import replace

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from scipy import stats

import bayesrank as br
from bayesrank.sampling import nuts
from bayesrank.sampling.native import sampler
from bayesrank.sampling.native.callbacks import evaluator
from bayesrank.sampling.problem import STATISTICS, Problem, Substitution, Tuning

WINS = br.Results.from_orderings([["ash", "birch"]] * 7 + [["birch", "ash"]])


def draw(problem, report=lambda _: None, draws=1000):
    return nuts.draw(problem, chains=4, draws=draws, seed=1, report=report, announce=False)


def funnel():
    with pm.Model() as model:
        scale = pm.Normal("scale", 1, 0.5)
        middle = pm.Normal("middle", scale, 2, shape=2)
        pm.Normal("end", middle, pt.exp(scale))
    return model


def standardise(model):
    scale, middle, end = model.value_vars
    width = pt.dscalar("width")
    return [
        Substitution(
            values={middle: scale + width * middle}, log_jacobian=2 * pt.log(width), inputs=[width]
        ),
        Substitution(values={end: middle + pt.exp(scale) * end}, log_jacobian=2 * scale, inputs=[]),
    ]


FUNNEL = Problem(
    key="funnel",
    build=funnel,
    data={"width": np.array(2.0)},
    start={"scale": np.array(0.3), "middle": np.array([0.1, 0.2]), "end": np.array([-1.0, 1.5])},
    recorded={"end": (2,), "scale": ()},
    tuning=Tuning(warm_up=100, target_accept=0.8),
    substitutions=standardise,
    standardised=["middle"],
)


def test_a_later_substitution_sees_the_models_value_of_an_earlier_one():
    target = sampler.target_of(FUNNEL)
    assert target.start.tolist() == [0.3, -1.0, 1.5, 0.1, 0.2]  # the standardised come last
    expected = stats.norm(1, 0.5).logpdf(0.3) + stats.norm.logpdf(target.start[1:]).sum()
    assert evaluator(target.density, len(target.start))(target.start)[0] == pytest.approx(expected)
    variables, statistics = draw(FUNNEL)
    assert variables["end"].shape == (4, 1000, 2)
    assert variables["scale"].mean() == pytest.approx(1, abs=4 * 0.5 / 2000**0.5)
    assert variables["end"].std() == pytest.approx((4.25 + np.exp(2.5)) ** 0.5, rel=0.07)
    assert {name: values.shape for name, values in statistics.items()} == dict.fromkeys(
        STATISTICS, (4, 1000)
    )


def test_several_observed_variables_add_up_with_their_counts_and_rules():
    orderings = np.array([[0, 1, 2], [2, 0, 1], [1, 0, 2]])

    def build():
        with pm.Model() as model:
            later, first = pm.Normal("later", shape=3), pm.Normal("first", shape=3)
            br.PlackettLuce("less", log_weights=later, depth=1, count=-0.5, observed=orderings)
            br.PlackettLuce(
                "staged",
                log_weights=later,
                first_log_weights=first,
                tied=[False, True, False],
                ties="unknown",
                observed=orderings,
            )
        return model

    point = {"later": np.array([0.3, -1, 2]), "first": np.array([1.0, 0.2, -0.4])}
    problem = Problem(key=None, build=build, start=point, recorded={}, tuning=FUNNEL.tuning)
    target, model = sampler.target_of(problem), build()
    expected = [f(mode="FAST_COMPILE")(point) for f in (model.compile_logp, model.compile_dlogp)]
    assert evaluator(target.density, len(target.start))(target.start) == pytest.approx(
        np.hstack(expected)
    )


@pytest.mark.parametrize(("n_diverging", "n_runs"), [(0, 1), (1, 2), (9, 3)])
def test_a_run_that_diverges_is_repeated_with_smaller_steps(n_diverging, n_runs, monkeypatch):
    runs, run = [], sampler.NativeSampler.run

    def spoiled(self, tuning, *arguments):
        variables, statistics = run(self, tuning, *arguments)
        runs.append(statistics["step_size"].mean())
        statistics["diverging"][0, 0] = len(runs) <= n_diverging
        return variables, statistics

    monkeypatch.setattr(sampler.NativeSampler, "run", spoiled)
    _, statistics = draw(FUNNEL, draws=50)
    assert len(runs) == n_runs
    assert runs == sorted(runs, reverse=True)
    assert statistics["step_size"].mean() == runs[-1]
    assert statistics["diverging"].any() == (n_diverging > 2)


def test_real_divergences_end_with_the_retry(monkeypatch):
    wins = br.Results.from_orderings([["ash", "birch"]] * 30)

    def n_divergences():
        with warnings.catch_warnings(action="ignore", category=br.BayesrankWarning):
            return int(br.fit(wins, prior=0.1, rng=1).idata.sample_stats["diverging"].sum())

    assert n_divergences() == 0
    monkeypatch.setattr(nuts, "_CAUTIOUS", ())
    assert n_divergences() > 0


@pytest.fixture
def interpreted():
    nuts._say_once.cache_clear()
    with pytensor.config.change_flags(mode="FAST_COMPILE"):
        yield


def test_without_the_fast_path_pymc_gives_the_same_answer_and_says_so_once(
    interpreted, monkeypatch
):
    monkeypatch.setitem(sys.modules, "bayesrank.sampling.native.sampler", None)
    monkeypatch.setattr("bayesrank.sampling.plain._WARM_UP", 100)
    with warnings.catch_warnings(record=True, action="always") as said:
        fit = br.fit(WINS, rng=1, chains=2, draws=600)
        br.fit(WINS, rng=1, chains=1, draws=10)
    assert sum("PyMC's own sampler" in str(warning.message) for warning in said) == 1
    weights, exact = fit.idata.posterior["weights"].sel(algorithm="ash").values, stats.beta(8, 2)
    assert weights.mean() == pytest.approx(exact.mean(), abs=4 * exact.std() / 400**0.5)
    assert weights.std() == pytest.approx(exact.std(), rel=0.15)
    assert set(fit.idata.sample_stats.data_vars) == set(STATISTICS)


@pytest.mark.parametrize(
    "private", ["CompiledPyMCModel", "callback_records", "_NUTPIE_NAMES", "_densities"]
)
def test_a_private_part_that_has_changed_is_passed_by(private, interpreted, monkeypatch):
    monkeypatch.setattr(sampler, private, None)
    monkeypatch.setattr("bayesrank.sampling.plain._WARM_UP", 0)
    monkeypatch.setattr(nuts, "_CAUTIOUS", ())
    with pytest.warns(br.BayesrankWarning, match="fast sampler cannot run"):
        variables, _ = draw(replace(FUNNEL, tuning=Tuning(warm_up=10, target_accept=0.8)), draws=3)
    assert variables["end"].shape == (4, 3, 2)


def test_an_error_from_the_progress_function_stops_the_work():
    calls = []

    def stop(done):
        calls.append(done)
        raise RuntimeError("enough")

    with pytest.raises(RuntimeError, match="enough"):
        draw(FUNNEL, stop)
    assert len(calls) == 1
