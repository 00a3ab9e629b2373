"""Checks of the orderings that a user gives to `PlackettLuce`."""

import numpy as np

from bayesrank._core.errors import InputError


def check_positions(option: str, positions: np.ndarray, lowest: int, stop: float) -> None:
    """Refuse what is not a whole number from `lowest` up to, but without, `stop`."""
    if positions.dtype.kind not in "biuf":
        raise InputError(f"`{option}=` holds text or rows of unequal length. Give positions.")
    wrong = ~((positions == np.round(positions)) & (lowest <= positions) & (positions < stop))
    if wrong.any():
        place = f" at {np.argwhere(wrong)[0].tolist()}" if positions.ndim else ""
        end = f" to {stop - 1}" if stop < np.inf else ""
        padding = ", with -1 as padding" if lowest < 0 else ""
        raise InputError(
            f"`{option}=` holds {positions[wrong][0]}{place}. "
            f"Give positions as whole numbers from 0{end}{padding}."
        )


def check_orderings(order: np.ndarray, entrants: np.ndarray, n_algorithms: float) -> None:
    """Refuse an ordering that does not hold each of its entrants once, and then only padding."""
    order, entrants = np.atleast_2d(np.maximum(order, -1), np.maximum(entrants, -1))
    check_positions("entrants", entrants, -1, n_algorithms)
    listed = np.sort(order, axis=-1)
    wrong = (listed != np.sort(entrants, axis=-1)).any(axis=-1)
    wrong |= ((listed[..., 1:] == listed[..., :-1]) & (listed[..., 1:] >= 0)).any(axis=-1)
    wrong |= ((order[..., :-1] < 0) & (order[..., 1:] >= 0)).any(axis=-1)
    if wrong.any():
        raise InputError(
            f"The observed ordering at {np.argwhere(wrong)[0].tolist()} does not list each of its "
            "entrants exactly once. Give their positions, best first, and name those that took "
            "part in `entrants=`."
        )
