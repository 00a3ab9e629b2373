"""Several measures at once: the patterns in which one algorithm beats another."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import product

import numpy as np
import pandas as pd
from scipy import special

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError, listing
from bayesrank._core.formatting import counted, format_count, format_percent, mark
from bayesrank._core.notes import advised
from bayesrank._core.validation import check_probability
from bayesrank.data.rankings.gaps import Missing, with_missing
from bayesrank.data.results import Results
from bayesrank.data.units.table import Families, InstanceWeights, Summary
from bayesrank.magnitude.arguments import (
    by_measure,
    check_prior,
    no_common_instance,
    pair_of,
    warn_of,
)
from bayesrank.magnitude.differences import (
    BETTER,
    EQUIVALENT,
    OUTCOMES,
    WORSE,
    Differences,
    paired_scores,
)
from bayesrank.magnitude.dirichlet import prob_largest
from bayesrank.magnitude.outcomes import DominanceResult, measure_text
from bayesrank.magnitude.sign import without_ties

_MAX_PATTERNS = 3**8


def dominance(
    measures: Mapping[str, Results],
    first: str,
    second: str,
    *,
    rope: float | Mapping[str, float] = 0.0,
    combine_runs: Summary = "mean",
    missing: Missing = "skip",
    families: Families = None,
    instance_weights: InstanceWeights = None,
    prior: float = 1.0,
    level: float = 0.95,
) -> DominanceResult:
    """How probable is each pattern of wins and losses on several measures?

    Each instance shows one pattern, such as better in quality and worse in time, and the
    patterns' probabilities get a Dirichlet posterior (de Campos and Benavoli, New Generation
    Computing 2016). Instances are matched by name, and need a comparison on every measure.
    `pareto` takes all algorithms at once.

    Parameters
    ----------
    measures : mapping
        Each measure's name and `Results`, with its own direction.
    first, second : str
        The algorithms. Outcomes are from the side of `first`.
    rope : float or mapping
        One rope for all measures, or one by name. A measure with a rope has the third outcome
        "equivalent"; without one, its ties count half for each side.
    combine_runs, missing, families, instance_weights
        As in `signed_rank_test`.
    prior : float
        The prior's weight in instances, spread evenly over the patterns.
    level : float
        The level of the intervals.

    Returns
    -------
    DominanceResult
    """
    ropes = _ropes(measures, rope)
    prior, level = check_prior(prior), check_probability("level", level)
    gains = {}
    for name, results in measures.items():
        scores = paired_scores(
            with_missing(results, missing), combine_runs, families, instance_weights
        )
        gains[name] = scores.differences(*pair_of(results, (first, second))).require(1)
    labels, notes = _common_units(gains)
    counts = _pattern_counts(gains, ropes, labels)
    warn_of(notes)
    one = next(iter(gains.values()))
    table = _table(counts, ropes, prior, level)
    stated = "; ".join(measure_text(name, gains[name].direction, ropes[name]) for name in gains)
    table.attrs["caption"] = (
        f"{one.first} against {one.second} on {counted(counts.sum(), one.unit)}, with "
        f"{format_percent(level)} intervals ({stated})."
    )
    return DominanceResult(
        first=one.first,
        second=one.second,
        directions={name: gain.direction for name, gain in gains.items()},
        ropes=ropes,
        table=table,
        level=level,
        unit=one.unit,
        n=float(counts.sum()),
        notes=(*notes, *_tie_notes(gains, ropes, labels)),
    )


def _ropes(measures: Mapping[str, Results], rope: float | Mapping[str, float]) -> dict[str, float]:
    ropes = by_measure("rope", rope, measures)
    if (n_patterns := math.prod(len(_outcomes(size)) for size in ropes.values())) > _MAX_PATTERNS:
        raise InputError(
            f"These measures make {n_patterns:,} patterns, past the limit of {_MAX_PATTERNS:,}. "
            "Keep fewer measures."
        )
    return ropes


def _outcomes(rope: float) -> list[int]:
    return [BETTER, EQUIVALENT, WORSE] if rope > 0 else [BETTER, WORSE]


def _common_units(gains: Mapping[str, Differences]) -> tuple[pd.Index, list[str]]:
    notes = [f"{name}: {note}" for name, gain in gains.items() for note in gain.notes]
    indexes = [gain.labels for gain in gains.values()]
    common = reduce(lambda left, right: left.intersection(right, sort=False), indexes)
    unit, *other_units = {gain.unit for gain in gains.values()}
    if common.empty or other_units:
        raise no_common_instance(gains)
    partial = indexes[0].append(indexes[1:]).unique().difference(common, sort=False)
    if not partial.empty:
        notes.append(
            f"Some measure lacks {counted(len(partial), unit)}, left out: {listing(partial)}."
        )
    return common, notes


def _pattern_counts(
    gains: Mapping[str, Differences], ropes: Mapping[str, float], labels: pd.Index
) -> Floats:
    """The count of each pattern, in the order of `itertools.product`."""
    rows = {name: gain.labels.get_indexer(labels) for name, gain in gains.items()}
    count, *other_counts = (gain.count[rows[name]] for name, gain in gains.items())
    if any((other != count).any() for other in other_counts):
        raise InputError("The measures give an instance different counts. Make them agree.")
    observed = np.column_stack([gains[name].outcomes(ropes[name])[rows[name]] for name in gains])
    patterns, which = np.unique(observed, axis=0, return_inverse=True)
    # Row by observed outcome: how one unit is shared among the outcomes that the measure has.
    sharing = [
        (np.eye(3) if rope > 0 else without_ties(np.eye(3)))[:, _outcomes(rope)]
        for rope in ropes.values()
    ]
    counts = np.zeros(math.prod(shares.shape[1] for shares in sharing))
    for pattern, total in zip(patterns, np.bincount(which.ravel(), count), strict=True):
        parts = [shares[outcome] for shares, outcome in zip(sharing, pattern, strict=True)]
        counts += total * reduce(np.multiply.outer, parts).ravel()
    return counts


def _table(counts: Floats, ropes: Mapping[str, float], prior: float, level: float) -> pd.DataFrame:
    patterns = list(product(*map(_outcomes, ropes.values())))
    concentration = counts + prior / len(counts)
    rest = concentration.sum() - concentration
    table = pd.DataFrame(
        {
            "verdict": [_verdict(pattern) for pattern in patterns],
            "n": counts,
            "share": concentration / concentration.sum(),
            "ci_low": special.betaincinv(concentration, rest, (1 - level) / 2),
            "ci_high": special.betaincinv(concentration, rest, (1 + level) / 2),
            "prob_most_frequent": prob_largest(concentration),
        },
        index=pd.MultiIndex.from_tuples(
            [tuple(OUTCOMES[outcome] for outcome in pattern) for pattern in patterns],
            names=list(ropes),
        ),
    ).sort_values("n", ascending=False, kind="stable")
    return mark(table, probabilities=table.columns[2:], counts=["n"])


def _verdict(pattern: Sequence[int]) -> str:
    if BETTER in pattern:
        return "trade-off" if WORSE in pattern else "dominates"
    return "dominated" if WORSE in pattern else "equivalent"


def _tie_notes(
    gains: Mapping[str, Differences], ropes: Mapping[str, float], labels: pd.Index
) -> list[str]:
    ties = {
        name: gain.count[(gain.gain == 0) & gain.labels.isin(labels)].sum()
        for name, gain in gains.items()
        if ropes[name] == 0
    }
    return [
        advised(
            f"{name}: {format_count(count)} ties count half as better and half as worse.",
            "A `rope=` keeps them apart.",
        )
        for name, count in ties.items()
        if count
    ]
