"""Do the leaderboard's 95% intervals hold the true ranks, and would simpler ones?

Run `python benchmarks/rank_coverage.py FOLDER`, on the tables of `real_coverage.py`. A study is
drawn from a population, whose own win rates are the truth. They are counted here without bayesrank.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import expit
from scipy.stats import rankdata
from studies import Floats, as_results, print_table, quiet_fit

import bayesrank as br
from bayesrank.models.evidence import evidence_of
from bayesrank.posterior import field
from bayesrank.posterior.fit import state_of
from bayesrank.posterior.state import FitState

SAMPLING = {"chains": 1, "draws": 500}
RANKS = ["rank_low", "rank_high"]
Study = Callable[[], br.Results]
rng = np.random.default_rng(1)


def true_win_rates(scores: Floats) -> Floats:
    return (rankdata(scores, axis=1).mean(axis=0) - 1) / (scores.shape[1] - 1)


def by_position(table: pd.DataFrame, k: int) -> pd.DataFrame:
    return table.reindex([f"a{number}" for number in range(k)])


def holds_rank(ends: Any, truth: Floats) -> Floats:
    """Per algorithm: whether the interval holds a true rank, and its share of the widest one."""
    low, high = np.asarray(ends, dtype=float).T
    held = (low <= rankdata(-truth, "max")) & (rankdata(-truth, "min") <= high)
    return np.array([held | np.isnan(low), (high - low) / (len(truth) - 1)])


def holds_value(ends: pd.DataFrame, truth: Floats) -> Floats:
    low, high = ends.to_numpy().T
    return np.array([~((truth < low) | (high < truth)), np.full(len(truth), np.nan)])


def free_of_a_model(
    study: Study, rates: Floats, n_studies: int, means: Floats | None = None, **options: Any
) -> Iterator[tuple[str, Floats]]:
    """The leaderboard reads no draws, so only the first study is sampled, for its settings."""
    settings, k = quiet_fit(study(), 1, chains=1, draws=20, **options).settings, len(rates)
    for _ in range(n_studies):
        none = {"posterior": xr.Dataset(), "sample_stats": xr.Dataset(), "versions": {}}
        fit = br.Fit(FitState(evidence=evidence_of(study(), settings), **none))
        board = by_position(fit.leaderboard(), k)
        yield "Leaderboard", holds_rank(board[RANKS], rates)
        together = by_position(fit.leaderboard(simultaneous=True), k)
        yield "Simultaneous", holds_rank(together[RANKS], rates)
        yield "Win rate", holds_value(board[["win_low", "win_high"]], rates)
        if fit.algorithms == tuple(board.index):
            drawn = rankdata(-field.win_rates(state_of(fit).rankings, np.arange(k), rng)[1], axis=1)
            ends = np.quantile(drawn, [0.025, 0.975], axis=0, method="inverted_cdf").T
            yield "Quantiles of bootstrap ranks", holds_rank(ends, rates)
        if means is not None:
            yield "Mean", holds_value(board[["mean_low", "mean_high"]], means)
            by_mean = by_position(fit.leaderboard(rank_by="mean"), k)
            yield "Leaderboard by mean", holds_rank(by_mean[RANKS], means)


def of_the_models(scores: Floats, n: int, n_studies: int) -> Iterator[tuple[str, Floats]]:
    """Each model is also held to its own order on the whole table, which flatters it."""
    k, rates = scores.shape[1], true_win_rates(scores)
    for model in ("plackett-luce", "two-stage"):
        whole = quiet_fit(as_results(scores[..., None]), rng, model=model, **SAMPLING)
        own = by_position(whole.prob_best(), k).to_numpy()
        for _ in range(n_studies):
            fit = quiet_fit(rows_of(scores, n)(), rng, model=model, **SAMPLING)
            ends = by_position(fit.strength_rank_intervals(), k)[["ci_low", "ci_high"]]
            yield model, holds_rank(ends, rates)
            yield f"{model}, against its own order", holds_rank(ends, own)


def rows_of(scores: Floats, n: int, gaps: float = 0) -> Study:
    def study() -> br.Results:
        rows = rng.choice(scores, n)
        return as_results(np.where(rng.random(rows.shape) < gaps, np.nan, rows)[..., None])

    return study


def battles_of(scores: Floats, chances: Floats, n: int, prompts: int = 0) -> Study:
    """Pairs meet by their `chances` on a row of `scores`. With prompts, those rows add noise."""

    def study() -> br.Results:
        pair = rng.choice(chances.size, n, p=chances.ravel() / chances.sum())
        sides, row = np.divmod(pair, len(chances)), rng.integers(len(scores), size=n)
        row = row[np.arange(n) % prompts] if prompts else row
        ours, theirs = (
            scores[row, sides[0]] + bool(prompts) * rng.logistic(size=n),
            scores[row, sides[1]],
        )
        names = {f"model_{s}": [f"a{i}" for i in side] for s, side in zip("ab", sides, strict=True)}
        winner = np.select([ours > theirs, ours < theirs], ["model_a", "model_b"], "tie")
        return br.read(pd.DataFrame({**names, "winner": winner, "prompt": row * bool(prompts)}))

    return study


def summarised(data: str, populations: list[Iterator[tuple[str, Floats]]]) -> Iterator[dict]:
    found: dict[str, list[Floats]] = {}
    for outcomes in map(list, populations):
        for name in dict(outcomes):
            found.setdefault(name, []).append(np.array([x for own, x in outcomes if own == name]))
    for name, tables in found.items():
        each = [held[:, 0].mean() for held in tables]
        width = np.mean([held[:, 1].mean() for held in tables])
        yield {
            "Data": data,
            "Interval": name,
            "Holds": f"{np.mean(each):.1%}",
            "Worst table": f"{min(each):.1%}",
            "Worst algorithm": f"{min(held[:, 0].mean(axis=0).min() for held in tables):.0%}",
            "All hold": f"{np.mean([held[:, 0].all(axis=1).mean() for held in tables]):.1%}",
            "Width": "" if np.isnan(width) else f"{width:.0%}",
        }


def on_real_tables(tables: list[Floats], n_studies: int) -> Iterator[dict]:
    def judged(study: Study, scores: Floats, means: bool = False) -> Iterator[tuple[str, Floats]]:
        truth = scores.mean(axis=0) if means and np.isfinite(scores).all() else None
        return free_of_a_model(study, true_win_rates(scores), n_studies, truth)

    for n in (10, 30, 150):
        yield from summarised(f"Real, {n}", [judged(rows_of(s, n), s, True) for s in tables])
    yield from summarised("Real, 30, gaps", [judged(rows_of(s, 30, 0.3), s) for s in tables])
    fights = [battles_of(s, 1 - np.eye(s.shape[1]), 50 * s.shape[1]) for s in tables]
    yield from summarised("Real, as battles", list(map(judged, fights, tables)))


def on_simulations(n_studies: int) -> Iterator[dict]:
    close = rng.normal(size=(200_000, 20)) + np.linspace(0, 0.1, 20)
    outcomes = free_of_a_model(rows_of(close, 150), true_win_rates(close), n_studies, close.mean(0))
    yield from summarised("20 close algorithms", [outcomes])
    strength, others = np.linspace(2, -2, 30), 1 - np.eye(30)
    fame = np.exp(rng.normal(size=30))
    chances = others * np.outer(fame, fame) * np.exp(-np.abs(strength[:, None] - strength))
    scores = strength + rng.gumbel(size=(200_000, 30))
    outcomes = free_of_a_model(battles_of(scores, chances, 3000), true_win_rates(scores), n_studies)
    yield from summarised("Battles of neighbours", [outcomes])
    prompts = strength / 2 + rng.normal(0, 0.7, (5000, 30))
    rates = (expit(prompts[:, :, None] - prompts[:, None]).mean(axis=0).sum(axis=1) - 0.5) / 29
    for families in (None, "prompt"):
        study = battles_of(prompts, others, 6000, prompts=13)
        outcomes = free_of_a_model(study, rates, n_studies, families=families)
        yield from summarised(f"13 prompts, families={families}", [outcomes])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--studies", type=int, default=20, help="per real table and size")
    parser.add_argument("--fits", type=int, default=3, help="the same, for each model")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.csv"))
    real = [-pd.read_csv(path, index_col=0).to_numpy(float) for path in paths]
    print_table(on_real_tables(real, arguments.studies))
    print_table(on_simulations(5 * arguments.studies))
    if arguments.fits:
        print_table(summarised("Real, 150", [of_the_models(s, 150, arguments.fits) for s in real]))
