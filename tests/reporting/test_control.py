import io
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesrank as br
from bayesrank.reporting import latex
from bayesrank.reporting.findings import DataFindings

pytestmark = pytest.mark.usefixtures("undrawn")


def rows(document, name):
    table = next(table for table in document.tables if table.name == name)
    return pd.read_csv(io.StringIO(table.render(format="csv")))


def in_paper(document):
    """All that LaTeX would print."""
    files = latex.to_files(document)
    names = ["section.tex", *(f"tables/{t.name}.tex" for t in document.tables if t.in_paper)]
    lines = (line for name in names for line in files[name].decode().splitlines())
    return " ".join(line for line in lines if not line.startswith("%"))


@pytest.fixture(scope="module")
def scores():
    """`good` and `twin` are alike, `top` is far ahead of them, and `poor` far behind."""
    noise = np.random.default_rng(5).normal(size=(24, 4))
    return pd.DataFrame(noise + np.array([-8, 0, 0, 8]), columns=["top", "good", "twin", "poor"])


@pytest.fixture(scope="module")
def fit(scores, fitted):
    return fitted(scores, higher_is_better=False)


def test_the_report_says_whom_the_control_beats_and_loses_to(scores, fit, composed, text_of):
    document = composed(fit, control="good")
    assert document.title == "good against 3 other algorithms"
    assert document.headline.startswith("good is not the strongest algorithm: top is")
    answer = text_of(document.answer)
    assert f"good ranks first is {fit.prob_best()['good']:.3f} " in answer
    assert "good beats poor, and loses to top" in answer
    assert "Against twin, the interval includes one half." in answer
    assert "significantly better than poor, and worse than top." in answer
    assert "good has the best score on none of the 24 instances." in answer
    table = rows(document, "control").set_index("opponent")
    assert table.loc["twin", "wins"] == (scores["good"] < scores["twin"]).sum()
    # Holm's correction is for the control's three pairs.
    pvalue = stats.wilcoxon(scores["good"], scores["top"]).pvalue
    assert table.loc["top", "corrected_pvalue"] == pytest.approx(3 * pvalue)


def test_a_test_of_all_pairs_is_read_from_the_controls_side(fit, composed):
    table = rows(composed(fit, control="poor", test="nemenyi"), "control")
    assert list(table["verdict"]) == ["worse"] * 3


def test_the_headline_is_plain_without_a_winner(fitted, composed):
    orderings = [["a", "b", "c"], ["b", "a", "c"]]
    fit = fitted(br.Results.from_orderings(orderings, counts=[12, 10]))
    assert [composed(fit, control=name).headline for name in "abc"] == [
        "a leads, without being clearly the strongest",
        "b does not lead: a does, though not clearly",
        "c is not the strongest algorithm: a leads, though not clearly",
    ]


@pytest.fixture(scope="module")
def crossed():
    """`ash` wins at size 10 and `elm` at size 20, whatever the radius."""
    size, radius = np.repeat([10, 10, 20, 20], 8), np.repeat([1, 2, 1, 2], 8)
    table = pd.DataFrame({"size": size, "radius": radius, "ash": 10.0 * size, "elm": 150.0})
    return br.read(table, higher_is_better=False, descriptors=["size", "radius"])


def test_strata_say_where_the_control_wins(crossed, fitted, composed, text_of):
    fit = fitted(crossed, by=["size", "radius"], independent=True)
    document = composed(fit, control="elm")
    where = "2 of the 4 strata, at (size, radius) = (20, 1) and (20, 2), and ash in 2."
    assert f"elm is the strongest in {where}" in text_of(document.answer)
    assert re.search(
        r"By size alone.*ash is the strongest at size = 10", text_of(document.blocks())
    )
    by_size = rows(document, "strata-by-1")
    assert list(by_size["control_prob_best"]) == pytest.approx([0.1, 0.9], abs=0.01)


def test_a_front_runner_among_equals_is_in_parentheses(fitted, composed):
    table = pd.DataFrame({"size": np.repeat([1, 2], 8), "ash": np.repeat([5.0, 0], 8), "elm": 5})
    results = br.read(table, higher_is_better=False, descriptors="size")
    document = composed(fitted(results, by="size", independent=True))
    printed = latex.to_files(document)["tables/strata.tex"].decode()
    assert re.findall(r"^\d & (\S+) & 0\.", printed, re.MULTILINE) in (
        ["(ash)", "ash"],
        ["(elm)", "ash"],
    )
    assert set(rows(document, "strata")["algorithm"]) <= {"ash", "elm"}


@pytest.mark.parametrize("model", ["plackett-luce", "two-stage"])
def test_trends_that_miss_the_wins_are_not_quoted(fitted, composed, text_of, model):
    """`hill` wins at the middle sizes alone, which no straight trend can follow."""
    size = np.repeat([1, 2, 3, 4, 5], 20)
    hill = np.where(np.isin(size, [3, 4]), 0, 2)
    table = pd.DataFrame({"size": size, "hill": hill, "flat": 1, "poor": 3})
    results = br.read(table, higher_is_better=False, descriptors="size")
    fit = fitted(results, covariates="size", model=model)
    for control in (None, "hill"):
        document = composed(fit, control=control)
        assert document.headline.endswith("the model fails a check")
        assert "The trends fitted along size miss the observed wins" in text_of(document.answer)
        assert not re.search(
            "no significant misfit|lead (may )?pass|Along size", in_paper(document)
        )
    assert "misses the observed wins" in in_paper(document)


def test_a_selection_is_in_the_title_the_headline_and_the_methods(
    crossed, fitted, composed, text_of
):
    table = crossed.to_frame().drop(columns="run").join(crossed.descriptors, on="instance")
    at_reading = br.read(table, higher_is_better=False, where={"size": 20})
    for results in (crossed.select(where={"size": 20}), at_reading):
        document = composed(fitted(results))
        assert document.title == "Results of 2 algorithms (size = 20)"
        assert document.headline == "elm is the strongest algorithm for size = 20"
        assert "only the results with size = 20" in text_of([document.methods])


def test_a_selection_ends_when_other_results_are_added(crossed, fitted, composed):
    small, large = (crossed.select(where={"size": size}) for size in (10, 20))
    assert "size" not in composed(br.refit(fitted(small), large, progress=False)).title


def test_the_measure_has_its_own_name(fitted, composed, text_of):
    records = [(a, i, m, i + (a == "a")) for a in "ab" for i in range(6) for m in ("HV", "IGD")]
    table = pd.DataFrame(records, columns=["algorithm", "instance", "MetricName", "MetricValue"])
    document = composed(fitted(table, higher_is_better=True, where={"MetricName": "HV"}))
    assert document.title == "Results of 2 algorithms (HV)"
    assert "judging by HV (higher is better)" in text_of([document.methods])
    assert "Metric" not in in_paper(document)


def test_the_budget_from_which_the_control_leads(traces, fitted, composed, text_of):
    fit = fitted(traces, higher_is_better=False, effort="seconds", score="cost")
    assert "at the full budget of 100 seconds." in text_of(composed(fit, control="stayer").answer)
    document = composed(fit, control="sprint")
    assert "and not at larger budgets." in text_of(document.answer)
    assert not re.search(r"`|textasciigrave|prob\\_", in_paper(document))


@pytest.mark.parametrize(("typical", "logarithmic"), [(0.5, False), (0.01, True)])
def test_a_logarithmic_axis_is_for_scores_that_crowd_at_zero(typical, logarithmic):
    table = pd.DataFrame({"a": [0, 1e-6, typical], "b": [typical, typical, 1]})
    results = br.read(table, higher_is_better=False)
    study = DataFindings(results=results, part="", seed=1, effort=None, treatment={})
    assert study.logarithmic == logarithmic


def test_a_contender_that_hardly_wins_is_named_so(real_data, fitted, composed, text_of):
    path = real_data / "saes_multiobjective.csv"
    answer = text_of(
        composed(fitted(path, higher_is_better=True, where={"MetricName": "HV"})).answer
    )
    assert "leaves AutoMOPSOZ out of the contenders" in answer
    assert "little support to SMPSO (win share 0.027)" in answer


def test_every_part_takes_the_tolerance(real_data, fitted, composed):
    fit = fitted(real_data / "cec2017_d10_final.csv", higher_is_better=False, tolerance=1e-8)
    document = composed(fit, control="jSO", width=7)
    for name in ("summary", "scores", "comparison"):
        ranks = rows(document, name).set_index("algorithm")["mean_rank"]
        assert ranks["DES"] == pytest.approx(6.1667, abs=1e-4), name
    printed = in_paper(document)
    assert "6.17" in re.search(r"Mean rank &.*?\\\\", printed)[0]
    assert "counts can be fractions" in printed
    assert not re.search(r"textasciigrave|prob\\_|1e-08|alpha =", printed)
