"""The steps that the tests share between the user's call and their arithmetic."""

from collections.abc import Iterable
from typing import Any

from bayesrank._core.errors import InputError, warn
from bayesrank._core.validation import check_nonnegative
from bayesrank.magnitude.differences import Differences
from bayesrank.magnitude.sources import CombineRuns, Missing, study_of, unpack, with_missing

DRAWS = 50_000
_NOTES_SHOWN = 5


def check_prior(prior: object) -> float:
    """The prior's weight, in instances."""
    if (weight := check_nonnegative("prior", prior)) == 0:
        raise InputError("`prior=` is 0. Give a positive number of instances, such as 0.5 or 1.")
    return weight


def differences_of(
    compared: tuple[Any, ...],
    higher_is_better: bool | None,
    combine_runs: CombineRuns,
    missing: Missing,
) -> Differences:
    """The gains behind a sign or signed-rank test."""
    results, first, second = unpack(compared, higher_is_better)
    study = study_of(with_missing(results, missing), combine_runs)
    return study.differences(first, second).require(1)


def warn_of(notes: Iterable[str]) -> None:
    """One warning for all the distinct notes."""
    distinct = list(dict.fromkeys(notes))
    more = len(distinct) - _NOTES_SHOWN
    if distinct:
        warn(" ".join(distinct[:_NOTES_SHOWN]) + (f" There are {more:,} more." * (more > 0)))
