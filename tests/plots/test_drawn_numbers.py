"""What is drawn is what the analyses give."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose

import bayesrank as br
from bayesrank import plots
from bayesrank.plots import blank_axes

pytestmark = pytest.mark.filterwarnings("error", "ignore::bayesrank.BayesrankWarning")


def spans(collection):
    return np.array(collection.get_segments())[:, :, 0]


def row_names(ax):
    return [label.get_text().replace("\n", " ") for label in ax.get_yticklabels()]


def test_intervals_are_the_summary(fit_of, marks):
    fit = fit_of("long_names")
    summary = fit.summary(level=0.8, interval="hdi")
    ax = plots.weights(fit, level=0.8, interval="hdi", ax=blank_axes())
    assert row_names(ax) == list(summary.index)
    assert ax.yaxis_inverted()
    assert_allclose(spans(marks(ax, "interval")[0]), summary[["ci_low", "ci_high"]])
    assert_allclose(spans(marks(ax, "quartiles")[0]), summary[["q25", "q75"]])
    assert_allclose(marks(ax, "median")[0].get_offsets(), np.c_[summary["median"], range(4)])
    assert_allclose(marks(ax, "win_share")[0].get_xdata(), [5 / 6, 1 / 6, 0, 0])
    assert_allclose(spans(marks(ax, "win_interval")[0]), summary[["win_low", "win_high"]])
    ax = plots.weight_boxes(fit, level=0.8, interval="hdi", ax=blank_axes())
    assert_allclose(spans(marks(ax, "whiskers")[0]), summary[["ci_low", "ci_high"]])


@pytest.mark.parametrize("draw", [plots.weights, plots.weight_boxes])
def test_win_shares_stand_on_their_rows_where_rows_are_tight(fit_of, marks, draw):
    ax = draw(fit_of("eighty"), ax=blank_axes())
    assert_allclose(marks(ax, "win_share")[0].get_ydata(), range(80))


def test_a_density_has_the_mean_of_its_draws(fit_of, marks):
    fit = fit_of("two_algorithms")
    x, y = (
        marks(plots.weight_densities(fit, ax=blank_axes()), "density")[0].get_paths()[0].vertices.T
    )
    assert np.average(x, weights=y.max() - y) == pytest.approx(fit.prob_best()["ash"], abs=0.01)


def test_grids_have_the_algorithm_in_the_row(fit_of, marks):
    fit = fit_of("long_names")
    for strength, table in ((False, fit.prob_rank()), (True, fit.prob_strength_rank())):
        ax = plots.ranks(fit, strength=strength, ax=blank_axes())
        assert_allclose(marks(ax, "grid")[0].get_array(), table.loc[row_names(ax)])
    fit = fit_of("two_algorithms")
    ax, beats = (
        plots.pairs(fit, ax=blank_axes()),
        fit.pairwise().loc[("ash", "birch"), "prob_beats"],
    )
    assert row_names(ax) == ["ash", "birch"]
    assert marks(ax, "grid")[0].get_array()[0, 1] == beats
    assert marks(ax, "cell")[0].get_text() == f"{beats:.2f}\n7/0/1"


def test_boxplots_agree_with_matplotlib(tsp, marks):
    from matplotlib.cbook import boxplot_stats

    results = tsp.results.normalise("deviation")
    ax = plots.scores(results, ax=blank_axes())
    boxes = pd.DataFrame(
        boxplot_stats(results.scores.mean("run").sel(algorithm=row_names(ax)).values)
    )
    assert_allclose(spans(marks(ax, "whiskers")[0]), boxes[["whislo", "whishi"]])
    assert_allclose(
        [p.vertices[:2, 0] for p in marks(ax, "boxes")[0].get_paths()], boxes[["q1", "q3"]]
    )
    outliers = marks(ax, "outliers")[0].get_offsets()[:, 0]
    assert_allclose(np.sort(outliers), np.sort(np.concatenate(boxes["fliers"])))


def test_failures_are_counted_and_push_the_median_off_the_scale(case, marks, labels):
    ax = plots.scores(case("failed_runs"), ax=blank_axes())
    assert row_names(ax)[-1] == "brittle"
    assert spans(marks(ax, "median")[0])[-1, 0] > ax.get_xlim()[1]
    assert "5 failed" in labels(ax)


def test_a_bar_that_skips_an_algorithm_has_no_dot_there(cases, marks, labels):
    results = br.read(cases / "clique_skips_one.csv", higher_is_better=True)
    ax = plots.critical_difference(results, ax=blank_axes())
    assert_allclose(
        [line[0, 0] for line in marks(ax, "mean_ranks")[0].get_segments()], [1.25, 2.25, 2.5]
    )
    assert_allclose(marks(ax, "members")[0].get_xdata(), [1.25, 2.5, 2.25, 2.5])
    skipping, solid = marks(ax, "groups")[0].get_linewidths()
    assert skipping < solid / 2
    assert "Wilcoxon" in labels(ax)


def test_nemenyi_shows_its_critical_difference(fit_of, marks):
    fit = fit_of("long_names")
    test = br.baselines.posthoc(fit.results, test="nemenyi")
    ruler = marks(plots.critical_difference(test, ax=blank_axes()), "critical_difference")[0]
    assert np.ptp(ruler.get_xdata()) == pytest.approx(1.914843)
    left, middle, right = plots.comparison(fit, test, ax=blank_axes()).figure.axes
    assert_allclose(marks(left, "mean_ranks")[0].get_offsets()[:, 0], np.array([7, 13, 17, 23]) / 6)
    assert list(marks(middle, "members")[0].get_ydata()) == [0, 1, 2, 1, 2, 3]
    assert_allclose(
        spans(marks(right, "quartiles")[0]), fit.summary().loc[row_names(left), ["q25", "q75"]]
    )


def test_no_groups_take_no_panel(fit_of, labels):
    fit = fit_of("two_algorithms")
    test = br.baselines.posthoc(fit.results, alpha=0.2)
    ax = plots.comparison(fit, test, ax=blank_axes())
    assert len(ax.figure.axes) == 2
    assert "Groups" not in labels(ax)
    assert "Every pair that was tested differs" in labels(ax)


def test_ranks_that_are_left_to_chance_are_pale(marks):
    names = list("abcdef")
    results = br.Results.from_orderings([names[n:] + names[:n] for n in range(6)])
    fit = br.fit(results, draws=200, rng=1, progress=False)
    grid = marks(plots.ranks(fit, ax=blank_axes()), "grid")[0]
    assert grid.norm(grid.get_array()).max() < 0.5


def test_the_check_marks_each_misfit(marks):
    orderings = [["wild", "a", "b", "c"]] * 60 + [["a", "b", "c", "wild"]] * 90
    checked = br.fit(br.Results.from_orderings(orderings), draws=200, rng=1, progress=False).check()
    ax, wins = plots.check(checked, ax=blank_axes()), checked.wins
    assert wins.loc["wild", "misfit"]
    assert_allclose(marks(ax, "misfit")[0].get_xdata(), wins["observed"][wins["misfit"]])
    assert_allclose(spans(marks(ax, "band")[0]), wins[["ci_low", "ci_high"]])


def test_each_panel_is_its_stratum(tsp, marks):
    first = plots.strata(tsp.strata, ax=blank_axes())
    for ax, size in zip(first.figure.axes, (50, 100, 200, 400), strict=True):
        summary = tsp.strata.at(size=size).summary().loc[row_names(first)]
        assert ax.get_title() == f"size={size}"
        assert_allclose(spans(marks(ax, "interval")[0]), summary[["ci_low", "ci_high"]])


def test_curves_are_their_data_in_the_same_colours_everywhere(tsp, marks):
    colours = plots.colours(tsp.results.algorithms)
    for draw, source, data in [
        (plots.quality, tsp.quality, tsp.quality["quality"]),
        (plots.success, tsp.success, tsp.success["success_rate"]),
        (plots.prob_best_curves, tsp.best, tsp.best.data["prob_best"]),
        (plots.covariate, tsp.covariate, tsp.covariate.curve()["prob_best"]),
    ]:
        ax = draw(source, algorithms=["Or-opt", "ILS"], ax=blank_axes())
        assert ax.get_xscale() == "log"
        assert {line.get_label() for line in marks(ax, "curve")} == {"Or-opt", "ILS"}
        for line in marks(ax, "curve"):
            assert_allclose(
                line.get_xydata(), np.c_[data[data.dims[0]], data.sel(algorithm=line.get_label())]
            )
            assert line.get_color() == colours[line.get_label()]
            assert (
                ax.get_ylim()[0] < min(line.get_ydata()) < max(line.get_ydata()) < ax.get_ylim()[1]
            )
    ax = plots.weights(tsp.strata, colours={"ILS": "red"}, ax=blank_axes())
    drawn = dict(
        zip(row_names(ax), map(to_hex, marks(ax, "interval")[0].get_colors()), strict=True)
    )
    assert drawn == {**colours, "ILS": "#ff0000"}


def test_a_curve_that_reaches_zero_stays_in_view(tsp):
    curves = tsp.quality.copy(deep=True)
    curves["quality"][-2:] = [[1e-8], [0]]
    low, high = plots.quality(curves, ax=blank_axes()).get_ylim()
    assert -1e-8 < low < 0 < 1e-8 < curves["quality"].max() < high


def test_each_end_of_the_pvalue_scale_favours_the_one_that_it_names(tsp, marks):
    curves = tsp.pvalues.copy(deep=True)
    curves["pvalue"].loc[:, "ILS", "Or-opt"] = [0.01, 0.99, 1, 1e-9, np.nan]
    curves["pvalue"].loc[:, "Or-opt", "ILS"] = [0.995, 0.03, 1, 1, np.nan]
    ax = plots.pvalues(curves, "ILS", "Or-opt", ax=blank_axes())
    assert_allclose(marks(ax, "curve")[0].get_ydata(), [0.01, 0.97, 0.5, 0.001, np.nan])
    upper, lower = sorted(marks(ax, "favours"), key=lambda text: -text.get_position()[1])
    assert (upper.get_text(), lower.get_text()) == ("ILS is better", "Or-opt is better")
    heights = ax.transData.transform([(1, place) for place in (0.01, 0.05, 0.46, 0.5)])[:, 1]
    assert heights[0] - heights[1] > 5 * (heights[2] - heights[3]) > 0


def test_power_laws_have_their_exponents(tsp, marks, labels):
    ax = plots.complexity(tsp.laws, ax=blank_axes())
    words = labels(ax)
    assert len(marks(ax, "law")) == len(tsp.laws.table)
    for line in marks(ax, "law"):
        law, (run, rise) = (
            tsp.laws.table.loc[line.get_label()],
            np.diff(np.log(line.get_xydata()).T),
        )
        assert rise[0] / run[0] == pytest.approx(law["exponent"])
        assert f"{line.get_label()}: {law['complexity']}" in words


def test_times_to_target_end_at_the_success_rate(tsp, marks):
    lines = marks(plots.time_to_target(tsp.times, ax=blank_axes()), "curve")
    ends = {line.get_label(): np.nanmax(line.get_ydata()) for line in lines}
    assert ends == pytest.approx(tsp.times.table["success_rate"].to_dict())


def test_the_simplex_leans_to_the_winner(case, marks):
    outcome = br.magnitude.sign_test(case("two_algorithms"), "ash", "birch", rope=0.01, rng=1)
    ax = plots.simplex(outcome, ax=blank_axes())
    cells, (better, equivalent, _) = marks(ax, "draws")[0], outcome.mean_shares
    centre = np.average(cells.get_offsets(), axis=0, weights=cells.get_array())
    assert_allclose(centre, [better + equivalent / 2, equivalent * np.sqrt(3) / 2], atol=0.01)
    right = max(marks(ax, "outcome"), key=lambda text: text.get_position()[0])
    assert right.get_text().startswith("ash is better")


def test_the_areas_of_the_mean_gain_are_its_probabilities(marks, labels):
    scores = np.random.default_rng(1).normal([[0.81], [0.8]], 0.02, (2, 30))
    outcome = br.magnitude.correlated_t_test(*scores, rope=0.01, higher_is_better=True, folds=10)
    ax = plots.mean_gain(outcome, ax=blank_axes())
    outlines = [region.get_paths()[0].vertices.T for region in marks(ax, "density")]
    chances = outcome.prob_better, outcome.prob_equivalent, outcome.prob_worse
    assert_allclose([abs(np.trapezoid(y, x)) for x, y in outlines], chances, atol=0.002)
    assert "higher is better" in labels(ax)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda tsp: plots.weights(tsp.results), "result of `bayesrank.fit`"),
        (lambda tsp: plots.weights(tsp.strata, columns=3), "Give 1 or 2"),
        (lambda tsp: plots.weights(tsp.strata, algorithms="ILX"), "Did you mean 'ILS'"),
        (lambda tsp: plots.weights(tsp.strata, colours=["red"]), "Map names to colours"),
        (lambda tsp: plots.quality(tsp.pvalues), "quality_curves"),
        (lambda tsp: plots.pvalues(tsp.pvalues, whole_curve=True), "whole_curve=True"),
        (lambda tsp: plots.pvalues(tsp.pvalues, "ILS", "ILS"), "its own opponents"),
        (lambda tsp: plots.covariate(tsp.strata), "no covariates"),
        (lambda tsp: plots.weights(tsp.strata, highlight="ILX"), "Did you mean 'ILS'"),
        (lambda tsp: plots.quality(tsp.quality, bands="ILX"), "Did you mean 'ILS'"),
        (lambda tsp: plots.weights(tsp.strata, note="no"), "`note=`"),
        (lambda tsp: plots.scores(tsp.results, zero_below=-1), "at least 0"),
        (lambda tsp: plots.strata_map(tsp.covariate), "by="),
        (lambda tsp: plots.note(blank_axes()), "no note"),
    ],
)
def test_what_cannot_be_drawn_is_refused(draw, message, tsp):
    with pytest.raises(br.InputError, match=message):
        draw(tsp)
