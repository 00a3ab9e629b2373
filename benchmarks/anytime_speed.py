"""50 efforts of 30 instances x 8 algorithms, against 50 fits of a hand-written PyMC model.

    python benchmarks/anytime_speed.py [--by-hand N]

Both sides draw 4 chains of 1,000 in one process, with warm disk caches, and are timed in CPU
seconds. Ours includes its one compilation. With N below 50, N evenly spaced efforts are fitted by
hand and their time is scaled up.
"""

import argparse
import logging
import time
import warnings

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from bayesrank.anytime import prob_best_curves
from bayesrank.data.logs.results import results_from_traces

N_INSTANCES, N_ALGORITHMS = 30, 8
EFFORTS = np.geomspace(10, 1e6, 50)


def simulated(rng, n_instances=N_INSTANCES):
    """Fresh rankings at every effort, from weights whose order slowly reverses."""
    shape = (n_instances, N_ALGORITHMS, len(EFFORTS))
    instance, algorithm, moment = np.indices(shape).reshape(3, -1)
    log_weights = np.outer(np.linspace(0, -3, N_ALGORITHMS), np.linspace(1, -1, len(EFFORTS)))
    return results_from_traces(
        algorithm=algorithm,
        instance=instance,
        run=None,
        score=(log_weights + rng.gumbel(size=shape)).ravel() + 100 * moment,
        efforts={"evaluations": EFFORTS[moment]},
        higher_is_better=True,
    )


def by_hand(results):
    orderings = np.argsort(-results.scores.values[..., 0], axis=1)
    with pm.Model():
        weights = pm.Dirichlet("weights", np.ones(N_ALGORITHMS))
        ordered = weights[orderings]
        remaining = pt.cumsum(ordered[:, ::-1], axis=1)
        pm.Potential("rankings", pt.log(ordered).sum() - pt.log(remaining).sum())
        draws = pm.sample(1000, chains=4, cores=1, random_seed=1, progressbar=False)
    return draws.posterior["weights"].values.mean(axis=(0, 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--by-hand", type=int, default=len(EFFORTS), metavar="N")
    chosen = np.linspace(0, len(EFFORTS) - 1, parser.parse_args().by_hand).round().astype(int)
    warnings.simplefilter("ignore")
    logging.getLogger("pymc").setLevel(logging.ERROR)
    results = simulated(np.random.default_rng(1))

    start = time.process_time()
    curves = prob_best_curves(results, efforts=EFFORTS, rng=1, progress=False).data
    ours = time.process_time() - start

    by_hand(results)  # fills the caches
    start = time.process_time()
    expected = [by_hand(results.at(effort)) for effort in EFFORTS[chosen]]
    theirs = (time.process_time() - start) * len(EFFORTS) / len(chosen)
    gap = np.abs(curves["prob_best"].values[chosen] - expected).max()
    print(f"PyMC {pm.__version__}; {int(curves['converged'].sum())} of our 50 fits converged")
    print(
        f"ours {ours:.1f} s, by hand {theirs:.1f} s (from {len(chosen)} fits): {ours / theirs:.3f}"
    )
    print(f"largest difference in prob_best: {gap:.4f}")


if __name__ == "__main__":
    main()
