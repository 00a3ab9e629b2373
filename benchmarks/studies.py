"""Simulated studies with known weights, shared by the scripts on calibration and checks."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_softmax, ndtr

import bayesrank as br
from bayesrank.data.results import from_records

Floats = np.ndarray


def evenly_spread(n_algorithms: int, spread: float) -> Floats:
    """Normalised log-weights that fall evenly by `spread` from the first to the last."""
    return log_softmax(np.linspace(0, -spread, n_algorithms))


def from_flat_prior(n_algorithms: int, rng: np.random.Generator) -> Floats:
    """Log-weights from the default prior."""
    return np.log(rng.dirichlet(np.ones(n_algorithms)))


def scores_from(
    log_weights: Floats,
    n_instances: int,
    rng: np.random.Generator,
    *,
    runs: int = 1,
    correlation: float = 0.0,
) -> Floats:
    """Scores of shape (instance, algorithm, run), each run of which is ranked as the model says.

    `log_weights` has one row, or one per instance. `correlation` is that of the normal copula
    between an algorithm's runs on one instance.
    """
    shape = (n_instances, log_weights.shape[-1])
    shared, own = rng.normal(size=(*shape, 1)), rng.normal(size=(*shape, runs))
    normal = correlation**0.5 * shared + (1 - correlation) ** 0.5 * own
    return np.asarray(log_weights[..., None] - np.log(-np.log(ndtr(normal))))


def as_results(
    scores: Floats, *, counts: Floats | None = None, **descriptors: Iterable[Any]
) -> br.Results:
    """Results in which higher is better, with the algorithms named a0, a1, ..."""
    instance, algorithm, run = np.indices(scores.shape).reshape(3, -1)
    names = [f"a{number}" for number in range(scores.shape[1])]
    return from_records(
        algorithm=pd.Categorical.from_codes(algorithm, names),
        instance=instance,
        run=run,
        score=scores.ravel(),
        higher_is_better=True,
        count=counts,
        descriptors=pd.DataFrame(descriptors) if descriptors else None,
    )


def quiet_fit(results: br.Results, rng: np.random.Generator | int, **options: Any) -> br.Fit:
    """A fit that keeps its warnings to itself. They are still in `fit.warnings`."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", br.BayesrankWarning)
        return br.fit(results, rng=rng, progress=False, **options)


def warns_of(fit: br.Fit, words: str) -> bool:
    """Whether one of the fit's warnings holds these words."""
    return any(words in str(warning) for warning in fit.warnings)


def print_table(rows: Iterable[Mapping[str, Any]]) -> None:
    """Print rows as a Markdown table, each as soon as it is ready."""
    for number, row in enumerate(rows):
        if number == 0:
            print(f"| {' | '.join(row)} |\n|{'---|' * len(row)}")
        print(f"| {' | '.join(map(str, row.values()))} |", flush=True)
    print()
