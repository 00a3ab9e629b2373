"""nutpie's NUTS on a whitened density."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import nutpie
import pyarrow

from bayesrank._core.arrays import Floats
from bayesrank.sampling.native.callbacks import N_DRAWN, callback_record, callbacks
from bayesrank.sampling.native.density import Target
from bayesrank.sampling.pymc_versions import nutpie_model
from bayesrank.sampling.whitening import Whitening, whiten

_POLL_SECONDS = 0.1
_STATISTICS = {
    "diverging": "diverging",
    "energy": "energy",
    "n_steps": "n_steps",
    "step_size": "step_size",
    "tree_depth": "depth",
}


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """The length of the warm-up, and the acceptance rate that sets the step size."""

    warm_up: int
    target_accept: float


# Tried in turn while a run diverges, which the long one-sided tails of small priors can cause.
_CAUTIOUS = (Tuning(warm_up=400, target_accept=0.95), Tuning(warm_up=400, target_accept=0.995))


@dataclass(frozen=True, kw_only=True)
class Draws:
    """`recorded` has the shape (chain, draw, value), and each statistic (chain, draw)."""

    recorded: Floats
    statistics: dict[str, np.ndarray]


def sample(
    target: Target,
    *,
    n_whitened: int,
    tuning: Tuning,
    chains: int,
    draws: int,
    seed: int,
    report: Callable[[float], None],
) -> Draws:
    """Sample `target`, with its first `n_whitened` coordinates whitened at their mode."""
    whitening = whiten(target.evaluate, target.start, n_whitened)
    attempts = [tuning, *(t for t in _CAUTIOUS if t.target_accept > tuning.target_accept)]
    seeds = np.random.default_rng(seed).integers(2**63, size=len(attempts)).tolist()
    for attempt, attempt_seed in zip(attempts, seeds, strict=True):
        result = _run(target, whitening, attempt, chains, draws, attempt_seed, report)
        if not result.statistics["diverging"].any():
            break
    return result


def _run(
    target: Target,
    whitening: Whitening,
    tuning: Tuning,
    chains: int,
    draws: int,
    seed: int,
    report: Callable[[float], None],
) -> Draws:
    n_dim = len(target.start)
    n_recorded = len(target.evaluate(whitening.centre)) - n_dim
    record = callback_record(target, whitening)
    log_density, record_draw = callbacks()
    model = nutpie_model(
        compiled_logp_func=log_density,
        compiled_expand_func=record_draw,
        user_data=record,
        shared_data={"kept alive for the record": (target, whitening)},
        initial_point_func=lambda seed: np.random.default_rng(seed).uniform(-2, 2, n_dim),
        n_expanded=n_recorded,
        shape_info=(["recorded"], None, [(n_recorded,)]),
        _n_dim=n_dim,
    )
    # In the background, since a blocking run answers Ctrl-C with a partial trace and no error.
    running = nutpie.sample(
        model,
        draws=draws,
        tune=tuning.warm_up,
        target_accept=tuning.target_accept,
        chains=chains,
        cores=min(chains, _usable_cores()),
        seed=seed,
        progress_bar=False,
        return_raw_trace=True,
        blocking=False,
    )
    total = chains * (tuning.warm_up + draws)
    trace = _wait(running, lambda: report(record[N_DRAWN] / total))
    values, statistics = trace.get_arrow_trace()

    def column(batches: Any, name: str) -> np.ndarray:
        arrays = (pyarrow.array(batch.column(name))[-draws:] for batch in batches)
        flat = (array.flatten() if name == "recorded" else array for array in arrays)
        return np.stack([array.to_numpy(zero_copy_only=False) for array in flat])

    recorded = column(values, "recorded").reshape(chains, draws, n_recorded)
    report(1.0)
    return Draws(
        recorded=recorded[..., 1:],
        statistics={
            "lp": recorded[..., 0].copy(),
            **{ours: column(statistics, theirs) for ours, theirs in _STATISTICS.items()},
        },
    )


def _wait(running: Any, poll: Callable[[], None]) -> Any:
    try:
        while True:
            try:
                return running.wait(timeout=_POLL_SECONDS)
            except TimeoutError:
                poll()
    except BaseException:
        running.cancel()
        raise


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
