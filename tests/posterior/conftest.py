import numpy as np
import pytest
import xarray as xr
from scipy.special import log_softmax

from bayesrank.data.results import Results
from bayesrank.models.evidence import evidence_of
from bayesrank.models.settings import Settings
from bayesrank.posterior.fit import Fit
from bayesrank.posterior.state import WEIGHT_DIMS, FitState


def _fit_from_draws(log_weights, results=None, *, diverging=0, **settings):
    log_weights = log_softmax(np.asarray(log_weights, dtype=float), axis=-1)
    chains, draws, n_algorithms = *log_weights.shape[:2], log_weights.shape[-1]
    by_instance = log_weights.ndim == 4
    if results is None:
        n_instances = log_weights.shape[2] if by_instance else 2
        names = [f"a{number}" for number in range(n_algorithms)]
        results = Results.from_orderings([names] * n_instances)
    if by_instance:
        settings = {"by": ("instance",), "independent": True, **settings}
    options = Settings(prior=(1.0,) * n_algorithms, chains=chains, draws=draws, **settings)
    evidence = evidence_of(results, options)
    coords = {"chain": np.arange(chains), "draw": np.arange(draws)}
    divergent = (np.arange(chains * draws) < diverging).reshape(chains, draws)
    stats = xr.Dataset({"diverging": (WEIGHT_DIMS[:2], divergent)}, coords)
    coords["algorithm"] = list(results.algorithms)
    prefix, dims = "", WEIGHT_DIMS
    if by_instance:
        prefix, dims = "stratum_", ("chain", "draw", "stratum", "algorithm")
        coords["stratum"] = evidence.model.coords["stratum"]
    variables = {"weights": np.exp(log_weights), "log_weights": log_weights}
    posterior = xr.Dataset({prefix + name: (dims, v) for name, v in variables.items()}, coords)
    state = FitState(
        evidence=evidence, posterior=posterior, sample_stats=stats, versions={"bayesrank": "0"}
    )
    return Fit(state.completed())


@pytest.fixture(scope="session")
def fit_from_draws():
    """Make a fit from log-weights of shape (chain, draw, [stratum,] algorithm)."""
    return _fit_from_draws


@pytest.fixture(scope="session")
def dirichlet_fit():
    """Make a fit whose posterior is a known Dirichlet distribution."""

    def make(concentration, results=None, *, draws=1000, **settings):
        weights = np.random.default_rng(1).dirichlet(concentration, (4, draws))
        return _fit_from_draws(np.log(weights), results, **settings)

    return make
