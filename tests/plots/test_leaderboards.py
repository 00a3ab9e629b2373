"""The figures of a leaderboard draw its numbers, and stay readable at 120 algorithms."""

import numpy as np
import pandas as pd
import pytest

import bayesrank as br
from bayesrank import plots

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")


def test_120_algorithms_fit_a_page_with_every_name_and_interval(labels, marks):
    names = [f"vendor--model-{number}-70b-instruct" for number in range(120)]
    scores = np.random.default_rng(1).normal(np.linspace(3, 0, 120), 1, (40, 120))
    frame, quick = pd.DataFrame(scores, columns=names), {"chains": 1, "draws": 20, "rng": 1}
    fit = br.fit(frame, higher_is_better=True, progress=False, **quick)
    ax, board = plots.leaderboard(fit, ax=plots.blank_axes()), fit.leaderboard()
    words = labels(ax)
    assert all(f"{name}  #{rank} " in words for name, rank in board["rank"].items())
    assert ax.figure.get_figheight() < 9 and ax.get_yticklabels()[0].get_fontsize() >= 6
    lines = [line for panel in ax.figure.axes for line in marks(panel, "interval")]
    drawn = np.concatenate([line.get_segments() for line in lines])[..., 0]
    assert drawn.tolist() == board[["rank_low", "rank_high"]].to_numpy().tolist()


@pytest.mark.parametrize("kind", ["score", "ratio"])
def test_profiles_draw_each_curve(kind, case, labels):
    curves = br.magnitude.profiles(case("markup_names"), kind=kind)
    ax = plots.profiles(curves, ax=plots.blank_axes())
    assert "lower is better" in labels(ax)
    drawn = [np.asarray(line.get_ydata()).tolist() for line in ax.get_lines()]
    assert all(share in drawn for share in curves["share"].values.T.tolist())
