"""Do the intervals of the mean test and of the hierarchical test hold the truth?

Run `python benchmarks/magnitude_calibration.py [--studies N] [--uci FILE]`. The file holds the
10 x 10 cross-validations of Benavoli et al., with the columns dataset_id, classifier, run, fold and
accuracy.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy import stats
from studies import Floats, print_table

import bayesrank as br
from bayesrank.sampling.cross_validation import RATE, SHAPE, draw_hierarchy

# Each gives two algorithms' scores, whose true mean difference follows.
Sampler = Callable[[np.random.Generator, int], tuple[Floats, Floats]]
DIFFERENCES: dict[str, tuple[Sampler, float]] = {
    "normal": (lambda rng, n: (rng.normal(1, 1, n), np.zeros(n)), 1.0),
    "exponential": (lambda rng, n: (rng.exponential(1, n), np.zeros(n)), 1.0),
    "0/1, 80% against 60%": (lambda rng, n: (rng.random(n) < 0.8, rng.random(n) < 0.6), 0.2),
    "0/1, 100% against 95%": (lambda rng, n: (np.ones(n), rng.random(n) < 0.95), 0.05),
}


def mean_coverage(name: str, n: int, n_studies: int) -> float:
    (sampler, truth), rng, held = DIFFERENCES[name], np.random.default_rng(n), 0
    for _ in range(n_studies):
        result = br.magnitude.mean_test(
            *sampler(rng, n), higher_is_better=True, draws=2000, rng=rng
        )
        low, high = result.interval()
        held += low <= truth <= high
    return held / n_studies


def hierarchical_ranks(n_studies: int, n_sets: int = 20, n_folds: int = 30) -> Floats:
    """The truth's rank, from 0 to 1, among the draws of the centre, spread, nu and one gain.

    The uniform priors' bounds follow the data, so truths come from the part of them that matters,
    and only the draws within that part count.
    """
    rng, ranks, correlation = np.random.default_rng(1), [], 0.1
    for study in range(n_studies):
        centre, spread = rng.uniform(-1, 1), rng.uniform(0, 3)
        nu = 1 + rng.gamma(rng.uniform(*SHAPE)) / rng.uniform(*RATE)
        delta, sigma = centre + spread * rng.standard_t(nu, n_sets), rng.uniform(0, 4, (n_sets, 1))
        shared, own = rng.normal(size=(n_sets, 1)), rng.normal(size=(n_sets, n_folds))
        gains = delta[:, None] + sigma * (
            correlation**0.5 * shared + (1 - correlation) ** 0.5 * own
        )
        drawn, _ = draw_hierarchy(
            gains.mean(axis=1),
            gains.std(axis=1, ddof=1),
            np.full(n_sets, float(n_folds)),
            np.full(n_sets, correlation),
            largest=np.abs(gains).max(),
            chains=1,
            draws=1000,
            seed=study,
            report=lambda _: None,
            announce=False,
        )
        draws = [drawn["centre"], drawn["spread"], drawn["nu"], drawn["delta"][..., 0]]
        inside, truths = (abs(draws[0]) < 1) & (draws[1] < 3), (centre, spread, nu, delta[0])
        below = [np.sum(x[inside] < truth) for x, truth in zip(draws, truths, strict=True)]
        ranks.append((np.array(below) + 0.5) / (inside.sum() + 1))
    return np.array(ranks)


def _calibration(n_studies: int) -> Iterator[dict[str, str]]:
    names = ["The typical gain", "Its spread", "Degrees of freedom", "One data set's gain"]
    for name, ranks in zip(names, hierarchical_ranks(n_studies).T, strict=True):
        yield {
            "Variable": name,
            "95% intervals cover": f"{np.mean(abs(ranks - 0.5) < 0.475):.1%}",
            "50% intervals cover": f"{np.mean(abs(ranks - 0.5) < 0.25):.1%}",
            "Uniform ranks, p": f"{stats.chisquare(np.histogram(ranks, 10, (0, 1))[0]).pvalue:.2f}",
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=400)
    parser.add_argument("--uci", type=Path)
    arguments, n_studies = parser.parse_args(), parser.parse_args().studies
    warnings.simplefilter("ignore", br.DataWarning)
    print_table(_calibration(n_studies))
    if arguments.uci:
        results = br.read(
            arguments.uci, higher_is_better=True, instance="dataset_id", run=["run", "fold"]
        )
        start = time.process_time()
        table = br.magnitude.pairwise(results, test="hierarchical", rope=1, rng=1, progress=False)
        print(br.tables.render(table.iloc[:, :3], format="markdown"))
        print(f"{(time.process_time() - start) / len(table):.1f} CPU seconds per pair\n")
    print_table(
        {
            "Differences": name,
            **{f"n = {n}": f"{mean_coverage(name, n, n_studies):.1%}" for n in (5, 20, 150)},
        }
        for name in DIFFERENCES
    )


if __name__ == "__main__":
    main()
