"""Handing independent pieces of work to an executor, and keeping BLAS from splitting its own."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import cache
from threading import RLock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from bayesrank._core.errors import InputError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_blas_lock = RLock()
_blas = cache(ThreadpoolController)


def run_tasks(
    function: Callable[[Task], Outcome],
    tasks: Sequence[Task],
    *,
    executor: Executor | None,
    report: Callable[[float], None],
) -> list[Outcome]:
    """`function(task)` for each task, in order. `report` is told the share that is done.

    Each task carries its own seed, so that the outcome does not depend on who runs it.
    """
    if executor is not None and not isinstance(executor, Executor):
        raise InputError(
            f"`executor=` is a {type(executor).__name__}. Give a concurrent.futures.Executor; "
            "a Dask client has one as `client.get_executor()`."
        )
    futures = [executor.submit(function, task) for task in tasks] if executor else []
    outcomes = []
    try:
        for position, task in enumerate(tasks):
            outcomes.append(futures[position].result() if futures else function(task))
            report(len(outcomes) / len(tasks))
    finally:
        for future in futures:
            future.cancel()
    return outcomes


@contextmanager
def repeatable_algebra() -> Iterator[None]:
    """One BLAS thread: sums split over threads round differently, which would change the draws."""
    with _blas_lock, _blas().limit(limits=1, user_api="blas"):
        yield
