"""Nothing is clipped or overlaps, and names and the direction are there in full."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import bayesrank as br
from bayesrank import plots
from bayesrank.plots.text_metrics import text_width, wrap
from bayesrank.plots.ticks import number_axis

pytestmark = pytest.mark.filterwarnings("error", "ignore::bayesrank.BayesrankWarning")


def nemenyi(fit, **options):
    return plots.critical_difference(br.baselines.posthoc(fit.results, test="nemenyi"), **options)


def scores(fit, **options):
    return plots.scores(fit.results, **options)


FIGURES = {
    "weights": plots.weights,
    "boxes": partial(plots.weight_boxes, log=True),
    "densities": plots.weight_densities,
    "ranks": plots.ranks,
    "pairs": plots.pairs,
    "check": plots.check,
    "leaderboard": plots.leaderboard,
    "histograms": partial(plots.check, of="ranks"),
    "comparison": plots.comparison,
    "nemenyi": nemenyi,
    "scores": scores,
}
CASES = [
    *((figure, "long_names", None) for figure in FIGURES),
    *((figure, "markup_names", 1) for figure in FIGURES),
    *((figure, "two_algorithms", None) for figure in ("weights", "pairs", "nemenyi", "comparison")),
    *((figure, "all_identical", None) for figure in ("scores", "nemenyi")),
    *((figure, "long_names", 1) for figure in ("weights", "nemenyi")),
    *((figure, "eighty", None) for figure in ("weights", "pairs", "nemenyi")),
]


def squeezed(text):
    return text.replace(" ", "")


@pytest.mark.parametrize(("figure", "study", "columns"), CASES)
def test_every_name_is_whole_and_clear(figure, study, columns, fit_of, labels):
    fit = fit_of(study)
    ax = FIGURES[figure](fit, columns=columns, ax=plots.blank_axes())
    words = labels(ax)
    assert all(squeezed(name) in squeezed(words) for name in fit.algorithms)
    assert fit.results.direction in words.lower()
    assert round(ax.figure.get_figwidth(), 2) in ({3.35} if columns else {3.35, 7.0})
    assert ax.figure.get_figheight() < 11


@pytest.mark.parametrize(
    ("draw", "source"),
    [
        (plots.strata, "strata"),
        (plots.covariate, "covariate"),
        (partial(plots.scores, by="size"), "results"),
        (partial(plots.check, of="pairs"), "strata"),
        (plots.quality, "quality"),
        (plots.pvalues, "pvalues"),
        (plots.prob_best_curves, "best"),
        (plots.success, "success"),
        (plots.time_to_target, "times"),
        (plots.complexity, "laws"),
    ],
)
def test_figures_of_the_bundled_study_are_clear(draw, source, tsp, labels):
    assert "lower is better" in labels(draw(getattr(tsp, source), ax=plots.blank_axes())).lower()


@pytest.mark.parametrize("study", ["markup_names", "long_names"])
def test_keys_and_corners_keep_awkward_names(study, case, tsp, labels):
    results = case(study)
    names = list(results.algorithms)
    part = {"algorithm": slice(len(names))}
    curves = tsp.quality.isel(part).assign_coords(algorithm=names)
    words = labels(plots.quality(curves, columns=1, ax=plots.blank_axes()))
    assert all(name in words for name in names)
    tests = tsp.pvalues.isel(part, drop=True).isel(opponent=part["algorithm"])
    tests = tests.assign_coords(algorithm=names, opponent=names)
    outcome = br.magnitude.sign_test(results, *names[:2], rope=1, rng=1)
    for draw in (partial(plots.pvalues, tests, *names[:2]), partial(plots.simplex, outcome)):
        words = labels(draw(columns=1, ax=plots.blank_axes()))
        assert all(f"{name} is better" in words for name in names[:2])


def test_eighty_curves_feature_the_leaders(tsp, labels, marks):
    curves = tsp.quality.isel(algorithm=np.arange(80) % 6)
    curves = curves.assign_coords(algorithm=[f"A{number}" for number in range(80)])
    ax = plots.quality(curves, ax=plots.blank_axes())
    assert "72 others" in labels(ax)
    assert len(marks(ax, "curve")) == 80


def test_too_many_groups_become_a_grid_of_verdicts(labels, marks):
    names = [f"A{number}" for number in range(14)]
    scores = pd.DataFrame(np.random.default_rng(1).normal(size=(40, 14)), columns=names)
    for row in range(40):  # seven pairs never meet, which makes 2^7 groups
        scores.iloc[row, 2 * np.arange(7) + np.random.default_rng(row).integers(2, size=7)] = np.nan
    test = br.baselines.posthoc(scores, higher_is_better=True)
    ax = plots.critical_difference(test, ax=plots.blank_axes())
    assert len(test.groups) == 128
    assert "too many groups" in labels(ax)
    assert np.ma.getmaskarray(marks(ax, "grid")[0].get_array()).sum() == 14 + 2 * 7


def test_your_own_axes_are_used_and_your_figure_keeps_its_size(tsp, labels):
    figure = Figure(figsize=(9, 6), layout="constrained")
    axes = figure.subplots(2, 2).ravel()
    assert plots.weights(tsp.strata, ax=axes[0]) is axes[0]
    assert plots.quality(tsp.quality, ax=axes[1]) is axes[1]
    assert plots.critical_difference(tsp.results, ax=axes[2]) is axes[2]
    assert plots.pairs(tsp.strata, ax=axes[3]) is axes[3]
    assert labels(axes[0]).lower().count("lower is better") >= 4
    assert tuple(figure.get_size_inches()) == (9, 6)


@pytest.mark.parametrize(("limits", "whole"), [((0.5, 1.5), [1]), ((0.5, 3.5), [1, 2, 3])])
def test_a_scale_of_ranks_has_whole_ticks(limits, whole):
    ax = plots.blank_axes()
    ax.set_xlim(limits)
    number_axis(ax.xaxis, whole=True)
    assert list(ax.get_xticks()) == whole


@given(st.text("aW _/(-)=", max_size=60), st.floats(20, 200))
def test_wrapping_loses_no_character_and_fits(text, room):
    wrapped = wrap(text, room, 8)
    assert squeezed(wrapped.replace("\n", "")) == squeezed(text)
    assert text_width(wrapped, 8) <= room
