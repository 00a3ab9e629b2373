"""nutpie's NUTS on a whitened density."""

import os
from collections.abc import Callable, Hashable
from math import prod
from threading import Lock
from typing import Any

import numpy as np
import nutpie
import pyarrow

from bayesrank.sampling.native.callbacks import N_DRAWN, callback_record, callbacks
from bayesrank.sampling.native.compilation import compiling
from bayesrank.sampling.native.density import Density, Target
from bayesrank.sampling.problem import MAX_TREE_DEPTH, Draws, Problem, Tuning
from bayesrank.sampling.pymc_versions import nutpie_model
from bayesrank.sampling.whitening import whiten

_POLL_SECONDS = 0.1
_STATISTICS = {
    "diverging": "diverging",
    "energy": "energy",
    "n_steps": "n_steps",
    "step_size": "step_size",
    "tree_depth": "depth",
    "reached_max_treedepth": "maxdepth_reached",
}
_densities: dict[Hashable, Density] = {}
# PyTensor's graph rewriting is not thread-safe.
_compile_lock = Lock()


class NativeSampler:
    """Compiles a problem and whitens it at its mode, once for any number of runs."""

    def __init__(self, problem: Problem, *, announce: bool) -> None:
        self._shapes = problem.recorded
        self._target = target = compiled_target(problem, announce=announce)
        n_whitened = len(target.start) - sum(problem.start[n].size for n in problem.standardised)
        self._whitening = whiten(target.evaluate, target.start, n_whitened)

    def run(
        self, tuning: Tuning, chains: int, draws: int, seed: int, report: Callable[[float], None]
    ) -> Draws:
        n_dim = len(self._target.start)
        n_recorded = len(self._target.evaluate(self._whitening.centre)) - n_dim
        record = callback_record(self._target, self._whitening)
        log_density, record_draw = callbacks()
        model = nutpie_model(
            compiled_logp_func=log_density,
            compiled_expand_func=record_draw,
            user_data=record,
            shared_data={"kept alive for the record": self},
            initial_point_func=lambda seed: np.random.default_rng(seed).uniform(-2, 2, n_dim),
            n_expanded=n_recorded,
            shape_info=(["recorded"], None, [(n_recorded,)]),
            _n_dim=n_dim,
        )
        # In the background: a blocking run answers Ctrl-C with a partial trace and no error.
        running = nutpie.sample(
            model,
            draws=draws,
            tune=tuning.warm_up,
            target_accept=tuning.target_accept,
            maxdepth=MAX_TREE_DEPTH,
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
        ends = np.cumsum([1, *map(prod, self._shapes.values())])
        log_densities, *parts = np.split(recorded, ends[:-1], axis=-1)
        report(1.0)
        return {
            name: part.reshape(chains, draws, *shape).copy()
            for (name, shape), part in zip(self._shapes.items(), parts, strict=True)
        }, {
            "lp": log_densities[..., 0].copy(),
            **{ours: column(statistics, theirs) for ours, theirs in _STATISTICS.items()},
        }


def compiled_target(problem: Problem, *, announce: bool) -> Target:
    """The problem's density with its data, compiled once per process for each key."""
    key = (problem.key, tuple(problem.recorded), frozenset(problem.standardised))
    with _compile_lock:
        if key in _densities:
            return _densities[key].bind(problem.start, problem.data)
        with compiling(announce=announce):
            model, start = problem.build(), problem.start
            if problem.key is None and any(v.name not in start for v in model.value_vars):
                start = {**model.initial_point(random_seed=0), **start}
            density = Density(model, problem)
            target = density.bind(start, problem.data)
            target.evaluate(target.start)
            callbacks()
        if problem.key is not None:
            _densities[key] = density
        return target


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
