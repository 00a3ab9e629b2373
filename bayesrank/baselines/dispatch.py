"""Letting a test of two plain samples take `Results` in their place."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload

import pandas as pd

from bayesrank._core.errors import InputError
from bayesrank.baselines.pairs.table import pairwise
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
    function: Callable[P, R], tabulate: Callable[..., pd.DataFrame] | str
) -> OnSamplesOrResults[P, R]:
    """Send calls on `Results` to `tabulate`, which may be the name of a test of `pairwise`."""
    of_results = partial(pairwise, test=tabulate) if isinstance(tabulate, str) else tabulate

    @wraps(function)
    def dispatch(*samples: Any, **options: Any) -> R | pd.DataFrame:
        given_results = bool(samples) and isinstance(samples[0], Results)
        if given_results and len(samples) > 1:
            raise InputError(
                "`Results` hold all the samples, and options go by keyword. To test some "
                "algorithms only, use `results.select(algorithms=...)` or `control=`."
            )
        return (of_results if given_results else function)(*samples, **options)

    dispatch.__module__ = __package__  # where pickle finds it
    return cast(OnSamplesOrResults[P, R], dispatch)
