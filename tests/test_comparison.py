import numpy as np
import pytest
import xarray as xr
from scipy.special import log_softmax

import bayesrank as br
from bayesrank.models.evidence import evidence_of
from bayesrank.models.settings import Settings
from bayesrank.posterior.state import WEIGHT_DIMS, FitState


def fit_with(results, concentration, **settings):
    """A fit whose posterior is a known Dirichlet distribution, whatever the results."""
    weights = np.random.default_rng(1).dirichlet(concentration, (4, 1000))
    coords = {"chain": range(4), "draw": range(1000)}
    variables = {"weights": weights, "log_weights": log_softmax(np.log(weights), axis=-1)}
    options = Settings(prior=(1.0,) * len(concentration), **settings)
    return br.Fit(
        FitState(
            evidence=evidence_of(results, options),
            posterior=xr.Dataset(
                {name: (WEIGHT_DIMS, values) for name, values in variables.items()},
                coords | {"algorithm": list(results.algorithms)},
            ),
            sample_stats=xr.Dataset(
                {"diverging": (WEIGHT_DIMS[:2], np.zeros((4, 1000), dtype=bool))}, coords
            ),
            versions={},
        )
    )


@pytest.fixture(scope="module")
def read(cases):
    return lambda name, higher=False: br.read(cases / f"{name}.csv", higher_is_better=higher)


def test_both_answers_stand_side_by_side(read):
    fit = fit_with(read("two_algorithms"), [8, 2])
    comparison = br.compare(fit)
    pair = comparison.pairs.loc[("ash", "birch")]
    assert (pair["mean_rank_gap"], pair["corrected_pvalue"]) == (0.75, 3 / 128)
    assert pair[["prob_beats", "prob_stronger"]].tolist() == pytest.approx(
        [0.8, 251 / 256], abs=0.01
    )
    table = comparison.algorithms
    assert table["mean_rank"].tolist() == [1.125, 1.875]
    assert table["prob_best"].equals(fit.prob_best())
    assert table.loc["birch", "corrected_pvalue"] == 3 / 128
    assert "Lower is better" in repr(comparison)


@pytest.mark.parametrize(
    ("test", "concentration", "expected"),
    [
        ("wilcoxon", [80, 20], ""),
        ("wilcoxon", [20, 80], "opposite"),
        ("wilcoxon", [3, 2], "test only"),
        ("sign", [80, 20], "posterior only"),
        ("sign", [2, 3], "order"),
        ("sign", [3, 2], ""),
        ("sign", [3, 3], ""),
    ],
)
def test_each_kind_of_disagreement_is_marked(read, test, concentration, expected):
    comparison = br.compare(fit_with(read("two_algorithms"), concentration), test=test)
    assert comparison.pairs["disagreement"].item() == expected
    assert comparison.algorithms.loc["birch", "disagreement"] == expected
    assert len(comparison.disagreements) == bool(expected)


def test_a_control_is_the_reference(read):
    comparison = br.compare(fit_with(read("holm_steps"), [300, 200, 100]), control="birch")
    assert comparison.pairs["verdict"].tolist() == ["worse", "better"]
    assert comparison.disagreements.empty
    assert comparison.algorithms["corrected_pvalue"].isna().tolist() == [False, True, False]


def test_the_tests_treat_the_data_as_the_fit_does(read):
    fit = fit_with(read("missing_score", True), [11, 1], missing="worst", depth=1)
    comparison = br.compare(fit)
    assert comparison.pairs["pvalue"].item() == 2 / 2**10
    assert any("places up to 1" in note for note in comparison.notes)


def test_names_stay_text_in_a_notebook(read):
    html = br.compare(fit_with(read("markup_names"), [5] * 6))._repr_html_()
    assert "&lt;b&gt;" in html
    assert "<b>" not in html


def test_only_a_fit_can_be_compared(read):
    with pytest.raises(br.InputError, match="not a Results"):
        br.compare(read("direction"))
