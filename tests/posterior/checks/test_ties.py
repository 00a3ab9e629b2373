from itertools import permutations

import numpy as np
import pytest

import bayesrank as br
from bayesrank.models.families.tied_winners import tied_winners
from bayesrank.posterior.checks import kinds


def duel(wins, losses, ties):
    orderings = [["x", "y"], ["y", "x"], [{"x", "y"}]]
    return br.Results.from_orderings(orderings, counts=[wins, losses, ties])


def hidden(fit):
    return [str(warning) for warning in fit.warnings if warning.kind == kinds.HIDDEN_BY_TIES]


def test_shared_ties_that_hide_a_difference_are_named_by_the_fit_and_its_plan(dirichlet_fit):
    fit = dirichlet_fit([511, 491], duel(30, 10, 960))
    (message,) = hidden(fit)
    assert "'x' has 30 wins, 10 losses and 960 ties against 'y'" in message
    assert '`ties="unknown"`' in message
    with pytest.warns(br.ModelWarning, match="Plan from that fit"):
        plan = fit.plan()
    assert f"{plan.n_more:,}" not in repr(plan)


@pytest.mark.parametrize("record", [(22, 18, 960), (30, 10, 20), (4, 1, 900), (10, 30, 1)])
def test_ties_hide_nothing_where_the_fit_and_the_sign_test_agree(dirichlet_fit, record):
    assert not hidden(dirichlet_fit(np.add(record[:2], record[2] / 2 + 1), duel(*record)))


def test_failing_together_is_no_shared_tie(studies, dirichlet_fit):
    scores = np.array([[2, 1, 1], [3, 2, 1], [3, 1, 2], [3, -np.inf, -np.inf]])[..., None]
    results = studies.as_results(scores, counts=np.array([1, 30, 10, 960]))
    assert not hidden(dirichlet_fit([1000, 1, 1], results))


@pytest.mark.parametrize("n_tied", range(1, 6))
def test_the_winner_of_a_tie_matches_enumeration(n_tied):
    first, later = np.random.default_rng(n_tied).dirichlet(np.ones(5), 2)
    exact = np.zeros(5)
    for winner, *others in permutations(range(n_tied)):
        left = later[[*others, *range(n_tied, 5)]][::-1].cumsum()[::-1]
        exact[winner] += first[winner] * np.prod(later[others] / left[: len(others)])
    found = tied_winners(first[None], np.log(later)[None], np.arange(5)[None] < n_tied)
    assert found[0] == pytest.approx(exact / exact.sum(), abs=1e-4)


@pytest.fixture(scope="module")
def unknown(studies):
    return studies.quiet_fit(duel(26, 18, 956), 1, ties="unknown")


def test_unknown_ties_are_no_misfit_however_far_prob_best_is_from_the_win_share(studies):
    fit = studies.quiet_fit(duel(30, 10, 960), 1, ties="unknown")
    check = fit.check()
    assert not fit.warnings
    assert check.passed
    assert check.wins.loc["x", "expected"] == pytest.approx(0.48 + 0.04 * 31 / 42, abs=1e-3)
    assert check.wins.loc["x", "ci_low"] < 0.51 < check.wins.loc["x", "ci_high"] < 0.52
    assert "if a finer measure broke the ties" in " ".join(repr(fit).split())


def test_a_plan_counts_the_instances_that_will_tie(studies, unknown):
    decided = br.Results.from_orderings([["x", "y"], ["y", "x"]], counts=[26, 18])
    untied = studies.quiet_fit(decided, 1).plan(assurance=0.6).n_more
    assert unknown.plan(assurance=0.6).n_more == pytest.approx(untied * 1000 / 44, rel=0.3)


def test_a_tie_in_unknown_order_has_no_influence(unknown):
    changes = unknown.influence().changes["x"].sort_values().to_numpy()
    assert changes == pytest.approx(np.array([26 / 45, 27 / 46, 27 / 45]) - 27 / 46, abs=1e-3)


def test_unknown_ties_do_not_hide_an_erratic_winner(script, studies, two_kinds):
    scores = script("false_alarms").hidden_orders(two_kinds.scores.values, np.random.default_rng(1))
    fit = studies.quiet_fit(studies.as_results(scores), 1, ties="unknown")
    assert fit.check().wins.loc["a4", "misfit"]
