"""The error of approximating a large tie, beside that of Efron's approximation.

python benchmarks/large_ties.py
"""

from itertools import product

import numpy as np
from scipy.special import logsumexp
from studies import print_table

import bayesrank as br
from bayesrank.data.rankings.from_scores import to_rankings
from bayesrank.models.kernels import total_log_likelihood

N_ALGORITHMS, N_REPEATS = 16, 200


def errors(size, sd, rng):
    """Mean absolute errors for a tie for first place, with the other algorithms failing."""
    ranks = np.where(np.arange(N_ALGORITHMS) < size, 1, np.inf)
    likelihood = total_log_likelihood(to_rankings(br.Results.from_ranks([ranks])))
    members = np.array(list(product([0, 1], repeat=size)))[1:]
    left = members.sum(axis=1)
    rows = []
    for log_weights in rng.normal(0, sd, (N_REPEATS, N_ALGORITHMS)):
        tied, rest = np.exp(log_weights[:size]), np.exp(logsumexp(log_weights[size:]))
        exact = (np.bincount(left, np.log(rest + members @ tied))[1:] / np.bincount(left)[1:]).sum()
        efron = np.log(rest + tied.mean() * np.arange(1, size + 1)).sum()
        rows.append([np.log(tied).sum() - likelihood(log_weights)[0] - exact, efron - exact])
    return np.abs(rows).mean(axis=0)


if __name__ == "__main__":
    rng = np.random.default_rng(1)
    print_table(
        {"Tied": size, "sd of log-weights": sd, "bayesrank": f"{ours:.3f}", "Efron": f"{efron:.3f}"}
        for size, sd in product([9, 15], [0.5, 1, 2])
        for ours, efron in [errors(size, sd, rng)]
    )
