"""Columns that say whether a run failed, and which direction is better."""

import re
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools
from bayesrank._core.errors import InputError, listing
from bayesrank._core.questions import Choice, question
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.cell_text import parse_cell
from bayesrank.readers.parsing.columns import Column, Labels
from bayesrank.readers.roles.assignment import ColumnRoles
from bayesrank.readers.roles.strays import winner

_FINISHED = re.compile(
    r"ok(ay)?|success(ful)?|succeeded|solved|optimal|optimum|feasible|(un)?sat(isfiable)?|done|"
    r"complete(d)?|finished|converged|pass(ed)?|valid|normal"
)
_TRUTH = dict.fromkeys(["true", "yes", "y", "t", "1", "1.0", "✓", "✔", "✅"], True)
_TRUTH |= dict.fromkeys(["false", "no", "n", "f", "0", "0.0", "✗", "✘", "❌"], False)
_GOOD_FLAG = re.compile(
    r"(solution |run )?(success(ful)?|succeeded|solved|finished|completed|ok|found|feasible|valid)"
)
_OUTCOME = re.compile("converge|verif|correct|pass|succe|solv|valid|feasib|found|finish")
_REPORT = re.compile("(exit|return|error)code|error(message|msg)?|exception|traceback")
_HIGHER = re.compile(r"max(imi[sz](e|ation)|imum)?|high(er)?([ _]is[ _]better)?|larger|up|↑")
_LOWER = re.compile(r"min(imi[sz](e|ation)|imum)?|low(er)?([ _]is[ _]better)?|smaller|down|↓")


def find_outcomes(plan: ColumnRoles) -> None:
    """Recognise the direction, a status, or yes and no under a name like 'timeout' or 'found'."""
    if not plan["direction"]:
        named = plan.named("direction")
        known = [c for c in named if all(_higher(name, c) is not None for name in c.labels.names)]
        plan.give("direction", known[:1])
    if plan["status"] or plan.across is not None:
        return
    named = [c for c in plan.named("status") if not c.is_numeric or not c.kinds["number"]]
    # An unknown status that all runs share marks no failures.
    named = [c for c in named if len(c.labels) > 1 or plan.options.failed or not _unknown(c, plan)]
    named += [c for c in plan.free if c.name.lower() == "state" and not _unknown(c, plan)]
    plan.give("status", named[:1])
    flags = [c for c in plan.free if _failing_value(c) is not None and _is_flag(c)]
    if flags and (plan["score"] or not may_score_by_flag(plan)):
        plan.guess("status", flags, "to say which runs failed", "status")


def may_score_by_flag(plan: ColumnRoles) -> bool:
    """Whether yes and no may be the score: higher is better, and the rest are costs or counts."""
    higher = plan.options.higher_is_better is True
    return all(
        vocabulary.is_item(c.name)
        or (_failing_value(c) is not None and _is_flag(c))
        or (higher and vocabulary.runs_against(c.name, higher))
        or (higher and c.is_whole and not vocabulary.is_measure(c.name))
        for c in plan.free
        if c.is_numeric
    )


def _is_flag(column: Column) -> bool:
    if column.is_empty or (column.is_numeric and np.nanmax([0, *column.sample()]) not in {0, 1}):
        return False
    return all(name.casefold() in _TRUTH for name in column.labels.names if name)


def _failing_value(column: Column) -> bool | None:
    """Which of true and false means failure, going by the name."""
    name = re.sub("^(is|has|was) ", "", " ".join(vocabulary.words_of(column.name)))
    if _GOOD_FLAG.fullmatch(name):
        return False
    is_measure = name in {"error", "err"} and column.is_numeric
    return True if parse_cell(name).kind == "failed" and not is_measure else None


def ask_about_flags(plan: ColumnRoles) -> None:
    """A column that may tell of failures is not dropped where the winner may have failed fast."""
    scores, higher = plan["score"][0].plain_numbers, plan.options.higher_is_better
    if not plan.free or scores is None or plan.options.status or _is_flag(plan["score"][0]):
        return
    costs = pd.Series(-scores if higher else scores)
    for column in plan.free:
        few = len(np.unique(column.sample())) <= 30 and len(column.labels) <= 30
        if not few or plan.key("instance").determines(column):
            continue
        # Where neither name nor values are telling, the runs must be suspiciously good.
        named = _possible_failures(column)
        telling = named and (not _is_flag(column) or _OUTCOME.search(column.name.lower()))
        if not (failures := named if telling else _lucky_values(plan, column, costs)):
            continue
        cells = [plan.key("algorithm").codes, plan.key("instance").codes]
        marked = column.labels.rows_of(failures)
        plain, strict = (
            c.groupby(cells).mean().unstack() for c in (costs, costs.mask(marked, np.inf))
        )
        gains = ((plain.min() < strict.min()) & np.isfinite(strict.min())).mean()
        if gains > (0.1 if winner(plain, False) != winner(strict, False) else 0.4):
            marking = {"status": column.name, **plan.adding("failed", failures).keywords}
            text = f"The winner may depend on whether '{column.name}' says which runs failed."
            ignoring = plan.adding("ignore", [column.name], "if not")
            raise question("status", text, Choice(marking, "if so"), ignoring)


def _lucky_values(plan: ColumnRoles, column: Column, costs: pd.Series) -> list[str]:
    """The rarer values of a column of codes, whose runs beat their rivals more than by chance."""
    labels = column.labels
    if len(labels) > 5 or vocabulary.is_measure(column.name) * column.is_numeric:
        return []
    ranks = costs.groupby(plan.key("instance").codes).rank(pct=True)
    groups = ((ranks - ranks.mean()) / ranks.std()).groupby(labels.codes)
    lucky = (groups.mean() * groups.size() ** 0.5 < -2) & (groups.size() < groups.size().max())
    lucky &= not plan.key("algorithm").determines(column)
    return [name for name in compress(labels.names, lucky) if not _FINISHED.fullmatch(name.lower())]


def _possible_failures(column: Column) -> list[str]:
    """The noes of a flag, any exit code but 0, any error message, and words like 'TIME_LIMIT'."""
    name = "".join(vocabulary.words_of(column.name))
    if _is_flag(column) and not name.endswith("code"):
        return [label for label in column.labels.names if _TRUTH.get(label.casefold()) is False]
    if column.kinds["number"] and not name.endswith("code"):
        return []
    if _REPORT.fullmatch(name):
        return [label for label in column.labels.names if label not in {"", "0"}]
    spellings = {label: [label, *vocabulary.words_of(label)] for label in column.labels.names}
    return [
        label
        for label, words in spellings.items()
        if any(len(w) > 2 and parse_cell(w).kind == "failed" for w in words)
    ]


def _unknown(column: Column, plan: ColumnRoles) -> list[str]:
    return [name for name in column.labels.names if _outcome(name, column, plan) == "unknown"]


def read_status(plan: ColumnRoles) -> tuple[Bools, Bools]:
    """Which rows failed, and which were not run."""
    failed, skipped = np.zeros((2, len(plan.table)), dtype=bool)
    for column in plan["status"]:
        labels = column.labels
        if unknown := _unknown(column, plan):
            likely = [name for name in _possible_failures(column) if name in unknown] or unknown
            place = plan.table.place(labels.first_rows[labels.names.index(likely[0])], column)
            ignored = {"status": None} if plan.options.status else {}
            raise question(
                "failed",
                f"Cannot tell whether the status {listing(likely)} ({place}) is a failure.",
                plan.adding("failed", likely[:30], "to list all that are"),
                Choice({**ignored, **plan.adding("ignore", [column.name]).keywords}, "if none is"),
            )
        outcomes = np.array([_outcome(name, column, plan) for name in labels.names])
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
    if word in _TRUTH and (failing := _failing_value(column)) is not None:
        return "failed" if _TRUTH[word] == failing else "finished"
    if (kind := parse_cell(word).kind) == "failed":
        return "failed"
    known = kind == "blank" or _FINISHED.fullmatch(word) or options.failed
    return "finished" if known else "unknown"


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
