"""The options of `read`, checked once."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

import numpy as np

from bayesrank._core.errors import InputError
from bayesrank._core.formatting import value_text
from bayesrank._core.validation import check_choice
from bayesrank.data.selection import as_list

Names = tuple[str, ...]

ENDINGS = ("optimum", "budget", "finished", "after_end")
OPTION_ROLES = {
    "algorithm": "algorithm",
    "instance": "instance",
    "run": "run",
    "score": "score",
    "score_columns": "score",
    "average": "average",
    "descriptors": "descriptor",
    "effort": "effort",
    "status": "status",
    "direction": "direction",
    "ignore": "ignored",
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """See `read`. An option that takes one name or several is a tuple here."""

    higher_is_better: Any = None
    algorithm: Names = ()
    instance: Names = ()
    run: Names = ()
    score: str | None = None
    score_columns: Names = ()
    descriptors: Names = ()
    ignore: Names = ()
    keep: Names = ()
    average: Names = ()
    where: Mapping[str, list[str]] = field(default_factory=dict)
    effort: Names = ()
    optimum: str | float | None = None
    budget: str | float | None = None
    finished: Names = ()
    after_end: str | None = None
    status: str | None = None
    direction: str | None = None
    failed: Names = ()
    not_run: Names = ()
    algorithms_as_rows: bool | None = None
    algorithm_names: Names = ()
    decimal: str | None = None
    sheet: str | int | None = None

    @property
    def endings(self) -> dict[str, Any]:
        """Those options that were given on what holds after a run's last row."""
        given = {name: getattr(self, name) for name in ENDINGS}
        return {name: value for name, value in given.items() if value not in (None, ())}

    def refuse_all_but(self, allowed: Names, kind: str) -> None:
        """Refuse an option that would have no effect on this kind of source."""
        for option in fields(self):
            given = getattr(self, option.name)
            if option.name not in {"higher_is_better", *allowed} and given not in (None, (), {}):
                raise InputError(f"`{option.name}=` does not apply to {kind}. Leave it out.")


def checked_options(given: Mapping[str, Any]) -> Options:
    """Options from the keywords of `read`."""
    values = {name: value for name, value in given.items() if value is not None}
    if columns := _texts(values.pop("instance_columns", ())):
        if values.get("score_columns") or values.get("algorithms_as_rows") is False:
            raise InputError(
                "`instance_columns=` says that the rows are algorithms, and lists the columns of "
                "scores. Leave out `score_columns=` and `algorithms_as_rows=`."
            )
        values |= {"score_columns": columns, "algorithms_as_rows": True}
    for option in fields(Options):
        if option.name in values and option.type == Names:
            values[option.name] = _texts(values[option.name])
    for name in {"score", "status", "direction"} & values.keys():
        if len(names := _texts(values[name])) != 1:
            raise InputError(f"`{name}=` is {values[name]!r}. Name one column.")
        values[name] = names[0]
    for name in {"optimum", "budget"} & values.keys():
        if isinstance(values[name], bool) or not isinstance(values[name], str | Real):
            raise InputError(f"`{name}=` is {values[name]!r}. Give a number or a column's name.")
    where = values.get("where", {})
    if not isinstance(where, Mapping):
        raise InputError(
            f'`where=` is {where!r}. Give a mapping, as in `where={{"metric": "HV"}}`.'
        )
    values["where"] = {str(column): list(_texts(wanted)) for column, wanted in where.items()}
    if isinstance(values.get("higher_is_better"), np.bool_):
        values["higher_is_better"] = bool(values["higher_is_better"])
    check_choice("decimal", values.get("decimal", "."), (".", ","))
    check_choice("algorithms_as_rows", values.get("algorithms_as_rows", True), (True, False))
    options = Options(**values)
    if options.score and options.score_columns:
        raise InputError("Give `score=` (long table) or `score_columns=` (wide table), not both.")
    if options.algorithm and options.algorithms_as_rows is False:
        raise InputError("`algorithm=` contradicts `algorithms_as_rows=False`. Leave one out.")
    if options.instance and options.algorithms_as_rows:
        raise InputError(
            "With `algorithms_as_rows=True` the columns are the instances. Leave out `instance=`, "
            "and choose among them with `instance_columns=`."
        )
    if both := set(options.keep) & set(options.ignore):
        raise InputError(f"'{min(both)}' is in both `keep=` and `ignore=`. Leave it out of one.")
    return options


def _texts(values: Any) -> Names:
    return tuple(value_text(value) for value in as_list(values))


def named_columns(options: Options) -> list[str]:
    """Every column that the options mention. What `ignore` names may be a row."""
    given = [getattr(options, option) or () for option in OPTION_ROLES if option != "ignore"]
    names = [name for names in given for name in ([names] if isinstance(names, str) else names)]
    return [piece for name in [*names, *options.where] for piece in [name, *name.split(",")]]
