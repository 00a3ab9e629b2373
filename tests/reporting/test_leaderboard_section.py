"""The leaderboard leads the report of many algorithms."""

import re

import numpy as np
import pandas as pd
import pytest

import bayesrank as br

pytestmark = pytest.mark.usefixtures("undrawn")
NAMES = [f"depth={number}, rate=0.1" for number in range(20)]


@pytest.fixture(scope="module")
def fit_of(fitted):
    def fit(n_ahead, names=NAMES):
        means = 9.0 * (np.arange(len(names)) < n_ahead)
        scores = np.random.default_rng(1).normal(means, 1, (40, len(names)))
        frame = pd.DataFrame(scores, columns=names)
        return fitted(frame, higher_is_better=True, prior="learned")

    return fit


def test_it_gives_the_headline_the_first_paragraph_and_the_first_section(fit_of, composed, text_of):
    fit = fit_of(3)
    document, board = composed(fit), fit.leaderboard()
    assert document.headline == (
        f"“{board.index[0]}” ranks highest, but 2 of the other 19 algorithms could be first"
    )
    assert document.sections[0].name == document.figures[0].name == "leaderboard"
    opening, (first, second, third) = text_of(document.answer[:1]), board.index[:3]
    assert opening.startswith(f"“{first}” has the highest win rate")
    assert f"{board['win_rate'].iloc[0]:.3f}" in opening
    assert f"open to “{second}” and “{third}”." in opening
    assert document.tables[0].render(format="csv") == br.tables.leaderboard(fit, format="csv")
    assert "mogstad2024inference" in document.bibtex


def test_a_sure_leader_is_named_and_a_control_is_given_its_rank(fit_of, composed, text_of):
    fit = fit_of(1)
    assert composed(fit).headline == f"“{NAMES[0]}” leads the leaderboard"
    document = composed(fit, control=NAMES[5])
    rank, low, high = fit.leaderboard().loc[NAMES[5]].iloc[:3].astype(int)
    assert document.headline.endswith(f"” has rank {rank} of 20 (95% interval {low} to {high})")
    assert f"“{NAMES[5]}” is in tier 2." in text_of(document.sections[0].blocks)


def test_few_algorithms_have_none(fit_of, composed):
    assert "leaderboard" not in [each.name for each in composed(fit_of(1, NAMES[:4])).sections]


@pytest.mark.parametrize("control", [None, "n=1, m=20"])
def test_composite_names_are_quoted_once_in_every_sentence(fit_of, composed, text_of, control):
    fit = fit_of(2, ["n=1, m=2", "n=1, m=20", "n=1, m=2, k=3", "plain"])
    document = composed(fit, control=control, rope=0.1)
    text = document.headline + text_of(document.blocks())
    quoted = re.findall("[“'](n=1.*?)[”']", text)
    assert len(quoted) == text.count("n=1") > 10 and set(quoted) <= set(fit.algorithms)
    assert "““" not in text
