"""The models as a PyMC user writes them, to compare with.

As a script, it reads a wide CSV (lower is better), samples, and prints ArviZ's summary.
"""

import sys

import arviz as az
import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt


def add_likelihood(ordered_weights):
    remaining = pt.cumsum(ordered_weights[:, ::-1], axis=1)
    pm.Potential("rankings", pt.log(ordered_weights).sum() - pt.log(remaining).sum())


def sample(seed, **options):
    # PyMC's default takes half of the cores for hyperthreads, which would idle one of two.
    options = {"draws": 1000, "cores": 2, **options}
    return pm.sample(chains=4, random_seed=seed, progressbar=False, **options)


def fit_flat(orderings, seed, **options):
    with pm.Model():
        add_likelihood(pm.Dirichlet("weights", np.ones(orderings.shape[1]))[orderings])
        return sample(seed, **options)


def fit_hierarchical(orderings, stratum, seed, **options):
    shape = (stratum.max() + 1, orderings.shape[1])
    with pm.Model():
        population = pm.Dirichlet("population", np.ones(shape[1]))
        offsets = pm.HalfNormal("tau", 1) * pm.ZeroSumNormal("z", shape=shape)
        weights = pm.math.softmax(pt.log(population) + offsets, axis=-1)
        add_likelihood(pm.Deterministic("stratum_weights", weights)[stratum[:, None], orderings])
        return sample(seed, **options)


def fit_two_stage(orderings, seed, **options):
    size = orderings.shape[1]
    with pm.Model():
        later = pm.Dirichlet("later", np.ones(size))
        departures = pm.HalfNormal("tau", 1) * pm.StudentT("z", nu=4, shape=size)
        first = pm.math.softmax(pm.Normal("power", 1, 0.5) * pt.log(later) + departures)
        pm.Potential("winners", pt.log(pm.Deterministic("weights", first)[orderings[:, 0]]).sum())
        add_likelihood(later[orderings[:, 1:]])
        return sample(seed, **options)


def fit_strata_with_covariate(orderings, stratum, covariate, seed, **options):
    shape = (stratum.max() + 1, orderings.shape[1])
    with pm.Model():
        population = pm.Dirichlet("population", np.ones(shape[1]))
        offsets = pm.HalfNormal("tau", 1) * pm.ZeroSumNormal("z", shape=shape)
        slopes = pm.ZeroSumNormal("slopes", sigma=2, shape=shape[1])
        standard = (covariate - covariate.mean()) / covariate.std()
        logs = pt.log(population) + offsets[stratum] + standard[:, None] * slopes
        weights = pm.math.softmax(logs, axis=-1)
        sizes = np.bincount(stratum)
        pm.Deterministic("stratum_weights", (np.eye(shape[0])[stratum] / sizes).T @ weights)
        add_likelihood(weights[np.arange(len(orderings))[:, None], orderings])
        return sample(seed, **options)


def fit_factors(orderings, levels, seed, **options):
    """`levels` holds, per factor, the level of each algorithm."""
    with pm.Model():
        logs = pm.HalfNormal("tau", 1) * pm.ZeroSumNormal("z", shape=orderings.shape[1])
        for factor, own in enumerate(levels):
            logs += pm.ZeroSumNormal(f"effects_{factor}", sigma=2, shape=len(set(own)))[own]
        add_likelihood(pm.Deterministic("weights", pm.math.softmax(logs))[orderings])
        return sample(seed, **options)


if __name__ == "__main__":
    scores = pd.read_csv(sys.argv[1], index_col=0).to_numpy()
    print(az.summary(fit_flat(np.argsort(scores, axis=1), seed=1)))
