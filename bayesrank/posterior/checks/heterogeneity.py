"""Which descriptors explain where an algorithm wins more or less than the model expects."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from bayesrank._core.arrays import Floats, Ints, distinct_rows
from bayesrank.posterior.checks.study_design import rankings_as_trials
from bayesrank.posterior.observed import first_places
from bayesrank.posterior.state import FitState

_SIGNIFICANCE, _LEAST_EXPLAINED = 0.01, 0.2
_FEWEST_PER_STRATUM, _MOST_PAIRED = 3, 4


def telling_descriptors(state: FitState, algorithm: int) -> str:
    """The `by=` or `covariates=` that best explains its wins by the BIC, if an F-test agrees."""
    instance, residual = _residuals(state, algorithm)
    settings, descriptors = state.evidence.settings, state.evidence.results.descriptors
    table, n = descriptors.iloc[instance].dropna(axis=1), len(instance)
    if not set(settings.by) <= set(table) or not residual.any():
        return ""
    free = [str(name) for name in table if name not in settings.by]
    trials: dict[str, tuple[float, float, float]] = {}

    def tried(option: str, terms: tuple[str, ...], fitted: Floats, size: int) -> float:
        if not 1 < size <= n / _FEWEST_PER_STRATUM:
            return np.inf
        left = max(((residual - fitted) ** 2).sum() / (residual**2).sum(), 1e-9)
        pvalue = fdtrc(size - 1, n - size, max(1 / left - 1, 0) * (n - size) / (size - 1))
        trials[keyword(option, terms)] = bic, *_ = n * np.log(left) + size * np.log(n), pvalue, left
        return float(bic)

    def as_strata(*names: str) -> float:
        terms = (*settings.by, *names)
        cell = distinct_rows(np.column_stack([pd.factorize(table[t])[0] for t in terms]))[1]
        means = np.bincount(cell, residual) / np.bincount(cell)
        return tried("by", terms, means[cell], len(means))

    telling = sorted(free, key=as_strata)[:_MOST_PAIRED]
    for pair in combinations(sorted(telling, key=free.index), 2):
        as_strata(*pair)
    used = {term.casefold() for term in settings.covariates}
    for name in free:
        values = table[name].to_numpy()
        if values.dtype.kind not in "iuf" or not np.isfinite(values).all():
            continue
        if len(set(values)) > 2 and not {name.casefold(), f"log({name.casefold()})"} & used:
            logarithmic = values.min() > 0 and values.max() > 10 * values.min()
            term, x = (f"log({name})", np.log(values)) if logarithmic else (name, values)
            x = x - x.mean()
            tried("covariates", (*settings.covariates, term), x * (x @ residual) / (x @ x), 2)
    for option in sorted(trials, key=trials.__getitem__):
        _, pvalue, left = trials[option]
        if pvalue < _SIGNIFICANCE / len(trials) and left < 1 - _LEAST_EXPLAINED:
            return option
    return ""


def keyword(option: str, terms: tuple[str, ...]) -> str:
    """As messages name it."""
    quoted = ", ".join(f'"{term}"' for term in terms)
    return f"`{option}={quoted if len(terms) == 1 else f'[{quoted}]'}`"


def _residuals(state: FitState, algorithm: int) -> tuple[Ints, Floats]:
    """The instances on which it ran, and its centred share of wins less that of the weights."""
    rankings, mixture = rankings_as_trials(state), state.mixture
    row, place = np.nonzero(rankings.order == algorithm)
    first, count = first_places(rankings)[row], rankings.count[row]
    instance, which = np.unique(rankings.instance_index[row], return_inverse=True)
    won = first[np.arange(len(row)), place] / first.sum(axis=1)
    weight = np.exp(mixture.spread(100)[0, ..., algorithm]).mean(axis=0)
    share = np.bincount(which, count * won) / np.bincount(which, count)
    residual = share - weight[mixture.groups.of_instance[instance]]
    return instance, residual - residual.mean()
