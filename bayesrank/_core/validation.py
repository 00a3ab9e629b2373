"""Checks of the options that public functions share."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import TypeAlias

import numpy as np

from bayesrank._core.errors import InputError, listing

Seed: TypeAlias = int | np.random.Generator | None


def check_choice(option: str, value: object, choices: Collection[object]) -> None:
    """Refuse a value that is not one of `choices`."""
    if not any(
        value is choice or (isinstance(value, str) and value == choice) for choice in choices
    ):
        raise InputError(f"`{option}=` is {value!r}. Choose from {listing(choices, 20)}.")


def check_count(option: str, value: object, minimum: int = 1) -> int:
    """Return `value` as an int, if it is a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"`{option}=` is {value!r}. Give a whole number of at least {minimum}.")
    return int(value)


def check_probability(option: str, value: object) -> float:
    """Return `value` as a float, if it lies strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        usual = {"alpha": 0.05, "test_share": 0.2}.get(option, 0.95)
        raise InputError(
            f"`{option}=` is {value!r}. Give a number between 0 and 1, such as {usual}."
        )
    return float(value)


def check_nonnegative(option: str, value: object) -> float:
    """Return `value` as a float, if it is finite and not negative."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise InputError(f"`{option}=` is {value!r}. Give a finite number of at least 0.")
    # A float32 of 0.01 is a little less, and a difference of 0.01 would lie beyond such a rope.
    return float(str(value) if isinstance(value, np.floating) else value)


def fix_seed(rng: Seed) -> int:
    """Turn `rng` into one whole number, which can be stored and passed as `rng` again."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**32))
    return check_count("rng", rng, minimum=0)
