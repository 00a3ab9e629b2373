"""nutpie's NUTS on a whitened density."""

import os
import sys
from collections.abc import Callable, Hashable
from dataclasses import MISSING, fields
from math import prod
from threading import Lock

import numpy as np
import pyarrow
import pytensor
from numba.core.event import Event, Listener, install_listener

from bayesrank._core.imports import deferred
from bayesrank.sampling.native.callbacks import N_DRAWN, callback_records, callbacks, evaluator
from bayesrank.sampling.native.density import Density, Target
from bayesrank.sampling.problem import MAX_TREE_DEPTH, STATISTICS, Draws, Problem, Tuning
from bayesrank.sampling.whitening import whiten

# nutpie needs ArviZ, which brings matplotlib and scipy.stats, only to label draws.
with deferred("arviz"):
    import nutpie
    from nutpie.compile_pymc import CompiledPyMCModel

_POLL_SECONDS = 0.1
_NUTPIE_NAMES = {"lp": "logp", "tree_depth": "depth", "reached_max_treedepth": "maxdepth_reached"}
_densities: dict[Hashable, Density] = {}
# PyTensor's graph rewriting is not thread-safe.
_graph_lock = Lock()


class NativeSampler:
    """Writes a problem down and whitens it at its mode, once for any number of runs."""

    def __init__(self, problem: Problem, *, announce: bool) -> None:
        self._shapes = problem.recorded
        with install_listener("numba:compile", _Notice(announce)):
            self._target = target = target_of(problem)
            evaluate = evaluator(target.density, len(target.start))
        n_whitened = len(target.start) - sum(problem.start[n].size for n in problem.standardised)
        self._whitening = whiten(evaluate, target.start, n_whitened)

    def run(
        self, tuning: Tuning, chains: int, draws: int, seed: int, report: Callable[[float], None]
    ) -> Draws:
        n_dim = len(self._target.start)
        n_recorded = sum(map(prod, self._shapes.values()))
        if self._target.records.n_outputs != n_recorded:
            raise ValueError("the recorded variables have other shapes than were given")
        record = callback_records(self._target.density, self._target.records, self._whitening)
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
        trace = _wait(running, lambda: report(record[0, N_DRAWN] / total))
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


def target_of(problem: Problem) -> Target:
    """The problem's density with its data. It is derived once per process for each key."""
    key, start = (
        (problem.key, tuple(problem.recorded), frozenset(problem.standardised)),
        problem.start,
    )
    # No C compiler is needed, and starting one would only cost time.
    with _graph_lock, pytensor.config.change_flags(cxx=""):
        if (density := _densities.get(key)) is None:
            model = problem.build()
            density = Density(model, problem)
            if problem.key is not None:
                _densities[key] = density
            elif any(value.name not in start for value in model.value_vars):
                with pytensor.config.change_flags(mode="FAST_COMPILE"):
                    start = {**model.initial_point(random_seed=0), **start}
        return density.bind(start, problem.data)


class _Notice(Listener):
    """Speaks once, when numba first misses its cache."""

    def __init__(self, due: bool) -> None:
        self.due = due

    def on_start(self, event: Event) -> None:
        if self.due:
            print("Compiling, which takes some seconds. Later fits reuse it.", file=sys.stderr)
        self.due = False

    def on_end(self, event: Event) -> None:
        pass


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
