"""The two-stage family: the first place has weights of its own.

v ~ the terms                            the weights of the later places
w = softmax(power * log v + tau * z)     the weights of the first place

With a power of 1 and a tau of 0 this is Plackett-Luce. Every term gets its own tau * z, so that
the wins have the last word within strata and along covariates too.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from bayesrank._core.arrays import Floats, Ints
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.models.families.order_search import chance_in_order
from bayesrank.models.families.plackett_luce import Family
from bayesrank.models.parameters import Part, Variable, spread
from bayesrank.models.terms import Term

POWER_SD, TAU_SCALE, DEGREES_OF_FREEDOM = 0.5, 1.0, 4.0
_POWER = "first_power"


@dataclass(frozen=True, kw_only=True)
class TwoStage(Family):
    """The winner is drawn by the first stage, and the rest are ranked by the second."""

    name = "two-stage"
    title = "two-stage Plackett-Luce"
    stages = ("first_log_weights", "log_weights")

    def parts(self, terms: Sequence[Term]) -> list[Part]:
        later = [
            replace(part, variable=_of_later_places(part.variable), loadings=(_POWER, 1))
            for part in super().parts(terms)
        ]
        return [*later, *self._departures(terms)]

    def hyperparameters(self, terms: Sequence[Term]) -> list[Variable]:
        arguments = (("mu", 1.0), ("sigma", POWER_SD))
        power = Variable(name=_POWER, prior="Normal", arguments=arguments, start=1.0)
        return [power, *(spread(str(part.scale), TAU_SCALE) for part in self._departures(terms))]

    def methods(self, terms: Sequence[Term]) -> list[str]:
        others = [part.term for part in self._departures(terms) if part.variable.dims[1:]]
        more = f", and likewise for the {' and the '.join(others)}" if others else ""
        return [
            "The weights so defined, 𝑣, ranked the later places. The first place had the weights "
            "𝑤 = softmax(𝑎 log 𝑣 + τ𝑧), the probabilities of being best, with a "
            f"normal(1, {POWER_SD:g}) prior on 𝑎, a half-normal({TAU_SCALE:g}) prior on τ, and "
            f"Student-t({DEGREES_OF_FREEDOM:g}) departures 𝑧 for the algorithms{more}."
        ]

    def evidence_on_weights(self, rankings: Rankings) -> Rankings:
        return replace(rankings, depth=1)

    def total_log_likelihood(
        self, rankings: Rankings, group_of_ranking: Ints, n_groups: int
    ) -> Callable[[Floats], tuple[float, Floats]]:
        from bayesrank.models.kernels import total_log_likelihood

        return total_log_likelihood(
            rankings, group_of_ranking, n_groups, two_stage=True, **asdict(self)
        )

    def unit_log_likelihood(
        self, log_weights: Floats, rankings: Rankings, instance_group: Ints
    ) -> Floats:
        from bayesrank.models.kernels import unit_log_likelihood

        first, later = log_weights
        return unit_log_likelihood(
            later, rankings, instance_group, first_log_weights=first, **asdict(self)
        )

    def simulate(self, log_weights: Floats, rng: np.random.Generator) -> Ints:
        first, later = log_weights + rng.gumbel(size=log_weights.shape)
        later[np.arange(len(later)), first.argmax(axis=1)] = np.inf
        return np.argsort(-later, axis=1)

    def prob_beats(self, log_weights: Floats, firsts: range) -> Iterator[Floats]:
        wins = np.exp(log_weights[0].T, order="C")
        for first, among_rest in zip(firsts, super().prob_beats(log_weights, firsts), strict=True):
            neither = np.maximum(1 - wins[first] - wins[first + 1 :], 0)
            yield wins[first] + neither * among_rest

    def prob_order(self, log_weights: Floats, order: Sequence[int], places: int) -> Floats:
        wins, later = np.exp(log_weights[0][..., order]), log_weights[1][..., order]
        its_first_wins = wins[..., 0] * chance_in_order(later[..., 1:], places - 1)
        another_wins = np.maximum(1 - wins.sum(axis=-1), 0) * chance_in_order(later, places)
        return np.asarray(its_first_wins + another_wins)

    def _departures(self, terms: Sequence[Term]) -> list[Part]:
        """One for each kind of row that the terms have."""
        of_rows = {term.rows: term.name for term in reversed(terms) if term.parts}
        return [
            Part(
                term=name,
                variable=Variable(
                    name="_".join(["first", *rows, "z"]),
                    prior="StudentT",
                    arguments=(("nu", DEGREES_OF_FREEDOM),),
                    dims=(*rows, "algorithm"),
                ),
                scale="_".join(["first", *rows, "tau"]),
                loadings=(1, 0),
            )
            for rows, name in reversed(of_rows.items())
        ]


def _of_later_places(variable: Variable) -> Variable:
    """Whatever is called `weights` without this prefix is the chance of being best."""
    is_weights = variable.prior == "Dirichlet"
    return replace(variable, name=f"later_{variable.name}") if is_weights else variable
