"""From evidence to labelled draws."""

from collections.abc import Callable

import numpy as np
import xarray as xr
from scipy.special import log_softmax

from bayesrank.models.evidence import Evidence
from bayesrank.sampling.builders import Kind, build, kind_of, model_coords, model_data
from bayesrank.sampling.centring import centred_strata, normal_approximation
from bayesrank.sampling.nuts import draw
from bayesrank.sampling.problem import Arrays, Problem, Tuning

_RECORDED: dict[str, dict[str, tuple[str, ...]]] = {
    "flat": {"log_weights": ("algorithm",)},
    "strata": {
        "stratum_log_weights": ("stratum", "algorithm"),
        "population_log_weights": ("algorithm",),
        "tau": (),
    },
    "covariates": {"centre_log_weights": ("algorithm",), "slopes": ("covariate", "algorithm")},
}
_TUNING = {
    "flat": Tuning(warm_up=100, target_accept=0.8),
    "covariates": Tuning(warm_up=150, target_accept=0.8),
    "strata": Tuning(warm_up=300, target_accept=0.85),
}


def draw_posterior(
    evidence: Evidence, *, report: Callable[[float], None], announce: bool
) -> tuple[xr.Dataset, xr.Dataset]:
    """The posterior and the sampler's statistics. Independent strata are not fitted here."""
    kind, settings, coords = kind_of(evidence), evidence.settings, model_coords(evidence)
    sizes = {dim: len(labels) for dim, labels in coords.items()}
    start, data = _start(sizes), model_data(evidence)
    if kind.structure == "strata":
        data |= normal_approximation(evidence, data["prior"])
    problem = Problem(
        key=kind,
        build=lambda: build(evidence),
        data=data,
        start=start,
        recorded={name: [sizes[dim] for dim in dims] for name, dims in _recorded(kind).items()},
        tuning=_TUNING[kind.structure],
        substitutions=lambda model: [centred_strata(model)] if kind.structure == "strata" else [],
        standardised=["z_zerosum__"] if kind.structure == "strata" else [],
    )
    values, sampled = draw(
        problem,
        chains=settings.chains,
        draws=settings.draws,
        seed=settings.seed,
        report=report,
        announce=announce,
    )
    variables = {
        name: (("chain", "draw", *dims), values[name]) for name, dims in _recorded(kind).items()
    }
    index = {"chain": np.arange(settings.chains), "draw": np.arange(settings.draws)}
    labels = {dim: np.array(names, dtype=object) for dim, names in coords.items()}
    posterior = xr.Dataset(variables, {**index, **labels})
    if kind.structure == "strata":
        posterior["new_stratum_log_weights"] = _new_stratum(posterior, settings.seed)
    statistics = {name: (("chain", "draw"), values) for name, values in sampled.items()}
    return posterior, xr.Dataset(statistics, index)


def _recorded(kind: Kind) -> dict[str, tuple[str, ...]]:
    return {**_RECORDED[kind.structure], **({"concentration": ()} if kind.learned_prior else {})}


def _start(sizes: dict[str, int]) -> Arrays:
    """Equal weights. PyMC's own initial point would cost a compilation for each study."""
    n_free = sizes["algorithm"] - 1
    shapes = {
        "concentration_log__": (),
        "weights_simplex__": (n_free,),
        "population_weights_simplex__": (n_free,),
        "centre_weights_simplex__": (n_free,),
        "tau_log__": (),
        "z_zerosum__": (sizes.get("stratum", 0), n_free),
        "slopes_zerosum__": (sizes.get("covariate", 0), n_free),
    }
    return {name: np.zeros(shape) for name, shape in shapes.items()}


def _new_stratum(posterior: xr.Dataset, seed: int) -> xr.DataArray:
    """One unseen stratum per draw. The softmax removes the noise's mean, so it is zero-sum."""
    population = posterior["population_log_weights"]
    noise = np.random.default_rng([seed, 1]).normal(size=population.shape)
    shifted = population.values + posterior["tau"].values[..., None] * noise
    return population.copy(data=log_softmax(shifted, axis=-1))
