import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from bayesrank._core.errors import ConvergenceWarning


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def messages(fit):
    return [str(warning) for warning in fit.warnings if isinstance(warning, ConvergenceWarning)]


def test_the_table_is_that_of_arviz_for_the_weights(dirichlet_fit):
    fit = dirichlet_fit([8, 3, 1])
    weights, table = fit.idata.posterior["weights"].values, fit.diagnostics.algorithms
    assert table["rhat"].to_numpy() == pytest.approx(array_stats.rhat(weights, 0, 1))
    assert table["ess_bulk"].to_numpy() == pytest.approx(array_stats.ess(weights, 0, 1))
    assert table["mcse"].to_numpy() == pytest.approx(array_stats.mcse(weights, 0, 1))
    assert fit.diagnostics.converged
    assert fit.diagnostics.parameters.empty
    assert not messages(fit)


@pytest.mark.parametrize("spread", [3, 1000])
@pytest.mark.parametrize("fault", ["shifted", "wider", "slow"])
def test_a_poor_chain_is_named_even_where_its_weight_underflows(fit_from_draws, fault, spread):
    draws = noise(4, 1000, 5)
    if fault == "shifted":
        draws[0, :, 4] += 1
    elif fault == "wider":
        draws[0, :, 4] *= 2.5
    else:
        draws[..., 4] = lfilter([0.2], [1, -0.98], draws[..., 4])
    fit = fit_from_draws(0.3 * draws - np.linspace(0, spread, 5))
    (message,) = messages(fit)
    assert "'a4'" in message
    assert "`draws=" in message
    assert not fit.diagnostics.converged
    assert "NOT converged" in repr(fit)


def test_weights_that_round_to_zero_and_one_can_converge(fit_from_draws):
    fit = fit_from_draws(noise(4, 1000, 3) - [0, 500, 1000])
    assert fit.diagnostics.converged
    assert fit.diagnostics.max_rhat < 1.01


def test_hundreds_of_well_mixed_weights_raise_no_alarm(fit_from_draws):
    fit = fit_from_draws(lfilter([0.1], [1, -0.55], noise(4, 1000, 400), axis=1))
    assert fit.diagnostics.max_rhat > 1.01
    assert not messages(fit)


def test_a_poor_stratum_is_named(fit_from_draws):
    draws = noise(4, 500, 3, 2) - [0, 8]
    draws[:, :, 1, 1] += np.arange(4)[:, None] - 20
    fit = fit_from_draws(draws)
    assert fit.diagnostics.algorithms["converged"].all()
    assert "stratum_weights[instance=2, a1]" in messages(fit)[0]


def test_divergences_are_counted(fit_from_draws):
    fit = fit_from_draws(noise(4, 500, 3), diverging=3)
    assert fit.diagnostics.divergences == 3
    assert not fit.diagnostics.converged
    assert messages(fit)[0].startswith("3 of 2,000 draws diverged")


def test_draws_that_cannot_be_judged_are_not_passed(fit_from_draws):
    assert "too few draws" in messages(fit_from_draws(noise(2, 3, 3)))[0]
    assert "never change" in messages(fit_from_draws(np.zeros((4, 500, 3))))[0]
