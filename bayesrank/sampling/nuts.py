"""Drawing from a posterior with NUTS: by the fast path, or by PyMC's own where that cannot run."""

from collections.abc import Callable
from functools import cache

import numpy as np

from bayesrank._core.errors import BayesrankWarning, InputError, warn
from bayesrank.sampling.plain import PlainSampler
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

    `report` is told the share that is done, and may raise to stop the work. With `announce`, a
    compilation is mentioned.
    """
    is_reporting = False

    def watched(done: float) -> None:
        nonlocal is_reporting
        is_reporting = True
        report(done)
        is_reporting = False

    def until_none_diverges(run: Callable[..., Draws]) -> Draws:
        first = problem.tuning
        attempts = [first, *(t for t in _CAUTIOUS if t.target_accept > first.target_accept)]
        seeds = np.random.default_rng(seed).integers(2**63, size=len(attempts)).tolist()
        for tuning, own_seed in zip(attempts, seeds, strict=True):
            variables, statistics = run(tuning, chains, draws, own_seed, watched)
            if not statistics["diverging"].any():
                break
        return variables, statistics

    # A private part that has changed can fail in any way. A fault of the model itself shows again
    # below, in PyMC's words.
    try:
        from bayesrank.sampling.native.sampler import NativeSampler

        return until_none_diverges(NativeSampler(problem, announce=announce).run)
    except Exception as error:
        if is_reporting or isinstance(error, InputError | MemoryError | Warning):
            raise
        cause = f"{type(error).__name__}: {error}".splitlines()[0][:200]
    sampler = PlainSampler(problem)
    _say_once(cause)
    return until_none_diverges(sampler.run)


@cache
def _say_once(cause: str) -> None:
    warn(
        f"The fast sampler cannot run here ({cause}). PyMC's own sampler takes over, which gives "
        "the same answers but takes much longer.",
        BayesrankWarning,
    )
