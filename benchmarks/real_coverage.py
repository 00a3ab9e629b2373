"""Do the intervals of `prob_best` hold the true share of wins, where the data are real?

Run `python benchmarks/real_coverage.py FOLDER [--studies N]`. Each CSV file in the folder is a
population: a row per instance, a column per algorithm, lower is better. A study is n rows drawn
with replacement, and the truth is the whole table's share of wins, with ties shared.

Coverage is that of 95% intervals, over the algorithms whose true share is at least 5%. Loss is the
Kullback-Leibler divergence from the truth to `prob_best`.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import rel_entr
from studies import as_results, from_flat_prior, print_table, quiet_fit, scores_from

MODELS: dict[str, dict[str, Any]] = {
    "Plackett-Luce": {},
    "Wins alone (`depth=1`)": {"depth": 1},
    "Two-stage": {"model": "two-stage"},
}
SAMPLING = {"chains": 1, "draws": 1000}
SIZES, SMALLEST_SHARE = (30, 150), 0.05


def win_shares(scores: np.ndarray) -> np.ndarray:
    best = scores == scores.max(axis=1, keepdims=True)
    return (best / best.sum(axis=1, keepdims=True)).mean(axis=0)


def judged(scores: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> Iterator[dict]:
    """How each model, and the intervals free of a model, do on one study."""
    results, counted = as_results(scores), truth >= SMALLEST_SHARE

    def row(name: str, table: pd.DataFrame, columns: list[str]) -> dict:
        estimate, low, high = table.loc[list(results.algorithms), columns].to_numpy().T
        return {
            "answer": name,
            "coverage": ((low <= truth) & (truth <= high))[counted].mean(),
            "width": (high - low)[counted].mean(),
            "loss": rel_entr(truth, estimate).sum() if name in MODELS else np.nan,
        }

    for name, options in MODELS.items():
        summary = quiet_fit(results, rng, **options, **SAMPLING).summary()
        yield row(name, summary, ["prob_best", "ci_low", "ci_high"])
    yield row("Free of a model", summary, ["win_share", "win_low", "win_high"])


def on_populations(tables: dict[str, np.ndarray], n_studies: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {"n": n, "study": (name, study), "table": name, **row}
        for n in SIZES
        for name, scores in tables.items()
        for study in range(n_studies)
        for row in judged(rng.choice(scores, n)[..., None], win_shares(scores), rng)
    )


def on_the_papers_model(n_studies: int, seed: int) -> pd.DataFrame:
    """Eight algorithms, with weights from the flat prior."""
    rng, rows = np.random.default_rng(seed), []
    for n in SIZES:
        for _ in range(n_studies):
            log_weights = from_flat_prior(8, rng)
            scores = scores_from(log_weights, n, rng)
            rows += [{"n": n, **row} for row in judged(scores, np.exp(log_weights), rng)]
    return pd.DataFrame(rows)


def summarised(rows: pd.DataFrame) -> Iterator[dict[str, str]]:
    for answer, own in rows.groupby("answer", sort=False):
        cells = {"Answer": str(answer)}
        for n, part in own.groupby("n"):
            loss, coverage = part["loss"].mean(), part["coverage"]
            cells |= {
                f"Coverage, n = {n}": f"{coverage.mean():.1%} ± {coverage.sem():.1%}",
                f"Width, {n}": f"{part['width'].mean():.3f}",
                f"Loss, {n}": "" if np.isnan(loss) else f"{loss:.3f}",
            }
        yield cells


def on_whole_tables(tables: dict[str, np.ndarray]) -> Iterator[dict[str, Any]]:
    """The cost in CPU time, once compiled, and how the sampler fares."""
    for name, scores in tables.items():
        results, seconds = as_results(scores[..., None]), {}
        for model in ("plackett-luce", "two-stage"):
            start = time.process_time()
            fit = quiet_fit(results, 1, model=model)
            seconds[model] = time.process_time() - start
        yield {
            "Table": name,
            "Shape": " x ".join(map(str, scores.shape)),
            "Time of two-stage": f"{seconds['two-stage'] / seconds['plackett-luce']:.1f}x",
            "Divergences": fit.diagnostics.divergences,
            "Smallest ESS": round(min(fit.diagnostics.min_ess_bulk, fit.diagnostics.min_ess_tail)),
            "Converged": fit.diagnostics.converged,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--studies", type=int, default=20, help="per table and size")
    parser.add_argument("--only", choices=["whole", "real", "simulated"])
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.csv"))
    tables = {path.stem: -pd.read_csv(path, index_col=0).to_numpy() for path in paths}
    for options in MODELS.values():
        quiet_fit(as_results(np.eye(3)[..., None]), 1, **options)
    if arguments.only in (None, "whole"):
        print_table(on_whole_tables(tables))
    if arguments.only in (None, "real"):
        rows = on_populations(tables, arguments.studies, seed=1)
        print_table(summarised(rows))
        two_stage = rows[rows["answer"] == "Two-stage"]
        print(two_stage.pivot_table("coverage", "table", "n").round(2), end="\n\n")
    if arguments.only in (None, "simulated"):
        print_table(summarised(on_the_papers_model(5 * arguments.studies, seed=1)))


if __name__ == "__main__":
    main()
