"""How often each classical test rejects a true null, and each interval covers the truth.

python benchmarks/error_rates.py [--repeats 1000] [PART ...]

Prints the Markdown tables of docs/which-test.md. Rates of success are computed exactly, and the
rest is simulated with fixed seeds.
"""

import argparse
from collections import defaultdict
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import stats

from bayesrank import baselines
from bayesrank.baselines.arrays.rates import rate_bounds
from bayesrank.baselines.blocks.treatment import Treatment
from bayesrank.baselines.overall.table import omnibus_of
from bayesrank.baselines.pairs.post_hoc import posthoc_of
from bayesrank.data.results import from_records
from bayesrank.tables import render

SIZES = (10, 20, 50)
ALPHA = 0.05
N_ALGORITHMS = 5
# Quantile functions, so that true values follow from a fine grid of probabilities.
SHAPES = {
    "skewed": lambda u: np.exp(stats.norm.ppf(u)),
    "truncated": lambda u: np.maximum(stats.norm.ppf(u) + 0.5, 0),  # 31% reach the optimum
    "tied": lambda u: np.searchsorted(stats.poisson.cdf(np.arange(30), 1), u).astype(float),
}


@cache
def true_values(shape):
    values = SHAPES[shape]((np.arange(2_000_000) + 0.5) / 2_000_000)
    return {
        "mean": values.mean(),
        "median": np.median(values),
        "iqm": stats.trim_mean(values, 0.25),
    }


def two_sample_rejections(x, y, rng):
    tests = {
        "Mann-Whitney": baselines.mann_whitney,
        "Bootstrap": partial(baselines.bootstrap_test, rng=rng),
        "Permutation": partial(baselines.permutation_test, n_resamples=999, rng=rng),
        "Wilcoxon": baselines.wilcoxon,
        "Sign": baselines.sign_test,
        "Paired bootstrap": partial(baselines.bootstrap_test, paired=True, rng=rng),
        "Paired permutation": partial(
            baselines.permutation_test, paired=True, n_resamples=999, rng=rng
        ),
    }
    return {name: test(x, y).pvalue <= ALPHA for name, test in tests.items()}


def alike(shape, n, rng):
    """Two algorithms with the same distribution."""
    return two_sample_rejections(*SHAPES[shape](rng.random((2, n))), rng)


def equal_means(shape, n, rng):
    """The same mean, but the second is three times as spread out."""
    mean = true_values(shape)["mean"]
    x, y = SHAPES[shape](rng.random((2, n)))
    return two_sample_rejections(x, mean + 3 * (y - mean), rng)


def several(shape, n, rng):
    """Five alike algorithms. A post-hoc procedure errs if it separates any pair."""
    results = from_records(
        algorithm=np.tile(np.arange(N_ALGORITHMS), n),
        instance=np.repeat(np.arange(n), N_ALGORITHMS),
        score=SHAPES[shape](rng.random(n * N_ALGORITHMS)),
        higher_is_better=False,
    )
    blocks = Treatment().whole_study(results)
    found = {test: posthoc_of(blocks, test, None, None, ALPHA) for test in ("wilcoxon", "nemenyi")}
    friedman = found["wilcoxon"].omnibus
    pvalues = {
        "Friedman": friedman.pvalue,
        "Iman-Davenport": friedman.iman_davenport_pvalue,
        "Aligned ranks": omnibus_of(blocks, "aligned-ranks").pvalue,
        "Quade": omnibus_of(blocks, "quade").pvalue,
        "Kruskal-Wallis": omnibus_of(blocks, "kruskal-wallis").pvalue,
        "One-way ANOVA": baselines.anova(*blocks.loss.T).pvalue,
        "Blocked ANOVA": baselines.anova(*blocks.loss.T, blocked=True).pvalue,
        "Wilcoxon-Holm, any pair": found["wilcoxon"].pairs["corrected_pvalue"].min(),
        "Nemenyi, any pair": found["nemenyi"].pairs["corrected_pvalue"].min(),
    }
    return {name: pvalue <= ALPHA for name, pvalue in pvalues.items()}


def coverage(shape, n, rng):
    sample, covered = SHAPES[shape](rng.random(n)), {}
    for statistic, truth in true_values(shape).items():
        for method in ("percentile", "bca", "t"):
            nested = method == "t" and statistic != "mean"
            interval = baselines.bootstrap_interval(
                sample,
                statistic=statistic,
                method=method,
                n_resamples=200 if nested else 2000,
                rng=rng,
            )
            covered[f"{statistic}, {method}"] = interval.ci_low <= truth <= interval.ci_high
    return covered


def simulate(trial, repeats):
    """The percentage of trials in which each method's entry is true."""
    table = {}
    for number, shape in enumerate(SHAPES):
        for n in SIZES:
            rng = np.random.default_rng([number, n])
            trials = pd.DataFrame([trial(shape, n, rng) for _ in range(repeats)])
            table[f"{shape} {n}"] = 100 * trials.mean()
    return pd.DataFrame(table)


def rates():
    """The true size of one-sided tests, and coverage of rates from 5% to 95%."""
    rows, p = defaultdict(dict), np.linspace(0.05, 0.95, 901)[:, None]
    for n in SIZES:
        for test in ("taillard", "fisher", "barnard", "boschloo"):
            rows[f"{test.title()}: true size"][f"n = {n}"] = baselines.true_size(n, n, test=test)
        for method in ("wilson", "jeffreys", "exact"):
            low, high = rate_bounds(np.arange(n + 1), n, 1 - ALPHA, method)
            covers = (stats.binom.pmf(np.arange(n + 1), n, p) * ((low <= p) & (p <= high))).sum(1)
            rows[f"{method.title()} interval: mean coverage"][f"n = {n}"] = covers.mean()
            rows[f"{method.title()} interval: least coverage"][f"n = {n}"] = covers.min()
    return 100 * pd.DataFrame(rows).T


def main():
    trials = {"alike": alike, "equal-means": equal_means, "several": several, "coverage": coverage}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=[*trials, "rates"])
    parser.add_argument("--repeats", type=int, default=1000)
    arguments = parser.parse_args()
    for part in arguments.parts:
        table = rates() if part == "rates" else simulate(trials[part], arguments.repeats)
        text = table.map("{:.1f}".format).rename_axis("%")
        print(f"{part}\n\n{render(text, format='markdown')}", flush=True)


if __name__ == "__main__":
    main()
