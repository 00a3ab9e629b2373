import dataclasses
import html
import warnings

import numpy as np
import pytest

from bayesrank._core.formatting import format_frame
from bayesrank.data.results import Results


def test_arviz_reads_the_draws(dirichlet_fit):
    fit = dirichlet_fit([6, 3, 1])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        idata = fit.idata
    import arviz as az

    assert idata.posterior["weights"].dims == ("chain", "draw", "algorithm")
    table = az.summary(idata, var_names=["weights"], round_to=6)
    assert table.loc["weights[a0]", "mean"] == pytest.approx(fit.prob_best()["a0"], abs=1e-6)


def test_changing_what_a_fit_hands_out_changes_no_answer(dirichlet_fit):
    fit = dirichlet_fit([6, 3, 1])
    before, ranks = fit.summary(), fit.prob_rank().copy()
    for name in ("weights", "log_weights"):
        fit.idata.posterior[name].values[:] = 0
    handed_out = fit.prob_rank()
    handed_out.iloc[:] = 0
    assert fit.summary().equals(before)
    assert fit.prob_rank().equals(ranks)
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.prob_best_of("a0").mean = 1


def test_reprs_keep_names_as_text_and_state_the_direction(dirichlet_fit):
    names = ["<b>", "$cost$", "None", "x" * 78 + "y"]
    fit = dirichlet_fit([60, 3, 2, 1], Results.from_orderings([names]))
    text, page = repr(fit), fit._repr_html_()
    assert all(name in text and html.escape(name) in page for name in names)
    assert "<b>" not in page
    for shown in (text, page):
        assert "lower is better" in shown
        assert "on a new instance" in shown
    assert ">0.999" in text


def test_a_probability_prints_alike_alone_and_in_the_summary(dirichlet_fit):
    fit = dirichlet_fit([900, 880, 1])
    for series in (fit.prob_best(), fit.prob_strongest()):
        alone, within = format_frame(series.to_frame()), format_frame(fit.summary())
        assert alone[series.name].equals(within[series.name])


def test_one_stray_draw_does_not_buy_more_digits(fit_from_draws):
    draws = np.random.default_rng(0).normal([10, 0], size=(4, 1000, 2))
    draws[0, 0] = [0, 1]
    fit = fit_from_draws(draws)
    assert format_frame(fit.summary())["prob_strongest"].tolist() == [">0.999", "<0.001"]


def test_a_long_repr_says_what_it_leaves_out(dirichlet_fit):
    assert "and 5 more in summary()" in repr(dirichlet_fit([1] * 25, draws=20))


def test_an_estimate_prints_its_interval(dirichlet_fit):
    estimate = dirichlet_fit([800, 200]).prob_best_of("a0", level=0.9)
    assert repr(estimate).startswith(f"{estimate.mean:.4f} (90% equal-tailed interval 0.77")
    assert f"{estimate:.0%}" == "80%"
