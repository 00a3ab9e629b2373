"""`Mixture`: the draws of the log-weights in each group of instances."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logsumexp

from bayesrank._core.arrays import Floats, Ints, normalised, spans
from bayesrank.models.description import Model
from bayesrank.models.groups import Groups
from bayesrank.models.parameters import UNSEEN, Part

# Up to this many log-weights are kept, and more are computed anew for each query.
_MOST_KEPT = 2**23
_MOST_SEARCHED = 2**20
# Within this, rounding cannot lift a weight above 1.
_SAFE_EXPONENT = 15


@dataclass(frozen=True, kw_only=True, eq=False)
class Mixture:
    """A new instance falls into a group with chance `shares`, and is ranked by its weights.

    Whatever concerns a new instance is the share-weighted mean of the groups' probabilities, and
    never comes from their mean weights. `draws` holds the model's variables, the chains joined.
    Log-weights come as the family takes them, with a first axis for its stages.
    """

    model: Model
    groups: Groups
    draws: Mapping[str, Floats]

    @property
    def shares(self) -> Floats:
        """How much each group counts."""
        return self.groups.shares

    @property
    def n_draws(self) -> int:
        """In all chains together."""
        return len(self.draws[self.model.parts[0].variable.recorded])

    def blocks(self) -> Iterator[Floats]:
        """All draws in turn, as small arrays of shape (stage, draw, group, algorithm)."""
        for span in spans(self.n_draws, len(self.groups) * len(self.model.algorithms)):
            yield self._of_draws(np.arange(span.start, span.stop))

    def spread(self, n_draws: int) -> Floats:
        """At most `n_draws` evenly spaced draws: (stage, draw, group, algorithm)."""
        return self._of_draws(self.spaced(n_draws))

    def spaced(self, n_draws: int) -> Ints:
        """The positions of at most `n_draws` evenly spaced draws."""
        return np.linspace(0, self.n_draws - 1, min(n_draws, self.n_draws)).astype(int)

    def rows(self, most: int = _MOST_KEPT) -> tuple[Floats, Floats]:
        """Log-weights (stage, row, algorithm), and the chance that each row ranks a new instance.

        Past `most` log-weights, they use all draws equally and each group by its share, but not
        every pair of them.
        """
        n_draws, n_algorithms = self.n_draws, len(self.model.algorithms)
        per_draw = max(most // (n_draws * n_algorithms), 1)
        if len(self.groups) <= per_draw:
            whole = self.spread(n_draws)
            chances = np.tile(self.shares / n_draws, n_draws)
            return whole.reshape(len(whole), -1, n_algorithms), chances
        row = np.arange(n_draws * per_draw)
        group = np.searchsorted(np.cumsum(self.shares)[:-1], (row + 0.5) / len(row))
        return self._at(row % n_draws, group), np.full(len(row), 1 / len(row))

    def overall(self, stage: int = 0) -> Floats:
        """The log of a stage's mean weights; the first's are the chances of being best."""
        return np.concatenate([self.averaged(block[stage]) for block in self.blocks()])

    def averaged(self, log_weights: Floats) -> Floats:
        """The log of the share-weighted mean over the groups, which are the last axis but one."""
        if len(self.groups) == 1:
            return log_weights[..., 0, :]
        means = self.shares @ np.exp(log_weights)
        if means.min() > 1e-290:
            return np.asarray(np.log(means))
        return np.asarray(logsumexp(log_weights, axis=-2, b=self.shares[:, None]))

    def prob_beats(self, firsts: range) -> list[Floats]:
        """For each of `firsts`, its chance to beat each later algorithm: (later, draw)."""
        by_block = []
        for block in self.blocks():
            rows = block.reshape(len(block), -1, block.shape[-1])
            beats = self.model.family.prob_beats(rows, firsts)
            by_block.append([x.reshape(-1, *block.shape[1:3]) @ self.shares for x in beats])
        return [np.concatenate(each, axis=1) for each in zip(*by_block, strict=True)]

    @cached_property
    def mean_beats(self) -> Floats:
        """Cell (i, j) is the posterior mean of the chance that i beats j."""
        k = len(self.model.algorithms)
        above = np.zeros((k, k))
        for block in self.blocks():
            rows = block.reshape(len(block), -1, k)
            chances = np.tile(self.shares / self.n_draws, block.shape[1])
            for first, beats in enumerate(self.model.family.prob_beats(rows, range(k - 1))):
                above[first, first + 1 :] += beats @ chances
        return np.asarray(np.clip(above + np.tril(1 - above.T, -1), 0, 1))

    @property
    def expected_ranks(self) -> Floats:
        """One plus the number of algorithms expected to beat each."""
        return np.asarray(1 + self.mean_beats.sum(axis=0))

    def prob_order(self, order: list[int], places: int) -> Floats:
        """Per draw, the chance that the first `places` of `order` lead its rest."""
        chances = (self.model.family.prob_order(block, order, places) for block in self.blocks())
        return np.concatenate([each @ self.shares for each in chances])

    def probable_orders(self, n_orders: int, places: int) -> tuple[Ints, Floats]:
        """The most probable orderings of the first `places` places, and their probabilities.

        Those are means over draws and groups, so sorting the mean weights need not find them.
        """
        log_weights, chances = self.rows(_MOST_SEARCHED)
        orders, found = self.model.family.probable_orders(log_weights, chances, n_orders, places)
        if len(chances) == self.n_draws * len(self.groups):
            return orders, found
        everyone = np.arange(log_weights.shape[-1])
        completed = ([*order, *np.setdiff1d(everyone, order)] for order in orders)
        found = np.array([self.prob_order(order, places).mean() for order in completed])
        best = np.argsort(-found, kind="stable")
        return orders[best], found[best]

    def values(self, part: Part, draw: Ints) -> Floats:
        """A part's variable times its scale: (draw, row, the dimension that it is along)."""
        values = self._table(part.variable.recorded)[draw]
        return values * self._factor(part.scale or 1, part)[draw][..., None]

    def loadings(self, part: Part) -> Floats:
        """A part's mean loadings: (stage, row, 1)."""
        return np.array([self._factor(x, part).mean(axis=0)[:, None] for x in part.loadings])

    def _of_draws(self, draw: Ints) -> Floats:
        if self._kept is not None:
            return self._kept if len(draw) == self.n_draws else self._kept[:, draw]
        return self._at(draw[:, None], np.arange(len(self.groups))[None])

    @cached_property
    def _kept(self) -> Floats | None:
        if self.n_draws * len(self.groups) * len(self.model.algorithms) > _MOST_KEPT:
            return None
        return self._at(np.arange(self.n_draws)[:, None], np.arange(len(self.groups))[None])

    def _at(self, draw: Ints, group: Ints) -> Floats:
        """The log-weights at positions that broadcast against each other."""
        shape = np.broadcast_shapes(draw.shape, group.shape)
        total = np.zeros((len(self.model.family.stages), *shape, len(self.model.algorithms)))
        for part in self.model.parts:
            basis = self.model.basis(part, self.groups)
            prefix = "new_" if basis.rows[0, 0] == UNSEEN else ""
            table = self._table(prefix + part.variable.recorded)
            for rows, weights in zip(basis.rows.T, basis.values.T, strict=True):
                row = rows[group] if np.ptp(rows) else rows[0]
                values = self.model.by_algorithm(part, table[draw, row])
                scale = weights[group] * self._factor(part.scale or 1, part)[draw, row]
                for stage, loading in enumerate(part.loadings):
                    if loading:
                        factor = scale * self._factor(loading, part)[draw, row]
                        total[stage] += factor[..., None] * values
        if np.abs(total).max() > _SAFE_EXPONENT:
            return normalised(total)
        # NumPy reduces short rows slowly, and these need no shift by their maximum.
        total -= np.log(np.exp(total) @ np.ones((total.shape[-1], 1)))
        return total

    def _table(self, name: str) -> Floats:
        return self.draws[name].reshape(self.n_draws, -1, self.draws[name].shape[-1])

    def _factor(self, factor: int | str, part: Part) -> Floats:
        """A number, or a variable without dimensions of its own, as (draw, row of the part)."""
        n_rows = self._table(part.variable.recorded).shape[1]
        if not isinstance(factor, str):
            return np.broadcast_to(float(factor), (self.n_draws, n_rows))
        per_copy = self.draws[factor].reshape(self.n_draws, -1)
        if per_copy.shape[1] > 1 and n_rows > per_copy.shape[1]:
            return per_copy.repeat(n_rows // per_copy.shape[1], axis=1)
        return np.broadcast_to(per_copy, (self.n_draws, n_rows))
