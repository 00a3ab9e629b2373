"""Algorithms that the data never compare, even through others."""

import numpy as np

from bayesrank._core.arrays import Bools
from bayesrank._core.errors import DataWarning, listing
from bayesrank._core.notes import advised
from bayesrank.data.rankings.rankings import ABSENT, Rankings
from bayesrank.models.terms import StrataTerm
from bayesrank.posterior.checks import kinds
from bayesrank.posterior.state import FitState

_GROUPS_SHOWN = 4


def groups_that_never_meet(rankings: Rankings, keep: Bools | None = None) -> list[tuple[str, ...]]:
    """The algorithms that the rankings link, directly or through others, largest group first."""
    rows = rankings.informative if keep is None else rankings.informative & keep
    order, names = rankings.order[rows], rankings.algorithms
    if order.shape[1] == len(names) and (order[:, -1] != ABSENT).any():
        return [names]
    from scipy.sparse import coo_array, csgraph

    row, place = np.nonzero(order != ABSENT)
    links = coo_array((np.ones(len(row)), (order[row, 0], order[row, place])), (len(names),) * 2)
    groups: dict[int, list[str]] = {}
    for name, label in zip(names, csgraph.connected_components(links)[1].tolist(), strict=True):
        groups.setdefault(label, []).append(name)
    return sorted(map(tuple, groups.values()), key=len, reverse=True)


def connectivity_warning(state: FitState) -> DataWarning | None:
    """Warn where the answer between groups of algorithms is the prior's alone."""
    rankings = state.evidence.rankings
    if len(groups := groups_that_never_meet(rankings)) > 1:
        return DataWarning(
            advised(
                f"The algorithms fall into {_described(groups)}. How one group compares with "
                "another comes from the prior alone, and so does its chance of holding the best.",
                "Run algorithms of different groups on the same instances, or fit each group by "
                "itself.",
                kinds.NEVER_MEET,
            )
        )
    model = state.model
    if not model.copies:
        return None
    strata, stratum = model.need(StrataTerm), model.stratum_of_instance[rankings.instance_index]
    split = {
        strata.labels[index]: groups
        for index in strata.covered(state.focus)
        if len(groups := groups_that_never_meet(rankings, stratum == index)) > 1
    }
    if not split:
        return None
    label, groups = next(iter(split.items()))
    others = f" (and in {len(split) - 1} more)" if len(split) > 1 else ""
    return DataWarning(
        advised(
            f"In the stratum '{label}'{others} the algorithms fall into {_described(groups)}. How "
            "one group compares with another there comes from the prior alone.",
            "Leave out `independent=True`, so that the other strata inform it.",
            kinds.NEVER_MEET,
        )
    )


def _described(groups: list[tuple[str, ...]]) -> str:
    shown = "; ".join(listing(group, 4) for group in groups[:_GROUPS_SHOWN])
    more = "; and others" if len(groups) > _GROUPS_SHOWN else ""
    return f"{len(groups):,} groups that never meet ({shown}{more})"
