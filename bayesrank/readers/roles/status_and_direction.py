"""Columns that say whether a run failed, and which direction is better."""

import re
from typing import Any

import numpy as np

from bayesrank._core.arrays import Bools
from bayesrank._core.errors import InputError, listing
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.cell_text import parse_cell
from bayesrank.readers.parsing.columns import Column, Labels
from bayesrank.readers.roles.assignment import ColumnRoles

_FINISHED = re.compile(
    r"ok(ay)?|success(ful)?|succeeded|solved|optimal|optimum|feasible|(un)?sat(isfiable)?|done|"
    r"complete(d)?|finished|converged|pass(ed)?|valid|normal"
)
_TRUTH = dict.fromkeys(["true", "yes", "y", "t", "1", "1.0"], True)
_TRUTH |= dict.fromkeys(["false", "no", "n", "f", "0", "0.0"], False)
_GOOD_FLAGS = {"success", "successful", "solved", "finished", "completed", "ok"}
_HIGHER = re.compile(r"max(imi[sz](e|ation)|imum)?|high(er)?([ _]is[ _]better)?|larger|up|↑")
_LOWER = re.compile(r"min(imi[sz](e|ation)|imum)?|low(er)?([ _]is[ _]better)?|smaller|down|↓")


def find_status(plan: ColumnRoles) -> None:
    """Recognise a status column, or a column of yes and no with a name like 'timeout'."""
    if plan["status"] or plan.across is not None:
        return
    named = [c for c in plan.named("status") if not c.is_numeric or not c.kinds["number"]]
    states = [c for c in plan.free if c.name.lower() == "state" and _all_known(c)]
    if named or states:
        plan.give("status", (named or states)[:1])
        return
    flags = [
        column
        for column in plan.free
        if _flag_means_failure(column) is not None
        and column.name.lower() not in {"error", "err"}
        and all(name.casefold() in _TRUTH for name in column.labels.names)
    ]
    if plan["score"] or any(column.is_numeric and column not in flags for column in plan.free):
        plan.guess("status", flags, "to say which runs failed", "ignore")


def _all_known(column: Column) -> bool:
    names = [name.casefold() for name in column.labels.names[:50]]
    return all(_FINISHED.fullmatch(name) or parse_cell(name).kind == "failed" for name in names)


def _flag_means_failure(column: Column) -> bool | None:
    name = " ".join(word for word in vocabulary.words_of(column.name) if word not in {"is", "has"})
    if name in _GOOD_FLAGS:
        return False
    return True if parse_cell(name).kind == "failed" else None


def read_status(plan: ColumnRoles) -> tuple[Bools, Bools]:
    """Which rows failed, and which were not run."""
    failed, skipped = np.zeros((2, len(plan.table)), dtype=bool)
    for column in plan["status"]:
        labels = column.labels
        outcomes = np.array([_outcome(name, column, plan) for name in labels.names])
        if (unknown := np.flatnonzero(outcomes == "unknown")).size:
            name = labels.names[unknown[0]]
            raise InputError(
                f"Cannot tell whether the status '{name}' "
                f"({plan.table.place(labels.first_rows[unknown[0]], column)}) is a failure. List "
                f'those that are, as in `failed="{name}"`, or pass `ignore="{column.name}"`.'
            )
        failed |= (outcomes == "failed")[labels.codes]
        skipped |= (outcomes == "not run")[labels.codes]
    if failed.any():
        plan.table.account.notes.append(
            f"By their status, {failed.sum():,} runs failed, whatever their scores."
        )
    return failed, skipped


def _outcome(name: str, column: Column, plan: ColumnRoles) -> str:
    word, options = name.casefold(), plan.options
    if word in map(str.casefold, options.failed):
        return "failed"
    if word in map(str.casefold, options.not_run) or word in {"skipped", "not run", "not_run"}:
        return "not run"
    flag = _flag_means_failure(column)
    if word in _TRUTH and flag is not None:
        return "failed" if _TRUTH[word] == flag else "finished"
    kind = parse_cell(word).kind
    if kind == "failed":
        return "failed"
    return (
        "finished" if kind == "blank" or _FINISHED.fullmatch(word) or options.failed else "unknown"
    )


def find_direction(plan: ColumnRoles) -> None:
    """Recognise a column that gives the direction of each instance."""
    if not plan["direction"]:
        named = plan.named("direction")
        known = [c for c in named if all(_higher(name, c) is not None for name in c.labels.names)]
        plan.give("direction", known[:1])


def _higher(name: str, column: Column) -> bool | None:
    word, heading = name.casefold(), column.name.casefold()
    if _HIGHER.fullmatch(word) or _LOWER.fullmatch(word):
        return bool(_HIGHER.fullmatch(word))
    if word in _TRUTH and re.search("high|great|large|max|low|small|min", heading):
        return _TRUTH[word] == bool(re.search("high|great|large|max", heading))
    return None


def read_direction(plan: ColumnRoles, instance: Labels | None) -> Any:
    """The user's direction, or one for each instance from the column that gives it."""
    asked = plan.options.higher_is_better
    if not plan["direction"]:
        return asked
    table, column = plan.table, plan["direction"][0]
    stated = [_higher(name, column) for name in column.labels.names]
    if None in stated:
        code = stated.index(None)
        raise InputError(
            f"'{column.labels.names[code]}' is not a direction "
            f"({table.place(column.labels.first_rows[code], column)}). Write 'max' or 'min'."
        )
    by_row = np.array(stated, dtype=bool)[column.labels.codes]
    if asked is not None and (not isinstance(asked, bool) or (by_row != asked).any()):
        raise InputError(
            f"The column '{column.name}' ({listing(column.labels.names)}) contradicts "
            f'`higher_is_better={asked!r}`. Leave that out, or pass `ignore="{column.name}"`.'
        )
    instance = instance or Labels(np.zeros(len(table), dtype=np.int32), ["all"])
    by_instance = by_row[instance.first_rows]
    if (clash := by_instance[instance.codes] != by_row).any():
        raise InputError(
            f"{table.place(int(np.argmax(clash)), column)} changes the direction of an instance. "
            "Give each instance one direction, or pick one measure with `where=`."
        )
    return bool(by_instance[0]) if len(instance) == 1 else by_instance
