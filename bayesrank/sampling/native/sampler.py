"""nutpie's NUTS on a whitened density."""

import os
from collections.abc import Callable, Hashable
from dataclasses import MISSING, fields
from math import prod
from threading import Lock

import numpy as np
import nutpie
import pyarrow
from nutpie.compile_pymc import CompiledPyMCModel

from bayesrank.sampling.native.callbacks import N_DRAWN, callback_record, callbacks
from bayesrank.sampling.native.compilation import compiled
from bayesrank.sampling.native.density import Density, Target
from bayesrank.sampling.problem import MAX_TREE_DEPTH, STATISTICS, Draws, Problem, Tuning
from bayesrank.sampling.whitening import whiten

_POLL_SECONDS = 0.1
_NUTPIE_NAMES = {"lp": "logp", "tree_depth": "depth", "reached_max_treedepth": "maxdepth_reached"}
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
        n_recorded = len(self._target.evaluate(self._whitening.centre)) - n_dim - 1
        record = callback_record(self._target, self._whitening)
        log_density, record_draw = callbacks()
        model = _nutpie_model(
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

        def column(batches: list[pyarrow.RecordBatch], name: str) -> np.ndarray:
            arrays = (pyarrow.array(batch.column(name))[-draws:] for batch in batches)
            flat = (array.flatten() if name == "recorded" else array for array in arrays)
            return np.stack([array.to_numpy(zero_copy_only=False) for array in flat])

        recorded = column(values, "recorded").reshape(chains, draws, n_recorded)
        parts = np.split(recorded, np.cumsum([*map(prod, self._shapes.values())])[:-1], axis=-1)
        report(1.0)
        return {
            name: part.reshape(chains, draws, *shape).copy()
            for (name, shape), part in zip(self._shapes.items(), parts, strict=True)
        }, {name: column(statistics, _NUTPIE_NAMES.get(name, name)) for name in STATISTICS}


def compiled_target(problem: Problem, *, announce: bool) -> Target:
    """The problem's density with its data, compiled once per process for each key."""
    key = (problem.key, tuple(problem.recorded), frozenset(problem.standardised))
    with _compile_lock:
        if key in _densities:
            return _densities[key].bind(problem.start, problem.data)
        density, target = compiled(lambda: _compile(problem), announce=announce)
        if problem.key is not None:
            _densities[key] = density
        return target


def _compile(problem: Problem) -> tuple[Density, Target]:
    model, start = problem.build(), problem.start
    if problem.key is None and any(value.name not in start for value in model.value_vars):
        start = {**model.initial_point(random_seed=0), **start}
    density = Density(model, problem)
    target = density.bind(start, problem.data)
    target.evaluate(target.start)
    callbacks()
    return density, target


def _nutpie_model(**given: object) -> CompiledPyMCModel:
    """nutpie's wrapper of native callbacks. Its other fields serve only to replace data."""
    required = [field.name for field in fields(CompiledPyMCModel) if field.default is MISSING]
    return CompiledPyMCModel(**dict.fromkeys(required) | given)


def _wait(
    running: "nutpie.sample._BackgroundSampler", poll: Callable[[], None]
) -> "nutpie.PyTrace":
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
