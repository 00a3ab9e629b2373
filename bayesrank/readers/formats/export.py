"""`Export`: a tool's own table, reshaped so that the ordinary table reader can take it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools
from bayesrank._core.errors import InputError


@dataclass(frozen=True, kw_only=True, eq=False)
class Export:
    """A long table and the default roles of its columns, which the user's options override.

    Attributes
    ----------
    frame : pandas.DataFrame
        Cells are text or typed, as they came. A column without a role is to be ignored.
    algorithm, instance, run : tuple of str
        The columns that together name each. Without `instance`, all rows are one instance.
    parameters : mapping
        The column of each parameter of a search. They become the algorithms' factors.
    score : str or None
        None where the table has several `measures` and no default, so `score=` must pick one.
    failed : str or None
        A column of bools: the run failed, whatever its score.
    directions : mapping
        For each score column whose direction the format fixes: whether higher is better, or the
        name of a column of bools that says so for each row.
    subsets : tuple of str
        Columns whose values must not be mixed: unless the user gives such a column a role,
        `where=` must leave one value.
    """

    frame: pd.DataFrame
    layout: str
    algorithm: tuple[str, ...]
    instance: tuple[str, ...] = ()
    run: tuple[str, ...] = ()
    descriptors: tuple[str, ...] = ()
    parameters: Mapping[str, str] = field(default_factory=dict)
    score: str | None = None
    measures: tuple[str, ...] = ()
    failed: str | None = None
    directions: Mapping[str, bool | str] = field(default_factory=dict)
    subsets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()


def agreed_direction(stated: bool | None, asked: Any, authority: str) -> Any:
    """The direction to use, given the one that a format states and the one that the user passed.

    `authority` is the subject of "says that", such as "description.txt".
    """
    if stated is None:
        return asked
    if asked is not None and asked is not stated and str(asked) != str(stated):
        raise InputError(
            f"{authority} says that {'higher' if stated else 'lower'} is better, which "
            f"contradicts `higher_is_better={asked!r}`. Leave that option out."
        )
    return stated


def column_names(frame: pd.DataFrame) -> dict[str, str]:
    """The text column names, by their stripped lower-case form; an unnamed index is under ""."""
    if not frame.columns.is_unique:
        return {}
    names = {name.strip().lower(): name for name in frame.columns if isinstance(name, str)}
    return {"" if key.startswith("unnamed: ") else key: name for key, name in names.items()}


def spare_name(name: str, frame: pd.DataFrame) -> str:
    """A name for an added column that hides none of the user's."""
    while name in column_names(frame):
        name += "_"
    return name


def cell_text(column: pd.Series) -> pd.Series:
    """The cells as stripped text, whether they came typed or not, with "" where blank."""
    text = column.astype(object).where(column.notna(), "").map(str).astype(object)
    return text.map(str.strip).astype(object)


def is_blank(column: pd.Series) -> Bools:
    """Which cells hold no value, however the tool or pandas spelt that."""
    blanks = ["", "nan", "na", "<na>", "none", "null"]
    return np.asarray(cell_text(column).map(str.lower).isin(blanks), dtype=bool)
