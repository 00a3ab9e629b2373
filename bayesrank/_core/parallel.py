"""Handing independent pieces of work to an executor."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import TypeVar

from bayesrank._core.errors import InputError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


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
