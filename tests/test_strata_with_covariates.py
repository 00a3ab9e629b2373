"""Strata and covariates in one model: neither may be ignored, in any query."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import bayesrank as br

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")

NAMES = ["ash", "birch", "cedar"]
KINDS = {"dense": [0, 0, 2.0], "sparse": [0, 0, -2.0]}
SIZES = (10, 100, 1000)


def true_weights(kind, size):
    """Birch overtakes ash at size 100, and cedar is good on dense instances alone."""
    return softmax(KINDS[kind] + np.array([-1, 1, 0]) * np.log10(size / 100))


@pytest.fixture(scope="module")
def study():
    """Sparse instances are twice as many, and mostly large."""
    copies = {"dense": (100, 100, 100), "sparse": (100, 100, 400)}
    cells = [(k, s) for k in KINDS for s, n in zip(SIZES, copies[k], strict=True) for _ in range(n)]
    noise = np.random.default_rng(1).gumbel(size=(len(cells), 3))
    table = pd.DataFrame(np.log([true_weights(*cell) for cell in cells]) + noise, columns=NAMES)
    table[["kind", "size"]] = cells
    table = table.astype({"size": int}).reset_index(names="graph")
    return br.read(table, higher_is_better=True, instance="graph", score_columns=NAMES)


@pytest.fixture(scope="module", params=[False, True], ids=["hierarchical", "independent"])
def fit(study, request):
    return br.fit(study, by="kind", covariates="log(size)", independent=request.param, rng=1)


def best(fit):
    return fit.prob_best()[NAMES].to_numpy()


def test_each_cell_recovers_its_weights(fit):
    for kind in KINDS:
        for size in (10, 300):
            assert best(fit.at(kind=kind, size=size)) == pytest.approx(
                true_weights(kind, size), abs=0.06
            )


def test_what_is_left_out_is_averaged_over(fit):
    cell = {(k, s): best(fit.at(kind=k).at(size=s)) for k in KINDS for s in SIZES}
    dense = np.mean([cell["dense", size] for size in SIZES], axis=0)
    sparse = np.average([cell["sparse", size] for size in SIZES], axis=0, weights=[1, 1, 4])
    assert best(fit.at(kind="sparse")) == pytest.approx(sparse)
    assert best(fit) == pytest.approx((dense + sparse) / 2)
    assert best(fit.at(size=1000)) == pytest.approx(
        (cell["dense", 1000] + cell["sparse", 1000]) / 2
    )
    assert fit.per_stratum().loc["kind=dense", "prob_best"][NAMES].tolist() == pytest.approx(dense)
    by_stratum = fit.at(size=10).per_stratum().loc["kind=sparse"]
    assert by_stratum["prob_best"][NAMES].tolist() == pytest.approx(cell["sparse", 10])
    assert by_stratum["n"].tolist() == [100] * 3
    assert fit.idata.posterior["stratum_weights"].mean(["chain", "draw"]).values == pytest.approx(
        np.array([dense, sparse])
    )
    assert "2 strata of kind counted equally, averaged over the observed log(size)" in fit.caption()


def test_curves_follow_the_strata_covered(fit):
    for part in (fit, fit.at(kind="dense")):
        curve = part.curve(values=[30])
        assert curve["prob_best"].values[0] == pytest.approx(best(part.at(size=30)))
    assert fit.at(kind="dense").curve()["n"].values[:, 0].tolist() == [100] * 3
    [change] = fit.at(kind="sparse").leader_changes().itertuples()
    assert (change.before, change.after) == ("ash", "birch")
    assert change.ci_low < 100 < change.ci_high
    overall = fit.leader_changes()
    assert overall["after"].tolist() == ["cedar", "birch"]
    even = fit.at(size=overall["median"].iloc[0]).pairwise().loc[("ash", "cedar")]
    assert even["prob_stronger"] == pytest.approx(0.5, abs=0.05)


def test_checks_and_saving_see_both(fit, tmp_path):
    part = fit.at(kind="dense", size=10)
    assert fit.check().passed
    assert part.check().wins["n"].tolist() == [100] * 3
    assert part.prior_sensitivity().prob_best.iloc[0].to_numpy() == pytest.approx(
        part.prob_best().iloc[0], abs=0.01
    )
    assert len(part.influence().table) == (300 if fit.settings.independent else 900)
    part.save(tmp_path / "part.nc")
    pd.testing.assert_frame_equal(br.load(tmp_path / "part.nc").summary(), part.summary())


def test_a_new_stratum_is_less_sure_at_any_size(study):
    fit = br.fit(study, by="kind", covariates="log(size)", rng=1)
    new = fit.new_stratum().at(size=10)
    assert new.summary().loc["cedar", "sd"] > 5 * fit.at(size=10).summary().loc["cedar", "sd"]
    assert "of a new stratum of kind with size=10." in new.caption()


def test_the_report_tells_of_both(study, tmp_path):
    br.report(br.fit(study, by="kind", covariates="log(size)", rng=1), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Of the 2 strata of kind" in page
    assert "As size grows, the lead passes" in page
    assert "Each of the 2 strata of kind" in page
    assert "linear in standardised log(size)" in page
