"""What a design of factors can tell apart, and how it shares out the variation."""

from collections.abc import Sequence
from functools import cached_property
from itertools import permutations
from math import factorial

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse.csgraph import connected_components

from bayesrank._core.arrays import Bools, Floats
from bayesrank._core.errors import listing
from bayesrank._core.formatting import joined
from bayesrank._core.notes import Note
from bayesrank.models.terms.factors import Component

CONFOUNDED = "confounded factors"
_NEGLIGIBLE = 1e-8
_MOST_ORDERS = 120


class Confounding:
    """The changes of the effects that leave every algorithm's weight as it is."""

    def __init__(self, components: Sequence[Component]) -> None:
        self._components = components
        ends = np.cumsum([len(each.levels) for each in components])
        self._rows = dict(zip(components, map(slice, [0, *ends[:-1]], ends), strict=True))
        seen = _span(np.concatenate([_centred_design(each) for each in components]))
        self._unseen = block_diag(*(each.centring for each in components)) - seen @ seen.T
        self._is_saturated = seen.shape[1] >= components[0].membership.shape[1] - 1

    def of_levels(self, component: Component) -> Bools:
        """Which of its effects the data cannot settle, however many instances there are."""
        return np.asarray(self._block(component, component).diagonal() > _NEGLIGIBLE)

    def of_differences(self, component: Component) -> Bools:
        """The same for the difference of each two levels."""
        block = self._block(component, component)
        return np.asarray(np.add.outer(*[block.diagonal()] * 2) - 2 * block > _NEGLIGIBLE)

    def partners(self, component: Component) -> list[Component]:
        """Those with which it is confounded."""
        return [
            other
            for other in self._components
            if other is not component and np.abs(self._block(component, other)).max() > _NEGLIGIBLE
        ]

    @cached_property
    def notes(self) -> list[Note]:
        """A sentence for each set of confounded components, and for a saturated design."""
        links = [
            [other in self.partners(one) for other in self._components] for one in self._components
        ]
        n_sets, label = connected_components(np.array(links))
        sets = [
            [c for c, own in zip(self._components, label, strict=True) if own == n]
            for n in range(n_sets)
        ]
        texts = [self._in_words(each) for each in sets if len(each) > 1]
        if self._is_saturated:
            texts.append(
                "There are as many effects as algorithms, so they are confounded with the "
                "residual, and its share rests on the prior."
            )
        return [Note(text, CONFOUNDED) for text in texts]

    def _block(self, one: Component, other: Component) -> Floats:
        return np.asarray(self._unseen[self._rows[one], self._rows[other]])

    def _in_words(self, components: list[Component]) -> str:
        pairs = [
            self.of_differences(each)[np.triu_indices(len(each.levels), 1)] for each in components
        ]
        extent = "" if all(each.all() for each in pairs) else "partly "
        example = _example(*components) if len(components) == 2 else ""
        return (
            f"{joined((f'{each.name!r}' for each in components), 8)} are {extent}confounded"
            f"{example}. How they divide what they have in common rests on the prior, and so do "
            "the effects marked as confounded."
        )


def variation_shares(components: Sequence[Component], total: Floats) -> Floats:
    """From their summed effects (draw, algorithm), each one's sum of squares: (draw, component).

    It is what the component adds to those before it, averaged over their orders (the Shapley
    value). In a complete design every order gives the sums of squares of an analysis of variance.
    Elsewhere, what several could explain is divided evenly, whichever the prior gave it to.
    """
    n_components = len(components)
    whole = _span(np.concatenate([_centred_design(each) for each in components]).T)
    spans = [_span(whole.T @ _centred_design(each).T) for each in components]
    orders = (
        list(permutations(range(n_components)))
        if factorial(n_components) <= _MOST_ORDERS
        else _some_orders(n_components)
    )
    forms = np.zeros((n_components, whole.shape[1], whole.shape[1]))
    for order in orders:
        left = np.eye(whole.shape[1])
        for position in order:
            added = _span(left @ spans[position])
            forms[position] += (projection := added @ added.T)
            left -= projection
    inside = total @ whole
    return np.column_stack([(inside @ form * inside).sum(axis=1) for form in forms]) / len(orders)


def _some_orders(n_components: int) -> list[tuple[int, ...]]:
    """Each with its reverse, so that either of two components comes first equally often."""
    rng = np.random.default_rng(0)
    drawn = [tuple(rng.permutation(n_components)) for _ in range(_MOST_ORDERS // 2)]
    return [*drawn, *(order[::-1] for order in drawn)]


def _centred_design(component: Component) -> Floats:
    return np.asarray(component.design - component.design.mean(axis=1, keepdims=True))


def _span(columns: Floats) -> Floats:
    """An orthonormal basis. The entries are of order 1, so the limit is absolute."""
    axes, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(axes[:, sizes > _NEGLIGIBLE])


def _example(one: Component, other: Component) -> str:
    """The smallest set of levels of two factors that occur with each other alone."""
    if len(one.factors + other.factors) > 2:
        return ""
    meet = one.membership @ other.membership.T > 0
    _, label = connected_components(meet @ meet.T)
    own = label == np.bincount(label).argmin()
    levels = np.array(one.levels)[own], np.array(other.levels)[meet[own].any(axis=0)]
    return (
        f": for one, {one.name} {listing(levels[0], 4)} and {other.name} {listing(levels[1], 4)} "
        "occur only with each other"
    )
