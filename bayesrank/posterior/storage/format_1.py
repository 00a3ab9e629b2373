"""Format 1 held neither the model's description nor the rankings, and kept strata as weights."""

from collections.abc import Mapping
from typing import Any

import xarray as xr

from bayesrank.models.description import Model
from bayesrank.models.groups import Focus
from bayesrank.models.terms import CovariatesTerm, StrataTerm
from bayesrank.models.terms.strata import STRATUM


def migrated_posterior(posterior: xr.Dataset) -> xr.Dataset:
    """With the strata's standardised deviations."""
    if "tau" not in posterior:
        return posterior

    def deviations(name: str) -> xr.DataArray:
        difference = posterior[name] - posterior["population_log_weights"]
        return (difference - difference.mean("algorithm")) / posterior["tau"]

    return posterior.assign(
        z=deviations("stratum_log_weights"), new_z=deviations("new_stratum_log_weights")
    )


def migrated_focus(saved: Mapping[str, Any] | None, model: Model) -> Focus:
    """From its `kind`, its `label`, and the strata in `groups` or the covariates' `values`."""
    if saved is None:
        return Focus()
    if saved["kind"] == "new stratum":
        return model.need(StrataTerm).unseen(Focus())
    if saved["kind"] == "strata":
        kept = {STRATUM: tuple(saved["groups"])}
        return Focus(kept=kept, labels={StrataTerm.name: saved["label"]})
    term = model.need(CovariatesTerm)
    fixed = {term.column(c): saved["values"][c.descriptor] for c in term.covariates}
    return Focus(fixed=fixed, labels={term.name: saved["label"]})
