"""Fewer rankings for the sampler, where unpaired runs give hundreds for each instance.

A sample of them is reweighted until its gradient at the mode is that of them all. In Plackett-Luce
that settles nearly all of the curvature too, so the posterior moves less than draws can show.
"""

from dataclasses import replace

import numpy as np

from bayesrank._core.arrays import Floats, Ints
from bayesrank._core.parallel import repeatable_algebra
from bayesrank.data.rankings.rankings import Rankings
from bayesrank.models.description import Model
from bayesrank.models.graph_data import term_data
from bayesrank.models.kernels.shared_ties import FEW_ALGORITHMS
from bayesrank.sampling.centring import log_weights_at_mode

# Rankings that weigh at most this are condensed, to so many per weight, and to a third or less.
_LIGHT, _KEPT_PER_WEIGHT, _LEAST_GAIN = 1 / 64, 30, 3
# How far the mode may move, in standard deviations.
_MOST_SHIFT = 0.002


def condensed(model: Model, rankings: Rankings) -> Rankings:
    """The rankings, with fewer light ones in each group of instances that has many."""
    n_algorithms, group = len(model.algorithms), model.groups.of_instance[rankings.instance_index]
    if n_algorithms <= FEW_ALGORITHMS:  # the kernel folds any number of their rankings by itself
        return rankings
    n_kept = _KEPT_PER_WEIGHT * n_algorithms * len(model.family.stages)
    light = (rankings.count > 0) & (rankings.count <= _LIGHT) & rankings.informative
    crowded = np.flatnonzero(np.bincount(group[light]) >= _LEAST_GAIN * n_kept)
    if not len(crowded):
        return rankings
    mode = log_weights_at_mode(model, rankings, term_data(model)["prior"])
    count = rankings.count.copy()
    for own in crowded:
        part = rankings.take(members := light & (group == own))
        n = len(part.count)
        each = model.family.total_log_likelihood(replace(part, count=np.ones(n)), np.arange(n), n)
        gradients = np.hstack(list(each(np.repeat(mode[:, [own]], n, axis=1))[1]))
        count[members] = _matched(gradients, part.count, _sampled(part, n_kept))
    return replace(rankings, count=count).take(count > 0)


def _sampled(rankings: Rankings, n_kept: int) -> Floats:
    """New counts, most of them 0, which leave each algorithm its first places."""
    rng, count = np.random.default_rng(0), np.zeros(len(rankings.count))
    step, winner = rankings.count.sum() / n_kept, rankings.order[:, 0]
    shuffled: Ints = np.lexsort((rng.random(len(count)), rankings.instance_index))
    for algorithm in np.unique(winner):
        own = shuffled[winner[shuffled] == algorithm]
        ends = np.cumsum(rankings.count[own])
        n = int(np.ceil(ends[-1] / step))
        picks = np.searchsorted(ends, (np.arange(n) + rng.random()) * ends[-1] / n)
        np.add.at(count, own[picks], ends[-1] / n)
    return count


def _matched(gradients: Floats, whole: Floats, sampled: Floats) -> Floats:
    """The counts nearest to `sampled` with the total gradient of `whole`, or else `whole`."""
    kept = sampled > 0
    scale = np.sqrt(whole @ gradients**2 + 1e-6)
    with repeatable_algebra():
        own, target = gradients[kept] / scale, whole @ gradients / scale
        count = sampled[kept]
        for _ in range(10):  # raking, which keeps the counts positive
            information = own.T * count @ own + 1e-4 * np.eye(len(scale))
            count = count * np.exp(
                (own @ np.linalg.solve(information, target - count @ own)).clip(-1, 1)
            )
        if np.abs(target - count @ own).max() > _MOST_SHIFT:
            return whole
    matched = np.zeros(len(whole))
    matched[kept] = count
    return matched
