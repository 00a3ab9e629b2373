"""All that a `Fit` holds, and the views of it that queries and checks read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import xarray as xr
from scipy.special import log_softmax, logsumexp

from bayesrank._core.arrays import Bools, Floats, Ints
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.data.results import Results
from bayesrank.data.selection import subset
from bayesrank.models.evidence import Evidence

UNCOVERED = -1
WEIGHT_DIMS = ("chain", "draw", "algorithm")


@dataclass(frozen=True, kw_only=True)
class Focus:
    """The part of a model that a fit answers for, where that is not the whole study.

    `groups` are the positions of the strata, or of the observed covariate values, that it covers,
    and `values` the covariates' values. `label` reads like "Size=5000".
    """

    kind: Literal["strata", "new stratum", "covariates"]
    label: str
    groups: tuple[int, ...] = ()
    values: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class Mixture:
    """A new instance falls into a group with chance `shares`, and is ranked by its weights.

    The flat model has one group. Whatever concerns a new instance is the share-weighted mean of
    the groups' probabilities, and never comes from their mean weights.

    Attributes
    ----------
    log_weights : ndarray of shape (chain, draw, group, algorithm)
        Each group's weights add up to 1.
    instance_group : ndarray of shape (n_instances,)
        The group of each instance of the whole study, or `UNCOVERED`.
    """

    log_weights: Floats
    shares: Floats
    instance_group: Ints


@dataclass(frozen=True, kw_only=True, eq=False)
class FitState:
    """The evidence and the draws.

    `posterior` always has `weights` and `log_weights`, which are those of `focus`. With strata it
    has `stratum_weights` and `stratum_log_weights`, and if they are hierarchical also
    `population_log_weights`, `new_stratum_log_weights` and `tau`. With covariates it has
    `centre_log_weights` and `slopes`, and with a learned prior `concentration`.
    `sample_stats` has `diverging`, `energy`, `lp`, `n_steps`, `step_size` and `tree_depth`.
    """

    evidence: Evidence
    posterior: xr.Dataset
    sample_stats: xr.Dataset
    versions: Mapping[str, str]
    focus: Focus | None = None

    @cached_property
    def mixture(self) -> Mixture:
        """The groups that the answer covers."""
        evidence, focus = self.evidence, self.focus
        groups = np.arange(len(evidence.shares)) if focus is None else np.array(focus.groups, int)
        renumbered = np.full(len(evidence.shares), UNCOVERED)
        renumbered[groups] = np.arange(len(groups))
        shares = evidence.shares[groups] if len(groups) > 1 else np.ones(1)
        return Mixture(
            log_weights=self._group_log_weights(),
            shares=shares / shares.sum(),
            instance_group=renumbered[evidence.instance_group],
        )

    @property
    def covered(self) -> Bools:
        """Which instances the answer covers. A new stratum or covariate value covers none."""
        group = self.evidence.instance_group
        return np.isin(group, self.focus.groups) if self.focus else np.ones(len(group), dtype=bool)

    @cached_property
    def rankings(self) -> Rankings:
        """The rankings of the covered instances; `instance_index` refers to the whole study."""
        rankings = self.evidence.rankings
        return rankings.take(self.covered[rankings.instance_index]) if self.focus else rankings

    @cached_property
    def results(self) -> Results:
        """The results of the covered instances, or the whole study if there are none."""
        study = self.evidence.results
        if self.covered.all() or not self.covered.any():
            return study
        return subset(study, self.covered, np.ones(len(study.algorithms), dtype=bool))

    def focused(self, focus: Focus | None) -> "FitState":
        """The state whose `weights` are the share-weighted mean over the groups of `focus`."""
        mixture = replace(self, focus=focus).mixture
        with np.errstate(divide="ignore"):
            log_shares = np.log(mixture.shares)[:, None]
        log_weights = np.stack([logsumexp(c + log_shares, axis=1) for c in mixture.log_weights])
        posterior = self.posterior.assign(
            weights=(WEIGHT_DIMS, np.exp(log_weights)), log_weights=(WEIGHT_DIMS, log_weights)
        )
        return replace(self, posterior=posterior, focus=focus)

    def log_weights_at(self, design_matrix: Floats) -> Floats:
        """Log-weights of shape (chain, draw, point, algorithm) at standardised covariate values."""
        centre, slopes = (self.posterior[name].values for name in ("centre_log_weights", "slopes"))
        return np.asarray(log_softmax(centre[:, :, None] + design_matrix @ slopes, axis=-1))

    def _group_log_weights(self) -> Floats:
        design, focus = self.evidence.design, self.focus
        if design:
            return self.log_weights_at(
                design.matrix(focus.values if focus else design.groups.values)
            )
        if not self.evidence.strata:
            return self.posterior["log_weights"].values[:, :, None]
        if focus and focus.kind == "new stratum":
            return self.posterior["new_stratum_log_weights"].values[:, :, None]
        log_weights = self.posterior["stratum_log_weights"].values
        return log_weights[:, :, list(focus.groups)] if focus else log_weights
