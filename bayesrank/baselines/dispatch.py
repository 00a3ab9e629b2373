"""Letting a test of two plain samples take `Results` in their place."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload

import pandas as pd

from bayesrank._core.errors import InputError
from bayesrank.data.results import Results

P = ParamSpec("P")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)


class OnSamplesOrResults(Protocol[P, R_co]):
    """A function that gives one outcome for plain numbers, and a table for `Results`."""

    @overload
    def __call__(self, results: Results, /, **options: Any) -> pd.DataFrame: ...
    @overload
    def __call__(self, *samples: P.args, **options: P.kwargs) -> R_co: ...


def on_results(
    tabulate: Callable[..., pd.DataFrame],
) -> Callable[[Callable[P, R]], OnSamplesOrResults[P, R]]:
    """Send calls whose first argument is `Results` to `tabulate`."""

    def decorate(function: Callable[P, R]) -> OnSamplesOrResults[P, R]:
        @wraps(function)
        def dispatch(*samples: Any, **options: Any) -> R | pd.DataFrame:
            given_results = bool(samples) and isinstance(samples[0], Results)
            if given_results and len(samples) > 1:
                raise InputError(
                    "`Results` hold all the samples, and options go by keyword. To test some "
                    "algorithms only, use `results.select(algorithms=...)` or `control=`."
                )
            return (tabulate if given_results else function)(*samples, **options)

        return cast(OnSamplesOrResults[P, R], dispatch)

    return decorate


def for_all_pairs(test: str) -> Callable[..., pd.DataFrame]:
    """`pairwise` with this test."""

    def tabulate(results: Results, **options: Any) -> pd.DataFrame:
        from bayesrank.baselines.pairs import pairwise  # which imports the tests

        return pairwise(results, test=test, **options)

    return tabulate
