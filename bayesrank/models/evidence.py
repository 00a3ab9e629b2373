"""A study together with the settings of its fit: all that the model is given."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesrank._core.arrays import Floats, Ints
from bayesrank.data.descriptors.covariates import CovariateDesign, design_of
from bayesrank.data.descriptors.strata import Strata, stratify
from bayesrank.data.rankings.from_scores import to_rankings
from bayesrank.data.rankings.gaps import gaps_as_failures
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.data.results import Results
from bayesrank.data.selection import subset
from bayesrank.models.settings import Settings


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    """Instances fall into groups that have the same weights: strata, covariate values, or one."""

    results: Results
    settings: Settings

    @cached_property
    def ranked_results(self) -> Results:
        """The results with `missing=` applied."""
        return gaps_as_failures(self.results) if self.settings.missing == "worst" else self.results

    @cached_property
    def rankings(self) -> Rankings:
        """The rankings that the model sees."""
        settings, combine_runs = self.settings, self.settings.combine_runs
        # A stratum of one instance has weights of its own, of which its runs are the evidence.
        if self.by_instance and combine_runs == "weight":
            combine_runs = "pool"
        return to_rankings(
            self.ranked_results,
            depth=settings.depth,
            combine_runs=combine_runs,
            tolerance=settings.tolerance,
        )

    @cached_property
    def strata(self) -> Strata | None:
        """The strata of `by=`."""
        return stratify(self.results, self.settings.by) if self.settings.by else None

    @property
    def by_instance(self) -> bool:
        """Whether every stratum is a single instance."""
        return self.strata is not None and len(self.strata.values) == len(self.results.instances)

    @cached_property
    def design(self) -> CovariateDesign | None:
        """The design of `covariates=`."""
        terms = self.settings.covariates
        return design_of(self.results, terms) if terms else None

    @cached_property
    def instance_group(self) -> Ints:
        """Each instance's group."""
        groups = self.design.groups if self.design else self.strata
        return groups.of_instance if groups else np.zeros(len(self.results.instances), dtype=int)

    @cached_property
    def shares(self) -> Floats:
        """How much each group counts in the overall answer."""
        if not self.strata:
            return self._observed_shares
        shares = np.array(self.settings.shares or np.ones(len(self.strata.values)))
        return np.asarray(shares / shares.sum())

    @property
    def has_observed_shares(self) -> bool:
        """Whether each group counts by its number of instances."""
        return bool(np.allclose(self.shares, self._observed_shares, rtol=1e-12, atol=0))

    @property
    def _observed_shares(self) -> Floats:
        sizes = np.bincount(self.instance_group, self.results.data["count"].values)
        return np.asarray(sizes / sizes.sum())

    def of_stratum(self, stratum: int, seed: int) -> "Evidence":
        """One stratum as a flat study, with the very rankings that it has in the whole."""
        keep = self.instance_group == stratum
        rankings = self.rankings.take(keep[self.rankings.instance_index])
        everyone = np.ones(len(self.results.algorithms), dtype=bool)
        part = Evidence(
            results=subset(replace(self.ranked_results, traces=None), keep, everyone),
            settings=replace(self.settings, by=(), independent=False, shares=None, seed=seed),
        )
        renumbered = (np.cumsum(keep) - 1)[rankings.instance_index]
        vars(part)["rankings"] = replace(rankings, instance_index=renumbered)
        return part
