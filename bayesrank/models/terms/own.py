"""Log-weights that a PyMC model of the user's gives, with priors that only it knows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesrank._core.errors import InputError
from bayesrank._core.formatting import value_text
from bayesrank.data.results import Results
from bayesrank.data.selection import as_list, matching_instances
from bayesrank.models.groups import Focus, Groups
from bayesrank.models.parameters import Basis, Part, Variable
from bayesrank.models.settings import Settings
from bayesrank.models.terms.strata import STRATUM
from bayesrank.models.terms.term import Term

ROW = "row"
_STAGES = ("first_strengths", "strengths")


@dataclass(frozen=True, kw_only=True)
class OwnTerm(Term):
    """All of each stage's log-weights, in `n_rows` sets. Each instance follows one of them."""

    name = "own"
    lacking = "This fit is not of a model of your own."
    rows = (ROW,)

    n_rows: int
    n_stages: int

    @classmethod
    def of(cls, results: Results, settings: Settings) -> None:
        return None

    @property
    def parts(self) -> list[Part]:
        return [
            Part(
                term=self.name,
                variable=Variable(name=name, prior=None, dims=(ROW, "algorithm")),
                loadings=tuple(int(other == stage) for other in range(self.n_stages)),
            )
            for stage, name in enumerate(_STAGES[-self.n_stages :])
        ]

    @property
    def coords(self) -> dict[str, list[str]]:
        return {ROW: [str(row) for row in range(self.n_rows)]}

    def basis(self, groups: Groups) -> Basis:
        rows = groups.columns.get(ROW, np.zeros(len(groups), dtype=int))
        return Basis(rows=rows[:, None], values=np.ones((len(groups), 1)))

    def select(
        self, focus: Focus, values: dict[str, Any], results: Results, groups: Groups
    ) -> Focus:
        if STRATUM in groups.columns:
            return focus
        said = [f"{name}={' or '.join(map(value_text, as_list(x)))}" for name, x in values.items()]
        label = ", ".join(filter(None, [focus.label, *said]))
        matching, of_instance = (
            matching_instances(results, values),
            groups.columns[ROW][groups.of_instance],
        )
        values.clear()
        rows = np.intersect1d(of_instance[matching], focus.kept.get(ROW, of_instance))
        if not len(rows) or np.isin(of_instance[~matching], rows).any():
            raise InputError(f"The model has no weights for just the instances with {label}.")
        return focus.narrowed(self.name, label, kept={ROW: tuple(rows.tolist())})

    def scope(self, focus: Focus, groups: Groups) -> str:
        n_strata = len(np.unique(groups.columns.get(STRATUM, [0])))
        if len(groups) == n_strata:
            return ""
        return f"averaged over the {len(groups):,} sets of weights of the observed instances"

    def methods(self, algorithms: tuple[str, ...]) -> list[str]:
        sets = f", in {self.n_rows:,} sets for different instances," * (self.n_rows > 1)
        return [
            f"The log-weights{sets} came from a PyMC model of our own, whose priors are not "
            "described here."
        ]
