"""The leaderboard against counts by hand, SciPy, refits, and known true ranks."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import bayesrank as br
from bayesrank.posterior.standings import rank_ends, tiers

pytestmark = pytest.mark.filterwarnings("ignore::bayesrank.BayesrankWarning")
RANKS, RATES = ["rank", "rank_low", "rank_high"], ["win_rate", "win_low", "win_high"]


@pytest.fixture
def fit_of(fit_from_draws):
    """The leaderboard reads no draws."""

    def fit(source, higher=True, read=None, **settings):
        if not isinstance(source, br.Results):
            source = br.read(source, higher_is_better=higher, **read or {})
        return fit_from_draws(np.zeros((1, 4, len(source.algorithms))), source, **settings)

    return fit


def table(n, means, seed=1):
    scores = np.random.default_rng(seed).normal(means, 1, (n, len(means)))
    return pd.DataFrame(scores, columns=[f"m{number}" for number in range(len(means))])


def battles(strength, chances, n, rng):
    a, b = np.divmod(rng.choice(chances.size, n, p=chances.ravel() / chances.sum()), len(strength))
    won = rng.random(n) < expit(strength[a] - strength[b])
    return np.where(won, a, b), np.where(won, b, a)


def read_battles(winner, loser):
    return br.read(pd.DataFrame({"winner": winner, "loser": loser}).map("m{}".format))


@pytest.mark.parametrize("higher", [True, False])
def test_win_rates_ranks_and_means_are_those_counted_by_hand(fit_of, higher):
    scores = table(25, [0, 0.5, 1, 1.5]).round()
    board, signed = fit_of(scores, higher).leaderboard(), scores * (1 if higher else -1)
    rates = pd.Series(0.0, scores.columns)
    for own, other in permutations(scores, 2):
        rates[own] += (np.sign(signed[own] - signed[other]).mean() + 1) / 2 / 3
    assert board["win_rate"].to_dict() == pytest.approx(rates.to_dict())
    assert board["rank"].to_dict() == rates.rank(method="min", ascending=False).to_dict()
    assert board["mean"].to_dict() == pytest.approx(scores.mean().to_dict())
    assert board["rank"].is_monotonic_increasing and (board["n"] == 25).all()
    assert ("higher" if higher else "lower") + " is better" in board.attrs["caption"]


def test_the_means_intervals_are_jeffreys_on_items_and_near_students_elsewhere(fit_of):
    solved = fit_of({"A": [1] * 30 + [0] * 10, "B": [0, 1] * 20}).leaderboard(level=0.9)
    ends = solved.loc["A", ["mean_low", "mean_high"]].tolist()
    assert ends == pytest.approx(stats.beta(30.5, 10.5).interval(0.9))
    scores = table(400, [0, 1])
    ends = fit_of(scores).leaderboard().loc["m1", ["mean_low", "mean_high"]].tolist()
    assert ends == pytest.approx(stats.ttest_1samp(scores.m1, 0).confidence_interval(), abs=0.008)


def test_ranking_by_the_mean_can_reverse_the_order(fit_of):
    fit = fit_of({"steady": [2.0] * 60, "bold": [1.0, 1.0, 10.0] * 20})
    assert fit.leaderboard()[RANKS].loc["steady"].tolist() == [1, 1, 1]
    assert fit.leaderboard(rank_by="mean")[RANKS].loc["steady"].tolist() == [2, 2, 2]
    lower = fit_of({"steady": [2.0] * 60, "bold": [1.0, 1.0, 10.0] * 20}, higher=False)
    assert lower.leaderboard(rank_by="mean")[RANKS].loc["steady"].tolist() == [1, 1, 1]


@pytest.mark.parametrize("simultaneous", [False, True])
def test_with_equal_normal_errors_the_band_is_dunnetts_or_tukeys(simultaneous):
    k, errors = 5, np.random.default_rng(1).normal(size=(40_000, 5))
    # Dunnett's two-sided 5% point for four comparisons and infinite degrees of freedom is 2.44.
    least = stats.studentized_range.ppf(0.95, k, np.inf) if simultaneous else 2.44 * 2**0.5
    for factor, worst in ((1.02, 1), (0.98, k)):
        values = np.array([factor * least, 0, 0, 0, 0])
        assert rank_ends(values, values + errors, 0.95, simultaneous)[1][0] == worst


def test_intervals_hold_the_true_ranks_of_close_algorithms(fit_of):
    means, truth, n_studies = np.linspace(0.2, 0, 6), np.arange(1, 7), 40
    held = {True: [], False: []}
    for seed in range(n_studies):
        fit = fit_of(table(60, means, seed))
        for together, found in held.items():
            board = fit.leaderboard(simultaneous=together).sort_index()
            found.append((board["rank_low"] <= truth) & (truth <= board["rank_high"]))
    fewest = stats.binom.ppf(0.001, n_studies, 0.95)
    assert np.sum(held[False], axis=0).min() >= fewest
    assert np.all(held[True], axis=1).sum() >= fewest


@pytest.mark.parametrize("seed", range(3))
def test_intervals_nest_and_hold_their_rank(fit_of, seed):
    fit = fit_of(table(30, np.linspace(0, 3, 15), seed).round(1))
    boards = [fit.leaderboard(level=0.5), fit.leaderboard(), fit.leaderboard(simultaneous=True)]
    lows, highs = ([board[end] for board in boards] for end in RANKS[1:])
    steps = np.diff([*lows[::-1], boards[0]["rank"], *highs], axis=0)
    assert (steps >= 0).all() and steps.any(axis=1).all()
    assert fit.leaderboard().equals(boards[1])


def test_tiers_follow_clear_gaps_and_equals_share_a_rank(fit_of):
    scores = table(80, [9, 9, 4, 4, 0]).assign(twin=lambda frame: frame.m4)
    board = fit_of(scores).leaderboard(level=0.99).sort_index()
    assert board["tier"].tolist() == [1, 1, 2, 2, 3, 3]
    assert board.loc[["m4", "twin"], RANKS].to_numpy().tolist() == [[5, 5, 6]] * 2
    assert tiers(np.array([1, 2, 2, 4]), np.array([1, 2, 1, 2])).tolist() == [1, 1, 1, 2]


@pytest.mark.parametrize(("wins", "losses"), [(2, 0), (3, 0), (6, 0), (7, 2), (9, 1), (30, 20)])
def test_of_two_a_lead_is_sure_about_where_jeffreys_interval_clears_a_half(fit_of, wins, losses):
    fit = fit_of({"A": [1] * wins + [-1] * losses, "B": [0] * (wins + losses)})
    sure = stats.beta(wins + 0.5, losses + 0.5).ppf(0.025) > 0.5
    assert fit.leaderboard()["tier"].tolist() == [1, 1 + sure]


def test_copies_of_an_instance_in_one_family_add_nothing(fit_of):
    scores = table(12, [0, 1, 2])
    copied = scores.loc[scores.index.repeat(8)].reset_index(names="suite")
    once = fit_of(scores).leaderboard()
    by_family = fit_of(copied, read={"descriptors": "suite"}, families=("suite",)).leaderboard()
    assert by_family[RATES].to_numpy() == pytest.approx(once[RATES].to_numpy(), abs=0.02)
    assert by_family["mean_low"].tolist() == pytest.approx(once["mean_low"].tolist(), abs=0.1)
    assert (by_family["n"] == 12).all()


def test_instance_weights_give_weighted_means(fit_of):
    scores = table(20, [0, 1]).assign(w=np.arange(1.0, 21))
    board = fit_of(scores, read={"descriptors": "w"}, instance_weights="w").leaderboard()
    expected = [np.average(x, weights=scores.w) for x in (scores.m1, scores.m1 > scores.m0)]
    assert board.loc["m1", ["mean", "win_rate"]].tolist() == pytest.approx(expected)


def test_battles_agree_with_bootstrap_refits_by_zermelos_iteration(fit_of):
    rng, k, n = np.random.default_rng(1), 5, 3000
    neighbours = np.eye(k, k=1) + 0.2 * np.eye(k, k=2)
    winner, loser = battles(np.linspace(1, -1, k), neighbours, n, rng)
    counts = np.bincount(winner * k + loser, minlength=k * k)

    def rates(wins):
        wins, worth = wins.reshape(-1, k, k), np.ones((1, k, 1))
        for _ in range(300):
            exposure = (wins + wins.swapaxes(1, 2)) / (worth + worth.swapaxes(1, 2))
            worth = (wins.sum(axis=2) / exposure.sum(axis=2))[..., None]
        return ((worth / (worth + worth.swapaxes(1, 2))).sum(axis=2) - 0.5) / (k - 1)

    refits = rates(rng.multinomial(n, counts / n, 1000))
    board = fit_of(read_battles(winner, loser)).leaderboard().sort_index()
    assert board["win_rate"].to_numpy() == pytest.approx(rates(counts)[0], abs=0.002)
    widths = (board["win_high"] - board["win_low"]).to_numpy()
    assert widths == pytest.approx(2 * 1.96 * np.std(refits, axis=0), rel=0.15)
    assert "mean" not in board and "in 3,000 battles" in board.attrs["caption"]


def test_one_that_never_lost_a_few_battles_is_not_surely_first(fit_of):
    winner, loser = [0] * 60 + [1] * 40 + [2] * 2, [1] * 60 + [0] * 40 + [1] * 2
    board = fit_of(read_battles(winner, loser)).leaderboard()
    assert np.isfinite(board[RATES]).all(axis=None) and board.loc["m2", "rank_high"] > 1


def test_a_gap_or_failure_leaves_no_mean_and_says_so(fit_of):
    scores = table(20, [0, 1, 2])
    scores.iloc[0, 0], scores.iloc[1, 1] = np.nan, -np.inf
    fit = fit_of(scores)
    with pytest.warns(br.BayesrankWarning, match="no mean score for 'm1', 'm0'"):
        assert fit.leaderboard()["mean"].dropna().to_dict() == pytest.approx(
            {"m2": scores.m2.mean()}
        )
    with pytest.raises(br.InputError, match="needs a finite score"):
        fit.leaderboard(rank_by="mean")


def test_groups_that_never_meet_have_no_common_leaderboard(fit_of):
    with pytest.raises(br.InputError, match="never meet"):
        fit_of(read_battles([0, 1, 2, 3], [1, 0, 3, 2])).leaderboard()


@pytest.mark.parametrize("option", [{"level": 95}, {"simultaneous": "yes"}, {"rank_by": "elo"}])
def test_bad_options_are_named(fit_of, option):
    with pytest.raises(br.InputError, match=next(iter(option))):
        fit_of(table(5, [0, 1])).leaderboard(**option)


@pytest.mark.parametrize("rank_by", ["win_rate", "mean"])
@pytest.mark.parametrize("n_ties", [0, 200])
@pytest.mark.parametrize("n_wins", [3, 5, 12])
def test_a_sweep_is_sure_only_where_the_sign_test_agrees(fit_of, n_wins, n_ties, rank_by):
    items = pd.DataFrame([(1, 0)] * n_wins + [(1, 1)] * n_ties, columns=["Larch", "Rowan"])
    board = fit_of(items).leaderboard(rank_by=rank_by)
    assert (board.loc["Larch", "rank_high"] == 1) == (stats.binomtest(0, n_wins).pvalue < 0.05)
