"""PyMC's own NUTS, through its public interface alone: slower, but nothing in it can go stale."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

import pymc as pm

from bayesrank.sampling.problem import MAX_TREE_DEPTH, STATISTICS, Draws, Problem, Tuning

# Without a whitening, the sampler must find the scales by itself.
_WARM_UP = 1000


class PlainSampler:
    """Samples the model in its own coordinates."""

    def __init__(self, problem: Problem) -> None:
        self._model, self._names = problem.build(), list(problem.recorded)

    def run(
        self, tuning: Tuning, chains: int, draws: int, seed: int, report: Callable[[float], None]
    ) -> Draws:
        warm_up, done = max(tuning.warm_up, _WARM_UP), count(1)
        with _quiet():
            trace = pm.sample(
                model=self._model,
                var_names=self._names,
                draws=draws,
                tune=warm_up,
                chains=chains,
                cores=1,
                random_seed=seed,
                nuts_sampler="pymc",
                nuts={"target_accept": tuning.target_accept, "max_treedepth": MAX_TREE_DEPTH},
                callback=lambda **_: report(next(done) / (chains * (warm_up + draws))),
                progressbar=False,
                compute_convergence_checks=False,
            )
        statistics = {name: trace.sample_stats[name].values for name in STATISTICS}
        if statistics["lp"].shape != (chains, draws):
            raise KeyboardInterrupt  # PyMC answers it with the draws so far
        return {name: trace.posterior[name].values for name in self._names}, statistics


@contextmanager
def _quiet() -> Iterator[None]:
    logger = logging.getLogger("pymc")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            warnings.filterwarnings("ignore", "Numba will use object mode|Loop fusion failed")
            yield
    finally:
        logger.setLevel(level)
