"""Simulation-based calibration: with weights drawn from the prior, is the posterior right?

Run `python benchmarks/calibration.py [--studies N]`. If it is, the true value's rank among the
draws is uniform, and 95% intervals cover 95% of the time (Talts et al., 2018).
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import log_softmax
from studies import Floats, as_results, from_flat_prior, print_table, quiet_fit, scores_from

from bayesrank.models.terms.covariates import SLOPE_SD
from bayesrank.models.terms.factors import EFFECT_SD
from bayesrank.models.terms.strata import TAU_SCALE

Study = tuple[Any, dict[str, Any], dict[str, Floats]]
SAMPLING = {"chains": 1, "draws": 500}
# Draws are thinned to this many, so that they are nearly independent and ranks fill 10 bins evenly.
RANKED_DRAWS, BINS = 99, 10
SHAPE = (3, 2, 2)


def flat(rng: np.random.Generator, n_instances: int = 30, n_algorithms: int = 8) -> Study:
    """Results, the options to fit them with, and the true values by variable."""
    log_weights = from_flat_prior(n_algorithms, rng)
    results = as_results(scores_from(log_weights, n_instances, rng))
    return results, {}, {"weights": np.exp(log_weights)}


def flat_with_gaps(rng: np.random.Generator) -> Study:
    """A fifth of the cells not run, the worst scores failed, and three places counted."""
    log_weights = from_flat_prior(8, rng)
    scores = scores_from(log_weights, 30, rng)
    scores[rng.random(scores.shape) < 0.2] = np.nan
    last = np.nan_to_num(scores, nan=np.inf).argsort(axis=1).argsort(axis=1)
    scores[(last < rng.integers(0, 5, (30, 1, 1))) & ~np.isnan(scores)] = -np.inf
    return as_results(scores), {"depth": 3}, {"weights": np.exp(log_weights)}


def hierarchical(rng: np.random.Generator, n_strata: int = 4, n_algorithms: int = 5) -> Study:
    """Strata of 10 instances, from the priors of `by=`."""
    population, tau = from_flat_prior(n_algorithms, rng), abs(rng.normal(0, TAU_SCALE))
    # Centring makes the deviations zero-sum normal, and the softmax does it for us.
    strata = log_softmax(population + tau * rng.normal(size=(n_strata, n_algorithms)), axis=1)
    stratum = np.repeat(np.arange(n_strata), 10)
    results = as_results(scores_from(strata[stratum], len(stratum), rng), kind=stratum)
    truth = {"weights": np.exp(strata).mean(axis=0), "stratum_weights": np.exp(strata), "tau": tau}
    return results, {"by": "kind"}, truth


def strata_with_covariate(rng: np.random.Generator) -> Study:
    """Three strata of 12 instances, which differ in their sizes too."""
    stratum = np.repeat(np.arange(3), 12)
    size = stratum + np.tile(np.arange(4), 9)
    tau, slopes = abs(rng.normal(0, TAU_SCALE)), rng.normal(0, SLOPE_SD, 5)
    strata = from_flat_prior(5, rng) + tau * rng.normal(size=(3, 5))
    standard = (size - size.mean()) / size.std()
    log_weights = log_softmax(strata[stratum] + np.outer(standard, slopes), axis=1)
    results = as_results(scores_from(log_weights, 36, rng), kind=stratum, size=size)
    truth = {
        "weights": np.exp(log_weights).mean(axis=0),
        "stratum_weights": np.exp(log_weights).reshape(3, 12, 5).mean(axis=1),
        "slopes": slopes - slopes.mean(),
        "tau": tau,
    }
    return results, {"by": "kind", "covariates": "size"}, truth


def two_stage(rng: np.random.Generator, *, tied: bool = False) -> Study:
    """Thirty rankings of eight, from the priors of the two-stage model."""
    later, power, tau = from_flat_prior(8, rng), rng.normal(1, 0.5), abs(rng.normal())
    first = log_softmax(power * later + tau * rng.standard_t(4, 8))
    scores = scores_from(later, 30, rng)
    scores[np.arange(30), rng.choice(8, 30, p=np.exp(first))] = 1e9
    truth = {"weights": np.exp(first), "first_power": power, "first_tau": tau}
    options = {"model": "two-stage", "ties": "unknown" if tied else "share"}
    return as_results(blurred(scores, rng) if tied else scores), options, truth


def unknown_ties(rng: np.random.Generator) -> Study:
    """The flat model, whose orders are hidden within blocks."""
    log_weights = from_flat_prior(8, rng)
    results = as_results(blurred(scores_from(log_weights, 30, rng), rng))
    return results, {"ties": "unknown"}, {"weights": np.exp(log_weights)}


def blurred(scores: Floats, rng: np.random.Generator) -> Floats:
    """Each place ties with the next by an even chance, whoever holds them."""
    blocks = np.cumsum(rng.random(scores.shape) < 0.5, axis=1).astype(float)
    return np.take_along_axis(blocks, scores.argsort(axis=1).argsort(axis=1), axis=1)


def factorial(rng: np.random.Generator, n_run: int = 12, interactions: bool = False) -> Study:
    """Combinations of factors with 3, 2 and 2 levels, of which `n_run` were run on 20 instances."""
    grid = np.indices(SHAPE)
    effects = [rng.normal(0, EFFECT_SD, n_levels) for n_levels in SHAPE]
    effects = [own - own.mean() for own in effects]
    total = sum(own[level] for own, level in zip(effects, grid, strict=True))
    truth = {"effects": np.concatenate(effects), "residual_tau": abs(rng.normal(0, TAU_SCALE))}
    if interactions:
        truth["interaction_tau"] = abs(rng.normal(0, TAU_SCALE))
        for first, second in combinations(range(3), 2):
            cells = rng.normal(0, truth["interaction_tau"], (SHAPE[first], SHAPE[second]))
            cells -= cells.mean(axis=0)
            total = total + (cells - cells.mean(axis=1, keepdims=True))[grid[first], grid[second]]
    run = np.arange(12)
    while len(run) > n_run or any(len(set(x.ravel()[run])) <= x.max() for x in grid):
        run = np.sort(rng.choice(12, n_run, replace=False))
    log_weights = log_softmax(total.ravel()[run] + rng.normal(0, truth["residual_tau"], n_run))
    results = as_results(scores_from(log_weights, 20, rng))
    factors = pd.DataFrame(grid.reshape(3, -1).T[run], list(results.algorithms), list("ABC"))
    options = {"factors": "all", "interactions": interactions}
    return results.with_factors(factors), options, {**truth, "weights": np.exp(log_weights)}


def draws_of(posterior: Any, name: str) -> Floats:
    """Of the first chain. Effects are the free values less their factor's mean."""
    if name != "effects":
        return posterior[name].values[0]
    free = np.split(posterior["free_effects"].values[0], np.cumsum(SHAPE)[:-1], axis=1)
    return np.hstack([own - own.mean(axis=1, keepdims=True) for own in free])


def calibrate(
    simulate: Callable[[np.random.Generator], Study], n_studies: int, seed: int = 1
) -> Iterator[dict[str, Any]]:
    """Per variable: the coverage, pooled over its elements, and how uniform the ranks are."""
    rng = np.random.default_rng(seed)
    quantiles: dict[str, list[Floats]] = {}
    ranks: dict[str, list[int]] = {}
    for _ in range(n_studies):
        results, options, truth = simulate(rng)
        posterior = quiet_fit(results, rng, **options, **SAMPLING).idata.posterior
        for name, value in truth.items():
            below = (draws_of(posterior, name) < value).reshape(SAMPLING["draws"], -1)
            quantiles.setdefault(name, []).append(below.mean(axis=0))
            # One element per study, because the chi-square test needs independent ranks.
            ranks.setdefault(name, []).append(below[::5, 0][:RANKED_DRAWS].sum())
    for name, values in quantiles.items():
        distance = np.abs(np.array(values) - 0.5)
        covered = (distance <= 0.475).mean(axis=1)
        histogram = np.bincount(np.array(ranks[name]) * BINS // (RANKED_DRAWS + 1), minlength=BINS)
        yield {
            "variable": name,
            "cover_95": covered.mean(),
            "error": covered.std() / np.sqrt(n_studies),
            "cover_50": (distance <= 0.25).mean(),
            "pvalue": stats.chisquare(histogram).pvalue,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--only", default="", help="the models whose name holds this")
    arguments = parser.parse_args()
    models = {
        "flat, 30 x 8": flat,
        "flat, 30 x 8, gaps, failures, `depth=3`": flat_with_gaps,
        "hierarchical, 4 strata of 10 x 5": hierarchical,
        "strata and a covariate, 3 strata of 12 x 5": strata_with_covariate,
        "two-stage, 30 x 8": two_stage,
        '`ties="unknown"`, 30 x 8': unknown_ties,
        'two-stage, `ties="unknown"`, 30 x 8': partial(two_stage, tied=True),
        "factors, 8 of 12 combinations, 20 instances": partial(factorial, n_run=8),
        "factors and interactions, all 12, 20 instances": partial(factorial, interactions=True),
    }
    print_table(
        {
            "Model": model,
            "Variable": f"`{row['variable']}`",
            "95% intervals cover": f"{row['cover_95']:.1%} ± {row['error']:.1%}",
            "50% intervals cover": f"{row['cover_50']:.1%}",
            "Uniform ranks, p": f"{row['pvalue']:.2f}",
        }
        for model, simulate in models.items()
        if arguments.only in model
        for row in calibrate(simulate, arguments.studies)
    )


if __name__ == "__main__":
    main()
