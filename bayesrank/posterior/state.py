"""All that a `Fit` holds, and the views of it that queries and checks read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import xarray as xr

from bayesrank._core.arrays import Bools, Floats
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.data.results import Results
from bayesrank.data.selection import subset
from bayesrank.models.description import Model
from bayesrank.models.evidence import Evidence
from bayesrank.models.groups import UNCOVERED, Focus
from bayesrank.models.terms import StrataTerm
from bayesrank.posterior.mixture import Mixture

WEIGHT_DIMS = ("chain", "draw", "algorithm")


@dataclass(frozen=True, kw_only=True, eq=False)
class FitState:
    """The evidence and the draws.

    `posterior` has the model's variables, and `weights` and `log_weights`, which are those of
    `focus`. `completed` says what else. `own` holds ArviZ's groups of a user's own model.
    """

    evidence: Evidence
    posterior: xr.Dataset
    sample_stats: xr.Dataset
    versions: Mapping[str, str]
    focus: Focus = field(default_factory=Focus)
    own: Mapping[str, xr.Dataset] = field(default_factory=dict)

    @property
    def model(self) -> Model:
        """The description of the model."""
        return self.evidence.model

    @cached_property
    def mixture(self) -> Mixture:
        """The groups that the answer covers."""
        draws = {
            str(name): variable.values.reshape(-1, *variable.shape[2:])
            for name, variable in self.posterior.variables.items()
            if variable.ndim > 1
        }
        return Mixture(model=self.model, groups=self.model.groups.within(self.focus), draws=draws)

    def mixture_at(self, focus: Focus) -> Mixture:
        """The groups of another focus."""
        return replace(self.mixture, groups=self.model.groups.within(focus))

    @property
    def covered(self) -> Bools:
        """Which instances the answer covers. A new stratum or covariate value covers none."""
        return self.mixture.groups.of_instance != UNCOVERED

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

    def focused(self, focus: Focus) -> "FitState":
        """The state whose `weights` are the share-weighted mean over the groups of `focus`."""
        weights = self._labelled("weights", self.mixture_at(focus).overall())
        return replace(self, posterior=self.posterior.assign(weights), focus=focus)

    def completed(self) -> "FitState":
        """Given the draws of the model's variables, add what follows from them.

        That is the weights that were recorded as logarithms, `weights`, and with strata each one's
        `stratum_weights` and, unless they are independent, an unseen stratum per draw.
        """
        model, posterior = self.model, self.posterior.copy()
        rng = np.random.default_rng([self.evidence.settings.fixed_seed, 1])
        for part in model.parts:
            name = part.variable.name
            if name not in posterior:
                posterior[name] = np.exp(posterior[part.variable.recorded])
            if model.term_of(part).partitions and f"new_{name}" not in posterior:
                shape = [posterior.sizes[dim] for dim in WEIGHT_DIMS]
                posterior[f"new_{name}"] = (WEIGHT_DIMS, part.variable.draw_row(shape, rng))
        state, strata = replace(self, posterior=posterior), model.find(StrataTerm)
        derived: dict[str, xr.Variable] = {}
        if strata and "stratum_weights" not in posterior:
            each = [strata.one(Focus(), stratum) for stratum in strata.covered(Focus())]
            by_stratum = np.stack([state.mixture_at(one).overall() for one in each], axis=1)
            derived |= self._labelled("stratum_weights", by_stratum, "stratum")
        if strata and strata.parts and "new_stratum_log_weights" not in posterior:
            unseen = state.mixture_at(strata.unseen(Focus())).overall()
            derived |= self._labelled("new_stratum_weights", unseen)
        state = replace(state, posterior=posterior.assign(derived))
        return state if "weights" in posterior else state.focused(self.focus)

    def _labelled(self, name: str, logs: Floats, *dims: str) -> dict[str, xr.Variable]:
        shape = (self.posterior.sizes["chain"], self.posterior.sizes["draw"], *logs.shape[1:])
        variable = xr.Variable(("chain", "draw", *dims, "algorithm"), logs.reshape(shape))
        return {
            name: variable.copy(data=np.exp(variable.data)),
            name.replace("weights", "log_weights"): variable,
        }
