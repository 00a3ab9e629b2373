"""What the user should know about how the scores became rankings."""

import numpy as np

from bayesrank._core.arrays import group_sizes, group_starts
from bayesrank._core.errors import BayesrankWarning, DataWarning, listing
from bayesrank._core.notes import advised, of_kind
from bayesrank.data.rankings.gaps import gaps_text
from bayesrank.data.rankings.rankings import ABSENT, Rankings
from bayesrank.data.reading import NO_SCORE
from bayesrank.data.units.folds import overlap_note, units_are_folds
from bayesrank.data.units.table import paired_instances, units_of
from bayesrank.models.evidence import Evidence

_ENOUGH_RANKINGS = 20


def data_warnings(evidence: Evidence) -> list[BayesrankWarning]:
    """Gaps, algorithms that never ran, lost pairing, and runs that count as instances."""
    results, settings = evidence.results, evidence.settings
    messages: list[str] = []
    if idle := [note.subject for note in of_kind(results.reading.left_out, NO_SCORE)]:
        messages.append(
            advised(
                f"Left out of the ranking: {listing(idle)} (no score on any instance).",
                'To rank such an algorithm last, fit the whole study with `missing="worst"`.',
            )
        )
    if settings.missing == "skip" and (gaps := gaps_text(results)):
        messages.append(
            advised(
                f"{gaps} Each ranking covers those that ran.",
                'If a missing score is a failure, pass `missing="worst"`.',
            )
        )
    if settings.combine_runs in {"weight", "pool"}:
        messages += _unequal_runs(evidence)
    several = len(results.instances) > 1 and not evidence.model.by_instance
    if settings.combine_runs == "pool" and several and evidence.rankings.unit == "run":
        messages.append(
            advised(
                "Each run counts as an instance. Runs of one instance are alike, so the intervals "
                "are too narrow for claims about new instances.",
                'For those, omit `combine_runs="pool"`.',
            )
        )
    if settings.families:
        messages += _thin_families(evidence.rankings)
    if units_are_folds(results, evidence.rankings.unit):
        messages.append(overlap_note(results, evidence.rankings.unit))
    if settings.by and settings.instance_weights is not None and settings.shares is None:
        messages += _weights_between_strata(evidence)
    return [DataWarning(message) for message in messages]


def _thin_families(rankings: Rankings) -> list[str]:
    """Where a few algorithms fill each family, as in battles, little is left for the others."""
    entrants = rankings.order[rankings.order != ABSENT]
    typical = np.median(np.bincount(entrants, np.repeat(rankings.count, rankings.n_entrants)))
    if typical >= min(len(rankings.copies) / 2, _ENOUGH_RANKINGS):
        return []
    return [
        advised(
            f"With each of the {len(rankings.copies):,} families counted once, a typical algorithm "
            f"has only {typical:.2g} rankings' worth, so the weights lean on the prior.",
            "Quote the leaderboard, whose intervals follow the spread between the families.",
        )
    ]


def _weights_between_strata(evidence: Evidence) -> list[str]:
    results, stratum = evidence.results, evidence.model.stratum_of_instance
    unweighted = units_of(results, families=evidence.settings.families).importance
    means = np.bincount(stratum, evidence.units.importance) / np.bincount(stratum, unweighted)
    message = advised(
        "The instance weights differ between strata, but act only within each, and the strata "
        "count equally.",
        'To count them by their total weight, pass `shares="observed"`.',
    )
    return [] if np.allclose(means, means[0], atol=0) else [message]


def _unequal_runs(evidence: Evidence) -> list[str]:
    """Runs that look meant to pair but do not, and a short algorithm that limits the others."""
    results = evidence.ranked_results
    data, unpaired = results.data, ~paired_instances(results)
    keep = unpaired[data["instance_index"].values] & ~np.isnan(data["score"].values)
    if not keep.any():
        return []
    instance, algorithm, run = (
        data[f"{dim}_index"].values[keep] for dim in ("instance", "algorithm", "run")
    )
    messages: list[str] = []
    ids, n_sharing = np.unique(
        instance.astype(np.int64) * data.sizes["run"] + run, return_counts=True
    )
    if data.attrs["has_run_ids"] and n_sharing.max() > 1:
        affected = data["instance"].values[np.unique(ids[n_sharing > 1] // data.sizes["run"])]
        messages.append(
            advised(
                f"The algorithms share only some of their run ids on {listing(affected, 4)}, so "
                "there every run meets every run of the others. That suits independent runs.",
                "If runs share folds or seeds, or an absent run failed, add its row with a blank "
                "score or `failed`.",
            )
        )
    starts = group_starts(instance, algorithm)
    n_runs = group_sizes(starts, len(instance))
    most = np.zeros(len(unpaired), dtype=int)
    np.maximum.at(most, instance[starts], n_runs)
    short = int(np.argmin(n_runs / most[instance[starts]]))
    record = starts[short]
    if evidence.rankings.unit == "run" and 2 * n_runs[short] <= most[instance[record]]:
        messages.append(
            advised(
                f"Unpaired runs count as many as the algorithm with the fewest has: on "
                f"'{results.instances[instance[record]]}', "
                f"'{results.algorithms[algorithm[record]]}' has {n_runs[short]} where another has "
                f"{most[instance[record]]}.",
                "For sharper answers on the others, run it more often or leave it out.",
            )
        )
    return messages
