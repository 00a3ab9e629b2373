"""The log posterior of a model's parts, with their spreads and loadings held fixed.

In log-weights it is concave, and its mode lies close to the mean weights (exactly there with
`depth=1`). The sampler takes coordinates from it, and the checks see how its mode moves.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import optimize, sparse

from bayesrank._core.arrays import Floats, normalised
from bayesrank._core.parallel import repeatable_algebra
from bayesrank.data.rankings.rankings import ABSENT, Rankings
from bayesrank.models.description import Model
from bayesrank.models.groups import Groups
from bayesrank.models.parameters import UNSEEN, Part

# In standard deviations, roughly: the search stops at the first, and has failed past the second.
_FLAT_ENOUGH, _TOO_STEEP = 1e-3, 0.05
_MOST_STEPS = 2000


@dataclass(frozen=True, kw_only=True, eq=False)
class Mode:
    """Per part, its scaled coefficients of shape (row, the dimension that it is along)."""

    coefficients: list[Floats]
    converged: bool = True


class Surface:
    """`loadings` has, per part, an array of shape (stage, row or 1, 1).

    The methods take `priors`, per part: a Dirichlet's concentrations, or else the precision of a
    normal prior on its coefficients.
    """

    def __init__(self, model: Model, rankings: Rankings, loadings: Sequence[Floats]) -> None:
        self._model, self._rankings, self._loadings = model, rankings, loadings
        self._group = model.groups.of_instance[rankings.instance_index]
        self.likelihood = model.family.total_log_likelihood(
            rankings, self._group, len(model.groups)
        )
        self.bases = [_matrix(model, part, model.groups) for part in model.parts]
        self._transposed = [basis.T for basis in self.bases]

    def log_weights(self, mode: Mode, groups: Groups | None = None) -> Floats:
        """Of shape (stage, group, algorithm), up to a constant in each group."""
        parts = self._model.parts
        bases = [_matrix(self._model, part, groups) for part in parts] if groups else self.bases
        added = map(self._model.by_algorithm, parts, mode.coefficients)
        each = list(zip(bases, self._loadings, added, strict=True))
        stages = range(len(self._model.family.stages))
        return np.array([sum(basis @ (by[s] * x) for basis, by, x in each) for s in stages])

    def mode(self, priors: Sequence[Floats], start: Mode) -> Mode:
        """The top, found from `start` in steps of about one standard deviation."""
        origin = np.concatenate(start.coefficients, axis=None)
        ends = np.cumsum([x.size for x in start.coefficients])
        places = np.split(np.arange(len(origin)), ends[:-1])
        rows = [own.reshape(x.shape) for own, x in zip(places, start.coefficients, strict=True)]
        curvature = [own + prior for own, prior in zip(self.information, priors, strict=True)]
        unit = 1 / np.sqrt(np.concatenate(curvature, axis=None))

        def unpacked(steps: Floats) -> list[Floats]:
            point = origin + steps * unit
            return [
                normalised(point[own]) if _is_dirichlet(part) else point[own]
                for part, own in zip(self._model.parts, rows, strict=True)
            ]

        def depth(steps: Floats) -> tuple[float, Floats]:
            value, gradient = self._log_density(unpacked(steps), priors)
            return -value, -gradient * unit

        options = {"gtol": _FLAT_ENOUGH, "ftol": 0, "maxiter": _MOST_STEPS}
        with repeatable_algebra():
            found = optimize.minimize(
                depth, np.zeros(origin.size), jac=True, method="L-BFGS-B", options=options
            )
        converged = bool(np.abs(found.jac).max() < _TOO_STEEP)
        return Mode(coefficients=unpacked(found.x), converged=converged)

    @cached_property
    def information(self) -> list[Floats]:
        """Per part, about what the data tell of each coefficient: the contested places won."""
        family, n_groups = self._model.family, len(self._model.groups)
        seen = [family.evidence_on_weights(self._rankings), self._rankings][: len(family.stages)]
        places = [_places_won(rankings, self._group, n_groups) for rankings in seen]
        parts = zip(self._model.parts, self._transposed, strict=True)
        return [
            self._model.transposed(p, (basis * basis) @ places[p.stage], 2) for p, basis in parts
        ]

    def discounted(self, position: int, information: Floats, priors: Sequence[Floats]) -> Floats:
        """What is left of the `information` on a part, where strata can stand in for it."""
        model, own = self._model, self._model.parts[position]
        slack = sum(
            1 / float(np.mean(prior)) / basis.shape[1]
            for part, prior, basis in zip(model.parts, priors, self.bases, strict=True)
            if model.term_of(part).partitions and part is not own and part.stage == own.stage
        )
        return information / (1 + information * slack)

    def _log_density(self, point: list[Floats], priors: Sequence[Floats]) -> tuple[float, Floats]:
        value, by_stage = self.likelihood(self.log_weights(Mode(coefficients=point)))
        slopes = []
        for position, (x, prior) in enumerate(zip(point, priors, strict=True)):
            stages = zip(self._loadings[position], by_stage, strict=True)
            slope = sum(loading * (self._transposed[position] @ own) for loading, own in stages)
            slope = self._model.transposed(self._model.parts[position], np.asarray(slope))
            if _is_dirichlet(self._model.parts[position]):
                value += (prior * x).sum()
                slopes.append(slope + prior - prior.sum(axis=1, keepdims=True) * np.exp(x))
            else:
                value -= (prior * x**2).sum() / 2
                slopes.append(slope - prior * x)
        return value, np.concatenate(slopes, axis=None)


def _is_dirichlet(part: Part) -> bool:
    return part.variable.prior == "Dirichlet"


def _matrix(model: Model, part: Part, groups: Groups) -> Floats | sparse.csr_array:
    """A part's basis. A stratum that was not observed takes no row."""
    basis = model.basis(part, groups)
    n_rows = int(np.prod(model.shape((*model.copies, *model.term_of(part).rows))))
    group, column = np.nonzero(basis.rows != UNSEEN)
    cells = (basis.values[group, column], (group, basis.rows[group, column]))
    matrix = sparse.csr_array(cells, shape=(len(groups), n_rows))
    per_stratum = model.copies or model.term_of(part).partitions
    return matrix if per_stratum and n_rows > 32 else matrix.toarray()  # quicker when it is small


def _places_won(rankings: Rankings, group: np.ndarray, n_groups: int) -> Floats:
    n_algorithms = len(rankings.algorithms)
    start, size = rankings.tied_blocks()
    contested = np.minimum(rankings.n_placed, rankings.n_entrants - 1)[:, None]
    won = np.clip(contested - start, 0, size) / size * rankings.count[:, None]
    present = rankings.order != ABSENT
    cell = group[:, None] * n_algorithms + rankings.order
    totals = np.bincount(cell[present], won[present], n_groups * n_algorithms)
    return totals.astype(float).reshape(n_groups, n_algorithms)
