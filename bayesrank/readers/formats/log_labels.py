"""Names for the algorithms, instances and runs of optimisers' logs."""

import posixpath
from collections.abc import Sequence

import pandas as pd

from bayesrank._core.errors import InputError, listing
from bayesrank.readers.formats.log_index import LoggedRun
from bayesrank.readers.formats.request import find_name

_PROBLEM = ("suite", "function", "function_name", "dimension", "problem_instance")
_PREFIXES = {"suite": "", "function": "f", "dimension": "d", "problem_instance": "i"}
# What the loggers write when the user gives no name.
_UNNAMED = ("", "algorithm_name", "ALG", "PUT ALGORITHM NAME")
_UNKNOWN_SUITES = ("unknown_suite", "No suite", "None")


def describe_runs(runs: Sequence[LoggedRun], source: str) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """A row per run, with its algorithm and its problem's descriptors; and what was assumed."""
    table = pd.DataFrame([run.problem for run in runs], columns=_PROBLEM, dtype=object)
    table["suite"] = table["suite"].mask(table["suite"].isin(_UNKNOWN_SUITES))
    table = table.dropna(axis=1, how="all")
    # Older loggers name neither suite nor function, and their runs must meet the newer ones.
    for column in table.columns.intersection(["suite", "function_name"]):
        known = table.groupby("function")[column]
        table[column] = table[column].fillna(
            known.transform("first").where(known.transform("nunique") == 1)
        )
    table = table.fillna("").astype({"dimension": int, "problem_instance": int})
    if table["function"].str.fullmatch("[0-9]{1,15}").all():
        table["function"] = table["function"].astype(int)
    table["algorithm"], notes = _algorithms(runs, table, source)
    return table, notes


def _algorithms(
    runs: Sequence[LoggedRun], problems: pd.DataFrame, source: str
) -> tuple[pd.Series, tuple[str, ...]]:
    folders = pd.Series([posixpath.dirname(run.index_path) for run in runs])
    names = pd.Series([run.algorithm for run in runs], dtype=object)
    notes = []
    if (unnamed := names.isin(_UNNAMED)).any():
        names = names.mask(unnamed, folders.replace("", posixpath.basename(source) or source))
        notes.append(f"Unnamed algorithms take their folder's name: {listing({*names[unnamed]})}.")
    problem = problems.groupby(list(problems.columns)).ngroup()
    settings = pd.DataFrame([run.settings for run in runs], index=names.index).fillna("")
    plain = names.copy()
    for key in [key for key in settings.columns if "seed" not in key.lower()]:
        varies = settings[key].groupby([names, problem]).transform("nunique") > 1
        split = names.isin(names[varies])
        names = names.mask(split, names + f" ({key}=" + settings[key] + ")")
    if (renamed := names != plain).any():
        notes.append(
            f"Algorithms of one name are told apart by their settings: "
            f"{listing(names[renamed].unique())}."
        )
    if (merged := folders.groupby([names, problem]).transform("nunique") > 1).any():
        notes.append(
            f"Several folders hold runs of {listing(names[merged].unique())} on the same problem "
            f"({listing(folders[merged].unique())}). They count as repeated runs of one algorithm."
        )
    return names, tuple(notes)


def name_instances(table: pd.DataFrame, chosen: Sequence[str]) -> pd.DataFrame:
    """Add `instance` and `run`, and sort by them. `chosen` is the user's `instance=`."""
    parts = [part for part in _PREFIXES if part in table]
    keys = [find_name(name, parts, "descriptor") for name in chosen] or parts
    pooled = [part for part in ("function", "dimension") if part not in keys]
    if mixed := [part for part in pooled if table[part].nunique() > 1]:
        raise InputError(
            f"`instance=` leaves out {listing(mixed)}, whose scores cannot be runs of one "
            "instance. Add it, or pick one value with `where=`."
        )
    table = table.sort_values(parts, kind="stable")
    shown = [part for part in parts if part in keys and part != "suite"]
    labels = pd.Series("", index=table.index, dtype=object)
    for part in ["suite", *shown] if _clashes(table, "suite") else shown:
        labels += f" {_PREFIXES[part]}" + table[part].astype(str)
    if _clashes(table, "function_name"):
        # Functions that users wrap themselves often all have the same id.
        labels += " " + table["function_name"]
    table = table.assign(instance=labels.str.strip().replace("", "all"))
    repeat = table.groupby(["algorithm", "instance", "problem_instance"]).cumcount() + 1
    run = repeat.astype(str)
    if "problem_instance" not in keys:
        run = "i" + table["problem_instance"].astype(str) + "." + run
    return table.assign(run=run)


def _clashes(table: pd.DataFrame, column: str) -> bool:
    """Whether one function id stands for different things."""
    if column not in table:
        return False
    keys = ["function"] if column == "suite" else table.columns.intersection(["suite", "function"])
    return bool((table.groupby(list(keys))[column].nunique() > 1).any())


def instance_descriptors(table: pd.DataFrame) -> pd.DataFrame:
    """A row per instance, with the descriptors that all of its runs share."""
    groups = table.groupby("instance", sort=False)[[name for name in _PROBLEM if name in table]]
    return groups.first().loc[:, (groups.nunique() == 1).all()]
