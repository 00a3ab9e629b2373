"""Do the answers that are free of the model hold on real tables, and what do they cost?

Run `python benchmarks/model_free_coverage.py FOLDER`, where FOLDER holds the large tables that
docs/evidence.md lists: wide, with lower better. A study is rows drawn with replacement, and the
truth is the whole table, counted here without bayesrank. Nothing is sampled with PyMC.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from studies import Floats, print_table

from bayesrank.data.rankings.from_scores import to_rankings
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.data.results import Results, from_records
from bayesrank.posterior import model_free, observed

LEVEL = 0.95
# The share of an algorithm that hardly ever wins is easy to cover, and would flatter the rest.
LEAST_SHARE = 0.05


def results_of(scores: Floats, **more: object) -> Results:
    instance, algorithm = np.indices(scores.shape).reshape(2, -1)
    return from_records(
        instance=instance, algorithm=algorithm, score=scores.ravel(), higher_is_better=False, **more
    )


def true_rates(scores: Floats) -> tuple[Floats, Floats]:
    """Each algorithm's share of wins, and the win rate of each pair."""
    first = scores == scores.min(axis=1, keepdims=True)
    x, y = scores[:, :, None], scores[:, None]
    shares = (first / first.sum(axis=1, keepdims=True)).mean(axis=0)
    return shares, ((x < y) + (x == y) / 2).mean(axis=0)


def answers(rankings: Rankings, seed: int) -> tuple[Floats, Floats, Floats]:
    wins = model_free.win_means(rankings)
    pairs = model_free.win_rates(rankings, *observed.wins_and_ties(rankings), LEVEL)
    return wins.share_interval(LEVEL), pairs[1:], model_free.prob_most_wins(wins, seed)


def trial(rankings: Rankings, shares: Floats, rates: Floats, seed: int) -> dict[str, float]:
    """How often the intervals of one study hold the truth."""
    (low, high), (pair_low, pair_high), most = answers(rankings, seed)
    counted = shares >= LEAST_SHARE
    likeliest = np.argsort(-most)
    named = likeliest[: np.searchsorted(np.cumsum(most[likeliest]), LEVEL) + 1]
    return {
        "Shares": ((low <= shares) & (shares <= high))[counted].mean(),
        "Pairs": ((pair_low <= rates) & (rates <= pair_high))[np.triu_indices(len(low), 1)].mean(),
        "Most wins": float(shares[named].max() == shares.max()),
        "Width of shares": (high - low)[counted].mean(),
    }


def coverage(folder: Path, n_studies: int) -> Iterator[dict[str, object]]:
    rng = np.random.default_rng(1)
    tables = [
        pd.read_csv(path, index_col=0).to_numpy(float) for path in sorted(folder.glob("*.csv"))
    ]
    for n in (30, 150):
        found = pd.DataFrame(
            pd.DataFrame(
                trial(to_rankings(results_of(rng.choice(scores, n))), *truth, seed)
                for seed in range(n_studies)
            ).mean()
            for scores, truth in zip(tables, map(true_rates, tables), strict=True)
        )
        cells = {name: f"{own.mean():.1%} (worst {own.min():.1%})" for name, own in found.items()}
        yield {"Instances": n, **cells, "Width of shares": f"{found['Width of shares'].mean():.3f}"}


def large_studies() -> Iterator[tuple[str, Results]]:
    rng = np.random.default_rng(2)
    for n, k, n_runs in [(1000, 300, 1), (100, 300, 10), (100_000, 10, 1), (100_000, 10, 3)]:
        instance, algorithm, run = np.indices((n, k, n_runs)).reshape(3, -1)
        labels = {"instance": instance, "algorithm": algorithm, "run": run}
        scores = rng.normal(algorithm / k)
        name = f"{k} algorithms, {n:,} instances" + f" of {n_runs} runs" * (n_runs > 1)
        yield name, from_records(**labels, score=scores, higher_is_better=False)
    pairs = np.argwhere(~np.eye(200, dtype=bool))
    counts = 1 + rng.multinomial(1_000_000 - len(pairs), np.full(len(pairs), 1 / len(pairs)))
    yield "200 algorithms, a million counted battles", Results.from_orderings(pairs, counts=counts)


def costs() -> Iterator[dict[str, object]]:
    for name, results in large_studies():
        start = time.process_time()
        rankings = to_rankings(results)
        tallies, _ = observed.wins_and_ties(rankings), observed.win_share(rankings)
        counted = time.process_time()
        wins = model_free.win_means(rankings)
        wins.share_interval(LEVEL), model_free.prob_most_wins(wins, 1)
        summarised = time.process_time()
        model_free.win_rates(rankings, *tallies, LEVEL)
        times = np.diff([start, counted, summarised, time.process_time()])
        headings = "Ranking and counting", "Shares and most wins", "Pairs"
        yield {"Study": name, **{h: f"{t:.2f} s" for h, t in zip(headings, times, strict=True)}}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--studies", type=int, default=100, help="per table and size")
    arguments = parser.parse_args()
    print_table(coverage(arguments.folder, arguments.studies))
    print_table(costs())
