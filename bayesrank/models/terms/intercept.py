"""The weights that all instances share, with the Dirichlet prior."""

from dataclasses import dataclass
from typing import Literal, Self

from bayesrank._core.formatting import joined
from bayesrank.data.results import Results
from bayesrank.models.parameters import Part, Variable
from bayesrank.models.settings import Settings
from bayesrank.models.terms.term import Columns, Term

LOG_CONCENTRATION_SD = 1.0


@dataclass(frozen=True, kw_only=True)
class Intercept(Term):
    """`prior` holds a concentration per algorithm. `variable` is what the draws call it."""

    name = "intercept"
    lacking = "This check is not applicable: the model has no Dirichlet prior that we know of."

    prior: tuple[float, ...] | Literal["learned"]
    variable: str

    @classmethod
    def of(cls, results: Results, settings: Settings) -> tuple[Self, Columns] | None:
        if settings.prior is None:
            return None
        roles = {
            "population_weights": settings.by and not settings.independent,
            "centre_weights": settings.covariates,
            "stratum_weights": settings.by,
            "weights": True,
        }
        return cls(prior=settings.prior, variable=next(name for name in roles if roles[name])), {}

    @property
    def parts(self) -> list[Part]:
        weights = Variable(
            name=self.variable,
            prior="Dirichlet",
            dims=("algorithm",),
            concentration="concentration" if self.prior == "learned" else None,
        )
        return [Part(term=self.name, variable=weights)]

    @property
    def hyperparameters(self) -> list[Variable]:
        arguments = (("mu", 0.0), ("sigma", LOG_CONCENTRATION_SD))
        concentration = Variable(name="concentration", prior="LogNormal", arguments=arguments)
        return [concentration] if self.prior == "learned" else []

    def methods(self, algorithms: tuple[str, ...]) -> list[str]:
        if self.prior == "learned":
            return [
                "The weights had a symmetric Dirichlet prior, whose concentration had a "
                f"log-normal(0, {LOG_CONCENTRATION_SD:g}) prior."
            ]
        if len(set(self.prior)) == 1:
            kind = "flat" if self.prior[0] == 1 else "symmetric"
            return [f"The weights had a {kind} Dirichlet({self.prior[0]:g}) prior."]
        each = [f"{x:g} for {name}" for name, x in zip(algorithms, self.prior, strict=True)]
        return [f"The weights had a Dirichlet prior with concentrations {joined(each, len(each))}."]
