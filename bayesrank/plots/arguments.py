"""Checks of what a figure is asked to draw."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import xarray as xr

from bayesrank._core.errors import InputError, unknown_name
from bayesrank.data.selection import as_list

Names: TypeAlias = str | Iterable[str] | None


def check_kind(given: object, kind: type, origin: str) -> None:
    """Refuse anything but the kind of object that `origin` returns."""
    if not isinstance(given, kind):
        raise InputError(
            f"Cannot draw this from a {type(given).__name__}. Give the result of `{origin}`."
        )


def require_curves(given: object, variable: str, origin: str) -> None:
    """Refuse anything but the dataset that `origin` returns."""
    if not isinstance(given, xr.Dataset) or variable not in given:
        raise InputError(f"There is no '{variable}' to draw. Give the result of `{origin}`.")


def shown(order: Iterable[str], algorithms: Names) -> list[str]:
    """The chosen algorithms, or all, in the figure's own order."""
    known: Sequence[str] = list(order)
    if algorithms is None:
        return list(known)
    chosen = [str(name) for name in as_list(algorithms)]
    if not chosen:
        raise InputError("`algorithms=` is empty. Name at least one, or leave it out.")
    for name in chosen:
        if name not in known:
            raise unknown_name("algorithm", name, known)
    return [name for name in known if name in chosen]
