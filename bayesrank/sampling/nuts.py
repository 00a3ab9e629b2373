"""Drawing from a posterior with NUTS."""

from collections.abc import Callable

import numpy as np

from bayesrank.sampling.native.sampler import NativeSampler
from bayesrank.sampling.problem import Draws, Problem, Substitution, Tuning

__all__ = ["Problem", "Substitution", "Tuning", "draw"]

# Tried in turn while a run diverges, which the long one-sided tails of small priors can cause.
_CAUTIOUS = (Tuning(warm_up=400, target_accept=0.95), Tuning(warm_up=400, target_accept=0.995))


def draw(
    problem: Problem,
    *,
    chains: int,
    draws: int,
    seed: int,
    report: Callable[[float], None],
    announce: bool,
) -> Draws:
    """The recorded variables and the sampler's statistics.

    `report` is told the share that is done. With `announce`, a compilation is mentioned.
    """
    sampler = NativeSampler(problem, announce=announce)
    first = problem.tuning
    attempts = [first, *(t for t in _CAUTIOUS if t.target_accept > first.target_accept)]
    seeds = np.random.default_rng(seed).integers(2**63, size=len(attempts)).tolist()
    for tuning, own_seed in zip(attempts, seeds, strict=True):
        variables, statistics = sampler.run(tuning, chains, draws, own_seed, report)
        if not statistics["diverging"].any():
            break
    return variables, statistics
