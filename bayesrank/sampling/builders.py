"""The PyMC models: flat, with strata, and with covariates."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.tensor.special import log_softmax

from bayesrank.models.evidence import Evidence
from bayesrank.models.kernels import rows_of
from bayesrank.models.priors import LOG_CONCENTRATION_SD, SLOPE_SD, TAU_SCALE
from bayesrank.sampling.dirichlet import StableDirichlet
from bayesrank.sampling.distribution import PlackettLuce


@dataclass(frozen=True, kw_only=True)
class Kind:
    """What shapes a model's graph. Models of one kind differ in their data alone."""

    structure: Literal["flat", "strata", "independent", "covariates"]
    learned_prior: bool


def kind_of(evidence: Evidence) -> Kind:
    """The kind of model that the settings ask for."""
    settings = evidence.settings
    learned = settings.prior == "learned"
    if settings.by:
        return Kind(
            structure="independent" if settings.independent else "strata", learned_prior=learned
        )
    return Kind(structure="covariates" if settings.covariates else "flat", learned_prior=learned)


def model_data(evidence: Evidence) -> dict[str, NDArray[Any]]:
    """The values of the model's `pm.Data`, by name."""
    rankings, prior = evidence.rankings, evidence.settings.prior
    rows = rows_of(rankings, evidence.instance_group[rankings.instance_index])
    entrants = np.sort(rows.order.view(np.uint32), axis=1).view(np.int32)  # the padding sorts last
    data = {
        "prior": np.ones(len(rankings.algorithms)) if prior == "learned" else np.array(prior),
        "observed_order": rows.order,
        "entrants": entrants,
        "tied": rows.tied.astype(np.int32),
        "depth": rows.n_placed,
        "count": rows.count,
        "group": rows.group,
        "shares": evidence.shares,
    }
    if evidence.design:
        data["design"] = evidence.design.matrix(evidence.design.groups.values)
    return data


def model_coords(evidence: Evidence) -> dict[str, list[str]]:
    """The labels of the model's dimensions."""
    coords = {"algorithm": list(evidence.results.algorithms)}
    if evidence.strata:
        coords["stratum"] = evidence.strata.labels
    if evidence.design:
        coords["covariate"] = [covariate.label for covariate in evidence.design.covariates]
    return coords


def build(evidence: Evidence) -> Any:
    """The `pm.Model`. Every shape follows from its data, so that one compilation serves all."""
    kind, values = kind_of(evidence), model_data(evidence)
    with pm.Model(coords=model_coords(evidence)) as model:
        prior = pm.Data("prior", values["prior"], dims="algorithm")
        if kind.learned_prior:
            per_stratum = {"dims": "stratum"} if kind.structure == "independent" else {}
            concentration = pm.LogNormal("concentration", 0, LOG_CONCENTRATION_SD, **per_stratum)
            prior = prior * concentration[..., None]
        if kind.structure == "flat":
            weights = StableDirichlet("weights", prior, dims="algorithm", shape=prior.shape)
            log_weights = pm.Deterministic("log_weights", pt.log(weights), dims="algorithm")[None]
        else:
            shares = pm.Data("shares", values["shares"])
            if kind.structure == "covariates":
                log_weights = _along_covariates(prior, pm.Data("design", values["design"]))
            else:
                strata = _hierarchical if kind.structure == "strata" else _independent
                log_weights = strata(prior, shares.shape[0])
            overall = pt.logsumexp(pt.log(shares)[:, None] + log_weights, axis=0)
            pm.Deterministic("log_weights", overall, dims="algorithm")
            pm.Deterministic("weights", pt.exp(overall), dims="algorithm")
        pattern = ("group", "entrants", "tied", "depth", "count")
        PlackettLuce(
            "orderings",
            log_weights=log_weights,
            **{name: pm.Data(name, values[name]) for name in pattern},
            observed=pm.Data("observed_order", values["observed_order"]),
        )
    return model


def _hierarchical(prior: Any, n_strata: Any) -> Any:
    dims = ("stratum", "algorithm")
    weights = StableDirichlet("population_weights", prior, dims="algorithm", shape=prior.shape)
    population = pm.Deterministic("population_log_weights", pt.log(weights), dims="algorithm")
    tau = pm.HalfNormal("tau", TAU_SCALE)
    z = pm.ZeroSumNormal("z", shape=(n_strata, prior.shape[0]), dims=dims)
    log_weights = log_softmax(population + tau * z, axis=-1)
    pm.Deterministic("stratum_weights", pt.exp(log_weights), dims=dims)
    return pm.Deterministic("stratum_log_weights", log_weights, dims=dims)


def _independent(prior: Any, n_strata: Any) -> Any:
    dims = ("stratum", "algorithm")
    weights = StableDirichlet(
        "stratum_weights", prior, dims=dims, shape=(n_strata, prior.shape[-1])
    )
    return pm.Deterministic("stratum_log_weights", pt.log(weights), dims=dims)


def _along_covariates(prior: Any, design: Any) -> Any:
    weights = StableDirichlet("centre_weights", prior, dims="algorithm", shape=prior.shape)
    centre = pm.Deterministic("centre_log_weights", pt.log(weights), dims="algorithm")
    shape = (design.shape[1], prior.shape[0])
    slopes = pm.ZeroSumNormal("slopes", SLOPE_SD, shape=shape, dims=("covariate", "algorithm"))
    return log_softmax(centre + (design[:, :, None] * slopes).sum(axis=1), axis=-1)
