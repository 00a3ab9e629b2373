"""CPU time and memory of a fit's queries, and of its diagnostics beside ArviZ's.

    python benchmarks/answers.py

The draws are made up, 4 x 1,000 of them, so that nothing is sampled. Memory is the peak that a
query adds to the draws themselves.
"""

import time
import tracemalloc

import numpy as np
import xarray as xr
from arviz_stats.base import array_stats
from scipy.special import log_softmax
from threadpoolctl import threadpool_limits

from bayesrank import Fit, Results
from bayesrank.models.evidence import evidence_of
from bayesrank.models.groups import Focus
from bayesrank.models.settings import Settings
from bayesrank.posterior.state import FitState

CASES = [(8, 1), (40, 1), (300, 1), (8, 30), (8, 2000)]
QUERIES = ["summary", "pairwise", "prob_rank", "probable_orders"]
DRAWS = ("chain", "draw")


def made_up_state(n_algorithms, n_strata):
    rng = np.random.default_rng(1)
    centres = np.linspace(0, -4, n_algorithms) + rng.normal(0, 0.5, (n_strata, n_algorithms))
    log_weights = log_softmax(rng.normal(centres, 0.2, (4, 1000, *centres.shape)), axis=-1)
    results = Results.from_orderings(np.argsort(-centres).tolist())
    settings = Settings(
        prior=(1.0,) * n_algorithms, by=("instance",) * (n_strata > 1), independent=n_strata > 1
    )
    posterior = xr.Dataset({"log_weights": ((*DRAWS, "algorithm"), log_weights[:, :, 0])})
    if n_strata > 1:
        posterior["stratum_log_weights"] = ((*DRAWS, "stratum", "algorithm"), log_weights)
    return FitState(
        evidence=evidence_of(results, settings),
        posterior=posterior,
        sample_stats=xr.Dataset({"diverging": (DRAWS, np.zeros((4, 1000), dtype=bool))}),
        versions={},
    ).focused(Focus())


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def compare_diagnostics():
    state = made_up_state(40, 1)
    weights = np.moveaxis(state.posterior["weights"].values, 2, 0).copy()

    def with_arviz():
        array_stats.rhat(weights)
        array_stats.ess(weights)
        array_stats.ess(weights, method="tail", prob=(0.05, 0.95))
        array_stats.mcse(weights)

    ours = min(seconds(lambda: Fit(state).diagnostics) for _ in range(5))
    theirs = min(seconds(with_arviz) for _ in range(5))
    print(
        f"Diagnostics: {1000 * ours / 40:.2f} ms per algorithm, {theirs / ours:.1f}x ArviZ's speed"
    )


def measure_queries(n_algorithms, n_strata):
    state = made_up_state(n_algorithms, n_strata)
    diagnostics = Fit(state).diagnostics
    print(f"{n_algorithms} algorithms, {n_strata} strata")
    for name in QUERIES:

        def ask(name=name):
            fit = Fit(state)
            fit.diagnostics = diagnostics
            getattr(fit, name)()

        print(f"  {name:16}{seconds(ask):7.2f} s{megabytes(ask):6.0f} MB", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        compare_diagnostics()
        for case in CASES:
            measure_queries(*case)
