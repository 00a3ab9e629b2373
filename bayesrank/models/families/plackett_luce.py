"""The Plackett-Luce family, of which every other family overrides a part."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from scipy.special import expit

from bayesrank._core.arrays import SAFE_LOG_WEIGHT, Floats, Ints
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.models.families import orders, ranks
from bayesrank.models.families.order_search import chance_in_order
from bayesrank.models.parameters import Part, Variable
from bayesrank.models.terms import Term


@dataclass(frozen=True, kw_only=True)
class Family:
    """Each place goes to one of those left, with a chance in proportion to its weight.

    Log-weights have the shape (stage, ..., algorithm), and each stage's weights add up to 1. The
    first stage decides the first place, so its weights are the probabilities of being best, and
    the last decides the others. Here one stage does both. `stages` names them as `PlackettLuce`
    does. Fields are saved as JSON, and are further keywords of that distribution.
    """

    name: ClassVar[str] = "plackett-luce"
    title: ClassVar[str] = "Plackett-Luce"
    stages: ClassVar[tuple[str, ...]] = ("log_weights",)
    ties: Literal["share", "unknown"] = "share"

    def parts(self, terms: Sequence[Term]) -> list[Part]:
        """The summands of its stages."""
        return [part for term in terms for part in term.parts]

    def hyperparameters(self, terms: Sequence[Term]) -> list[Variable]:
        """The other variables that it adds to those of the terms."""
        return []

    def methods(self, terms: Sequence[Term]) -> list[str]:
        """Its sentences for a methods paragraph."""
        return []

    def evidence_on_weights(self, rankings: Rankings) -> Rankings:
        """The places that the first stage's weights must account for."""
        return rankings

    def total_log_likelihood(
        self, rankings: Rankings, group_of_ranking: Ints, n_groups: int
    ) -> Callable[[Floats], tuple[float, Floats]]:
        """From log-weights (stage, group, algorithm) on any scale, to a value and a gradient."""
        from bayesrank.models.kernels import total_log_likelihood

        return total_log_likelihood(rankings, group_of_ranking, n_groups, ties=self.ties)

    def unit_log_likelihood(
        self, log_weights: Floats, rankings: Rankings, instance_group: Ints
    ) -> Floats:
        """From (stage, draw, group, algorithm) to (draw, unit)."""
        from bayesrank.models.kernels import unit_log_likelihood

        return unit_log_likelihood(log_weights[0], rankings, instance_group, ties=self.ties)

    def simulate(self, log_weights: Floats, rng: np.random.Generator) -> Ints:
        """An ordering per row of (stage, row, entrant), best first. The absent have -inf."""
        return np.argsort(-(log_weights[0] + rng.gumbel(size=log_weights.shape[1:])), axis=1)

    def prob_beats(self, log_weights: Floats, firsts: range) -> Iterator[Floats]:
        """For each of `firsts`, its chance to beat each later algorithm: (later, row)."""
        columns = np.ascontiguousarray(log_weights[-1].T)
        if columns.min() < SAFE_LOG_WEIGHT:
            yield from (expit(columns[first] - columns[first + 1 :]) for first in firsts)
            return
        weights = np.exp(columns)  # a division per pair costs far less than an exponential
        for first in firsts:
            totals = weights[first + 1 :] + weights[first]
            yield np.divide(weights[first], totals, out=totals)

    def prob_order(self, log_weights: Floats, order: Sequence[int], places: int) -> Floats:
        """The chance that the first `places` of `order` lead its rest, wherever others finish."""
        return chance_in_order(log_weights[-1][..., order], places)

    def prob_ranks(self, log_weights: Floats, chances: Floats) -> Floats:
        """Cell (i, r) is the chance that r algorithms beat i, over rows with these `chances`."""
        return ranks.rank_probabilities(log_weights, chances)

    def probable_orders(
        self, log_weights: Floats, chances: Floats, n_orders: int, places: int
    ) -> tuple[Ints, Floats]:
        """The most probable orderings of the first `places` places, and their probabilities."""
        return orders.most_probable(log_weights, chances, n_orders, places)
