"""Strata that are fitted one by one."""

from collections.abc import Callable
from concurrent.futures import Executor

import numpy as np
import xarray as xr

from bayesrank._core.parallel import run_tasks
from bayesrank.models.evidence import Evidence
from bayesrank.sampling.engine import draw_posterior


def draw_independent_strata(
    evidence: Evidence, executor: Executor | None, report: Callable[[float], None]
) -> tuple[xr.Dataset, xr.Dataset]:
    """The strata's chains side by side, which are chains of their joint posterior."""
    assert evidence.strata is not None
    labels = np.array(evidence.strata.labels, dtype=object)
    seeds = np.random.default_rng(evidence.settings.seed).integers(2**32, size=len(labels))
    tasks = [evidence.of_stratum(stratum, int(seed)) for stratum, seed in enumerate(seeds)]
    outcomes = run_tasks(_draw_quietly, tasks, executor=executor, report=report)
    posterior, statistics = (xr.concat(parts, "stratum") for parts in zip(*outcomes, strict=True))
    posterior = posterior.assign_coords(stratum=labels).rename(log_weights="stratum_log_weights")
    joint = statistics[["lp", "energy", "n_steps"]].sum("stratum")
    joint = joint.assign(
        statistics[["diverging", "tree_depth", "reached_max_treedepth"]].max("stratum")
    )
    joint["step_size"] = statistics["step_size"].min("stratum")
    return posterior.transpose("chain", "draw", ...), joint


def _draw_quietly(evidence: Evidence) -> tuple[xr.Dataset, xr.Dataset]:
    return draw_posterior(evidence, report=lambda _: None, announce=False)
