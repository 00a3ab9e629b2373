"""The hierarchical model of cross-validation on several data sets (Corani et al., 2017).

    fold differences of data set i ~ normal(delta_i, sigma_i), with a common correlation
    delta_i ~ Student-t(nu, centre, spread)      nu - 1 ~ gamma(shape, rate)

The other priors are uniform. The folds enter by their mean and their sum of squares. Student's t is
a normal with a gamma precision, given which delta_i is integrated out: that leaves no funnel.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from scipy.special import logit

from bayesrank._core.arrays import Floats
from bayesrank.sampling.nuts import Problem, Tuning, draw

SHAPE, RATE = (1.0, 2.0), (0.01, 0.1)
# Standard deviations are uniform up to this many times their observed size.
WIDEST = 1000.0


def draw_hierarchy(
    mean: Floats,
    sd: Floats,
    n_folds: Floats,
    correlation: Floats,
    *,
    largest: float,
    chains: int,
    draws: int,
    seed: int,
    report: Callable[[float], None],
    announce: bool,
) -> tuple[dict[str, Floats], int]:
    """Draws (chain, draw, ...) of `centre`, `spread`, `nu` and `delta`, and how many diverged.

    `mean` and `sd` are those of each data set's differences. The centre lies within `largest`.
    """
    scale = sd / np.sqrt(1 - correlation)
    error = scale * np.sqrt((1 + (n_folds - 1) * correlation) / n_folds)
    unit = max(float(mean.std()), float(error.min()))
    data = {
        "mean": mean / unit,
        "error": error / unit,
        "df": n_folds - 1.0,
        "widest": WIDEST * sd.mean() / scale,
        "largest": np.array(largest / unit),
    }
    start = {
        "location_interval__": logit((np.median(mean) / largest * 0.99 + 1) / 2),
        "width_interval__": logit(0.5 / WIDEST),
        "noise_interval__": logit(np.minimum(1 / data["widest"], 0.5)),
        "shape_interval__": 0.0,
        "rate_interval__": 0.0,
        "excess_log__": -1.0,
        "z": np.zeros(len(mean)),
    }
    per_set = (len(mean),)
    problem = Problem(
        key=__name__,
        build=partial(_build, data),
        data=data,
        start={name: np.asarray(value) for name, value in start.items()},
        recorded={"centre": (), "spread": (), "nu": (), "between": per_set, "within": per_set},
        tuning=Tuning(warm_up=400, target_accept=0.9),
        standardised=["z"],
    )
    drawn, statistics = draw(
        problem, chains=chains, draws=draws, seed=seed, report=report, announce=announce
    )
    centre, within = drawn["centre"][..., None], drawn["within"]
    trust = drawn["between"] / (drawn["between"] + within)
    noise = np.random.default_rng([seed, 1]).standard_normal(trust.shape)
    delta = centre + trust * (data["mean"] - centre) + np.sqrt(trust * within) * noise
    scaled = {"centre": drawn["centre"], "spread": drawn["spread"], "delta": delta}
    found = {name: unit * values for name, values in scaled.items()}
    return {**found, "nu": drawn["nu"]}, int(statistics["diverging"].sum())


def _build(values: dict[str, Floats]) -> pm.Model:
    with pm.Model() as model:
        data = {name: pm.Data(name, value) for name, value in values.items()}
        per_set = data["mean"].shape
        centre = pm.Deterministic("centre", pm.Uniform("location", -1, 1) * data["largest"])
        spread = pm.Deterministic("spread", pm.Uniform("width", 0, 1) * WIDEST)
        excess = pm.Gamma("excess", pm.Uniform("shape", *SHAPE), 1)
        nu = pm.Deterministic("nu", 1 + excess / pm.Uniform("rate", *RATE))
        # Each sigma_i, over its estimate from the folds' spread.
        sigma = pm.Uniform("noise", 0, 1, shape=per_set) * data["widest"]
        pm.Potential("squares", -data["df"] * (pt.log(sigma) + 0.5 / sigma**2))
        # Precisions are gamma(nu / 2, nu / 2), on a scale that is about standard whatever nu is.
        half = nu / 2
        log_precision = pm.Flat("z", shape=per_set) / pt.sqrt(half)
        constant = (half - 0.5) * pt.log(half) - pt.gammaln(half)
        pm.Potential("precisions", constant + half * (log_precision - pt.exp(log_precision)))
        between = pm.Deterministic("between", spread**2 * pt.exp(-log_precision))
        within = pm.Deterministic("within", (sigma * data["error"]) ** 2)
        pm.Normal("means", centre, pt.sqrt(between + within), observed=data["mean"])
    return model
