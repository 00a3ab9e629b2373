"""What R-hat, ESS and Monte Carlo errors from ArviZ would add to a fit of the bundled study.

Run `python benchmarks/diagnostics_cost.py`. Times are the best of five, in CPU seconds.
"""

import timeit
from time import process_time

import numpy as np
from arviz_stats.base import array_stats
from studies import print_table, quiet_fit

import bayesrank as br
from bayesrank.posterior.convergence import mcse_of_mean, rhat_and_ess


def best(work):
    return min(timeit.repeat(work, timer=process_time, repeat=5, number=1))


def with_arviz(draws):
    array_stats.rhat(draws)
    array_stats.ess(draws, method="bulk")
    array_stats.ess(draws, method="tail", prob=(0.05, 0.95))
    array_stats.mcse(draws, method="mean")


def row(variable, **options):
    results = br.datasets.tsp()
    values = quiet_fit(results, 1, **options).idata.posterior[variable].values
    draws = np.ascontiguousarray(np.moveaxis(values.reshape(*values.shape[:2], -1), 2, 0))
    whole = best(lambda: quiet_fit(results, 1, **options))
    ours = best(lambda: (rhat_and_ess(draws), mcse_of_mean(draws)))
    added = best(lambda: with_arviz(draws)) - ours
    return {"Weights": len(draws), "Fit, s": f"{whole:.2f}", "ArviZ adds": f"{added / whole:.0%}"}


if __name__ == "__main__":
    print_table([row("weights"), row("stratum_weights", by=["size", "kind"])])
