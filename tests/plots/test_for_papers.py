"""Figures follow the user's settings, compose into panels, and stress one algorithm."""

import re
from inspect import signature
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.testing import assert_allclose

import bayesrank as br
from bayesrank import plots
from bayesrank.plots import blank_axes

pytestmark = pytest.mark.filterwarnings("error", "ignore::bayesrank.BayesrankWarning")
FIGURES = [name for name in plots.__all__ if "ax" in signature(getattr(plots, name)).parameters]
NAMES = ["jSO", "EBOwithCMAR", "LSHADE_SPACMA", "RB-IPOP-CMA-ES", "MM_OED", "IDEbestNsize", "DES"]


def bold(ax):
    texts = [text for text in ax.figure.findobj(Text) if text.get_fontweight() == "bold"]
    return {text.get_text() for text in texts if text.get_text()}


def test_the_gallery_draws_every_figure():
    gallery = (Path(__file__).parents[2] / "docs" / "gallery.rst").read_text(encoding="utf-8")
    assert set(FIGURES) - set(re.findall(r"plots\.(\w+)\(", gallery)) == set()


def test_notes_explain_fractions_and_name_only_what_is_drawn(tsp):
    assert "A fraction is a part of one instance" in plots.note(
        plots.pairs(tsp.strata, ax=blank_axes())
    )
    assert "running time" not in plots.note(plots.time_to_target(tsp.times, ax=blank_axes()))


def test_a_misspelt_option_is_refused(tsp):
    with pytest.raises(TypeError, match="colors"):
        plots.weights(tsp.strata, colors={})


@pytest.mark.parametrize("own_axes", [False, True])
def test_sizes_fonts_and_the_grid_are_the_users(tsp, labels, own_axes):
    settings = {"font.size": 11, "axes.labelsize": 13, "xtick.labelsize": 9, "legend.fontsize": 8}
    settings |= {"font.family": "serif", "axes.grid": True, "grid.color": "red"}
    with matplotlib.rc_context(settings):
        ax = Figure(figsize=(6, 5)).subplots() if own_axes else blank_axes()
        labels(plots.quality(tsp.quality, ax=ax))
        texts = ax.xaxis.label, ax.get_xticklabels()[0], ax.get_yticklabels()[0]
    texts += (ax.get_legend().get_texts()[0],)
    assert [text.get_fontsize() for text in texts] == [13, 9, 11, 8]
    assert {text.get_fontfamily()[0] for text in texts} == {"serif"}
    assert {(line.get_visible(), line.get_color()) for line in ax.get_xgridlines()} == {
        (True, "red")
    }


def test_without_settings_type_suits_a_paper_and_there_is_no_grid(tsp):
    ax = plots.quality(tsp.quality, ax=blank_axes())
    assert (ax.xaxis.label.get_fontsize(), ax.get_xticklabels()[0].get_fontsize()) == (8, 7)
    assert not any(line.get_visible() for line in ax.get_xgridlines())


def test_titles_are_clear_of_the_legend_and_a_note_stands_once(tsp, labels):
    figure = Figure(figsize=(10, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    plots.weights(tsp.strata, ax=left).set_title("(a)")
    plots.weight_boxes(tsp.strata, ax=right).set_title("(b)", loc="left")
    assert labels(left).count("lower is better") == 1
    figure.supxlabel("")
    assert "lower is better" not in labels(left)


def test_legends_stay_under_their_own_panels_in_nested_grids_and_subfigures(tsp):
    figure = Figure(figsize=(12, 3.5), layout="constrained")
    left, right = figure.subfigures(1, 2, width_ratios=[1, 2])
    axes = [left.subplots(), *right.add_gridspec()[0].subgridspec(1, 2).subplots()]
    for ax in axes:
        plots.quality(tsp.quality, ax=ax, note=False)
    figure.draw_without_rendering()
    for third, ax in enumerate(axes):
        start, stop = 3 * ax.get_legend().get_window_extent().intervalx / figure.bbox.width
        assert third <= start < stop <= third + 1


def test_the_note_can_go_into_a_caption_and_leaves_the_users_label_alone(tsp, labels):
    ax = plots.weights(tsp.strata, note=False, legend=False, ax=blank_axes())
    assert plots.note(ax).startswith("Based on 6 algorithms on 48 instances. For the scores, lower")
    assert "lower is better" not in labels(ax) and ax.get_legend() is None
    figure = Figure(figsize=(6, 5), layout="constrained")
    figure.supxlabel("Mine")
    assert "lower is better" in labels(plots.weights(tsp.strata, ax=figure.subplots()))
    assert figure.get_supxlabel() == "Mine"


@pytest.mark.parametrize(
    ("name", "source"),
    [
        *((name, "strata") for name in ("weights", "ranks", "pairs", "comparison", "check")),
        *((name, "results") for name in ("scores", "critical_difference")),
        ("quality", "quality"),
        ("time_to_target", "times"),
    ],
)
def test_the_highlighted_algorithm_alone_is_bold(name, source, tsp, labels):
    ax = getattr(plots, name)(getattr(tsp, source), highlight="ILS", ax=blank_axes())
    labels(ax)
    assert {re.sub(r"[\d. ]", "", text) for text in bold(ax)} - {""} == {"ILS"}


def test_bands_are_those_of_the_leaders_or_of_the_highlighted(tsp, marks):
    colours = plots.colours(tsp.results.algorithms)
    order = tsp.quality["quality"][-1].to_series().sort_values().index

    def banded(**options):
        bands = marks(plots.quality(tsp.quality, ax=blank_axes(), **options), "band")
        return [matplotlib.colors.to_hex(band.get_facecolor()[0][:3]) for band in bands]

    assert banded() == [colours[name] for name in order[:3]]
    assert banded(highlight=order[-1]) == banded(bands=order[-1]) == [colours[order[-1]]]
    assert (len(banded(bands=True)), banded(bands=False)) == (6, [])


def test_each_panel_of_convergence_is_its_instances_median(tsp, marks, labels):
    results, efforts = tsp.results.select(instances=tsp.results.instances[:4]), [100, 10_000]
    first = plots.convergence(results, efforts=efforts, ax=blank_axes())
    labels(first)
    for ax, instance in zip(first.figure.axes, results.instances, strict=True):
        assert ax.get_title() == instance
        for line in marks(ax, "curve"):
            own = {"instance": instance, "algorithm": line.get_label()}
            assert_allclose(
                line.get_ydata(), [results.at(e).scores.sel(own).median() for e in efforts]
            )


def test_a_logarithmic_scale_takes_zeros_and_spreads_the_rest(marks, labels):
    errors = {"A": [0, 0, 0, 1e-12, 1e-3], "B": [1e-6] * 5, "C": [1e-3] * 5, "D": [1.0] * 5}
    results = br.read(pd.DataFrame(errors), higher_is_better=False, score_columns=list(errors))
    ax = plots.scores(results, log=True, zero_below=1e-8, ax=blank_axes())
    assert "except next to 0" in labels(ax) and ax.get_xticks()[0] == 0
    medians = np.array(marks(ax, "median")[0].get_segments())[:, 0]
    assert_allclose(medians[:, 0], [0, 1e-6, 1e-3, 1])
    gaps = np.diff(ax.transLimits.transform(ax.transScale.transform(medians))[:, 0])
    assert gaps[0] > 0.05 and gaps[1] == pytest.approx(gaps[2]) and gaps[1] > 0.3


def test_in_one_column_the_rank_axis_keeps_its_room_and_names_stay_whole(labels):
    scores = np.random.default_rng(1).normal(np.linspace(0, 2, 7), size=(30, 7))
    test = br.baselines.posthoc(pd.DataFrame(scores, columns=NAMES), higher_is_better=False)
    ax = plots.critical_difference(test, columns=1, ax=blank_axes())
    assert set(NAMES) <= set(labels(ax).split(" | "))
    ends = ax.transData.transform([(1, 0), (7, 0)])[:, 0]
    assert np.ptp(ends) > 0.6 * ax.figure.bbox.width


@pytest.mark.parametrize(
    ("test", "n", "hopeless"),
    [("wilcoxon", 6, True), ("wilcoxon", 7, False), ("nemenyi", 2, True), ("nemenyi", 3, False)],
)
def test_the_diagram_says_when_no_pair_could_have_differed(test, n, hopeless):
    scores = np.arange(1.0, n + 1)[:, None] * [1.5, 2.5, 3.5]  # as one-sided as can be
    outcome = br.baselines.posthoc(
        pd.DataFrame(scores, columns=[*"abc"]), test=test, higher_is_better=True
    )
    assert (outcome.pairs["verdict"] == "undecided").all() == hopeless
    note = plots.note(plots.critical_difference(outcome, ax=blank_axes()))
    assert ("could have been significant" in note) == hopeless


@pytest.fixture(scope="module")
def grid():
    """A wins on few jobs and B on many, but for ten machines, where C does."""
    cells = [(jobs, machines) for jobs in (20, 50, 100) for machines in (5, 10)] * 12
    frame = pd.DataFrame(cells, columns=["jobs", "machines"])
    frame = frame.assign(A=frame["jobs"], B=30, C=np.where(frame["machines"] == 10, 1, 200))
    return frame.assign(radius=frame["jobs"] / 1000 + frame["machines"])


def fit_grid(frame, **options):
    results = br.read(frame, higher_is_better=False, descriptors=["jobs", "machines", "radius"])
    return br.fit(results, chains=2, draws=200, rng=1, progress=False, **options)


@pytest.mark.parametrize("across", ["jobs", "radius"])
def test_the_map_puts_each_leader_in_its_place(grid, across, marks, labels):
    fit = fit_grid(grid, by=[across, "machines"])
    ax = plots.strata_map(fit, highlight="B", ax=blank_axes())
    words = labels(ax)
    cells = {(round(t.get_position()[1]), t.get_position()[0]): t for t in marks(ax, "leader")}
    assert "".join(cells[place].get_text() for place in sorted(cells)) == "ABBCCC"
    assert [label.get_text() for label in ax.get_yticklabels()] == ["5", "10"]
    assert all(f"{value:g}" in words for value in grid[across])
    best = fit.per_stratum()["prob_best"].groupby("stratum").max()
    assert sorted(t.get_text() for t in marks(ax, "cell")) == sorted(f"{p:.2f}" for p in best)


def test_a_curve_along_one_covariate_meets_only_its_own_instances(grid, marks, labels):
    fit = fit_grid(grid, covariates=["log(jobs)", "machines"])
    first = plots.covariate(fit, "jobs", ax=blank_axes())
    labels(first)
    for ax, machines, wins_of_c in zip(first.figure.axes, (5, 10), (0, 1), strict=True):
        assert ax.get_title() == f"machines={machines}"
        (shares,) = (line for line in marks(ax, "win_share") if line.get_label() == "C")
        (curve,) = (line for line in marks(ax, "curve") if line.get_label() == "C")
        assert_allclose(shares.get_ydata(), [wins_of_c] * 3)
        assert curve.get_ydata()[0] == pytest.approx(
            fit.at(jobs=20, machines=machines).prob_best()["C"]
        )
    between = plots.covariate(fit.at(jobs=20, machines=7), "jobs", ax=blank_axes())
    assert marks(between, "win_share") == []


def test_notes_by_descriptor_say_which_instances_and_which_model(grid):
    def note(figure, fit):
        return plots.note(figure(fit, ax=blank_axes()))

    fit = fit_grid(grid, by="machines", covariates="log(jobs)", model="two-stage")
    for figure, part, scope in [
        (plots.covariate, fit, ", over 2 strata of machines counted equally"),
        (plots.covariate, fit.at(machines=10), " with machines=10"),
        (plots.covariate, fit.at(machines=10, jobs=50), " with machines=10"),
        (plots.strata, fit, " of the stratum, averaged over the observed log(jobs)"),
        (plots.strata, fit.at(jobs=50), " of the stratum with jobs=50"),
        (plots.strata_map, fit.at(jobs=50), " of the stratum with jobs=50"),
    ]:
        assert f"on a new instance{scope}. The model is two-stage." in note(figure, part)
