"""Which columns and rows of a wide table hold scores."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from bayesrank._core.errors import InputError, listing
from bayesrank._core.questions import question
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.cell_text import parse_cell
from bayesrank.readers.parsing.columns import Column, is_fraction, sample_rows
from bayesrank.readers.parsing.table import names_of
from bayesrank.readers.roles.assignment import ColumnRoles
from bayesrank.readers.roles.long_scores import without_numbers
from bayesrank.readers.roles.repeats import ask_about_variants
from bayesrank.readers.roles.strays import find_strays, suspicions
from bayesrank.readers.roles.summaries import find_summaries

_KEPT = "`keep=` keeps any"


def choose_score_columns(plan: ColumnRoles) -> None:
    """Set apart summaries, spreads, sizes and ids, each with a note. The rest are scores."""
    if not plan["score"] and plan.across == "run":
        plan.give("score", [c for c in plan.free if vocabulary.is_numbered_run(c.name)])
    if not plan["score"]:
        _find_effort(plan)
        _set_columns_apart(plan)
        plan.give("score", _numeric(plan) or [c for c in plan.free if c.is_boolean])
    if not plan["score"]:
        raise without_numbers(plan)
    if unnamed := [column.name for column in plan["score"] if not column.heading]:
        text = f"In '{plan.table.name}', {unnamed[0]} holds numbers but has no name."
        raise question("ignore", text, plan.adding("ignore", unnamed, "or name it in the file"))
    name, count = Counter(names_of(plan["score"])).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"'{plan.table.name}' has two columns named '{name}'. Rename or remove one."
        )
    if plan.across != "run":
        _set_rows_apart(plan)


def _numeric(plan: ColumnRoles) -> list[Column]:
    # One number is enough: stray text is then an error, and not a reason to drop an algorithm.
    return [
        c
        for c in plan.free
        if c.is_numeric or 4 * c.kinds["number"] >= c.kinds["text"] or _begins_like_scores(c)
    ]


def _begins_like_scores(column: Column) -> bool:
    """Scores with marks that we do not know are an error too, and no description."""
    texts = column.cells[:20].to_pylist()
    pair = "" if vocabulary.hints_at_size(column.name) else r"|\**\d+\** / \**\d"
    n_like = sum(bool(re.match(rf"-?\d+\.\d+(?![\w.]){pair}", text)) for text in texts)
    return not column.never_numeric and 2 * n_like >= len(texts)


def _find_effort(plan: ColumnRoles) -> None:
    """Checkpoints recur in each run."""
    for column in _numeric(plan)[: not plan["effort"] and plan.across == "algorithm"]:
        if column.role in {"effort", "time"} and len(column.name) > 3 and len(plan.table) > 2:
            run = plan.key("instance", "run")
            recurs = len(run.split_by(column)) >= 0.9 * len(run) * len(column.labels)
            if recurs and len(column.labels) > 1 and (len(run) > 1 or column.role == "effort"):
                plan.guess("effort", [column], "for the effort along each run", "descriptors")


def _set_columns_apart(plan: ColumnRoles) -> None:
    kind, kept = str(plan.across), plan.options.keep
    empty = [c for c in _numeric(plan) if not c.kinds["number"] + c.kinds["failed"]]
    plan.leave_out([c for c in empty if c.is_typed or not _begins_like_scores(c)], "no scores")
    stems = {vocabulary.words_of(column.name) for column in _numeric(plan)}
    spreads = [c for c in _numeric(plan) if vocabulary.is_spread_of(c.name, stems)]
    plan.leave_out([column for column in spreads if column.name not in kept], "spreads")
    if len(columns := _numeric(plan)) < 2:
        return
    lines = np.array([column.sample() for column in columns])
    summaries = find_summaries([column.heading for column in columns], lines)
    summaries &= [column.name not in kept for column in columns]
    place = {column: n for n, column in enumerate(plan.table.columns)}
    fences = [place[c] for c in (*compress(columns, summaries), *plan.texts)]
    plan.leave_out(list(compress(columns, summaries)), f"summaries; {_KEPT}")
    columns, lines = list(compress(columns, ~summaries)), lines[~summaries]
    points = suspicions([c.heading or c.name for c in columns], kind, plan.options.higher_is_better)
    # Beside 'GA cost' and 'GA time', nothing says what a plain 'Rounds' measures.
    plain = plan.table.account.without_measure
    points = [each or 2 * (c.name in plain) for each, c in zip(points, columns, strict=True)]
    if kind == "instance":
        points = _fenced_off(points, [place[column] for column in columns], fences)
    # Scores in per cent stand beside costs without the sign, and plain ones beside gains with it.
    signs = [not c.is_typed and "%" in "".join(c.cells[:20].to_pylist()) for c in columns]
    for n, sign in enumerate(signs):
        if 2 * signs.count(sign) < len(signs) and (points[n] > 0 or n + 1 == sign * len(signs)):
            points[n] += 2
    strays = [columns[n] for n in find_strays(plan, names_of(columns), lines, kind, points)]
    if kind == "algorithm":
        sizes = [c for c in strays if not vocabulary.is_measure(c.name)]
        sizes = [c for c in sizes if not vocabulary.summary_level(c.name)]
        plan.guess("descriptor", sizes, "to describe the rows, not for algorithms", "keep")
        zeros = [c for c in compress(columns, ~lines.any(axis=1)) if c not in strays]
        _doubt_zeros(plan, [c.name for c in zeros if c.name not in kept], len(columns))
    if kind == "instance":
        # A size may be all that tells two models of a family apart.
        ask_about_variants(plan, strays)
    plan.leave_out([c for c in strays if c not in plan.roles], f"no scores of {kind}s; {_KEPT}")


def _fenced_off(points: list[int], places: Sequence[int], fences: Iterable[int]) -> list[int]:
    """Suspect the few instances that a summary, or a column of text, parts from the others."""
    cuts = set(np.searchsorted(places, list(fences)).tolist())
    end = min((cut for cut in cuts if cut > 1), default=len(places))
    apart = [0] * (1 in cuts) + list(range(end, len(places))) * (len(places) - end < min(5, end))
    return [max(each, 2) if n in apart and each >= 0 else each for n, each in enumerate(points)]


def _doubt_zeros(plan: ColumnRoles, names: list[str], n_columns: int) -> None:
    if 0 < len(names) < n_columns / 2 and len(plan.table) > 3 and not plan.options.not_run:
        plan.table.account.guess(
            f"{listing(names)} score 0 everywhere; if that means no result, pass `not_run=0` or "
            "`ignore=`, and else `keep=`.",
            doubt="score",
        )


def _set_rows_apart(plan: ColumnRoles) -> None:
    """What stands beside the scores of a table stands below them, once it is turned."""
    table, kind = plan.table, "instance" if plan.across == "algorithm" else "algorithm"
    labels = plan[kind][0].labels if len(plan[kind]) == 1 else None
    if labels is None or not 2 < len(labels) == len(table) == len(sample_rows(len(table))):
        return
    points = suspicions(labels.names, kind, plan.options.higher_is_better)
    lines = np.transpose([column.sample() for column in plan["score"]])
    if kind == "instance":
        points = _fenced_off(points, table.lines.tolist(), table.account.summary_rows.values())
        # Another row far from the rest is a hard instance, unless it is a count among fractions.
        whole = ~is_fraction(lines).any(axis=1)
        counts = whole & (2 * whole.sum() < len(whole)) & (lines.shape[1] > 3)
        points = [n if n > 1 or count else -1 for n, count in zip(points, counts, strict=True)]
    strays = find_strays(plan, labels.names, lines, kind, points) if max(points) >= 0 else []
    # A row of words describes the columns.
    for row in np.flatnonzero(np.isnan(lines).all(axis=1) & (lines.shape[1] > 2)).tolist():
        kinds = {parse_cell(c.labels.names[c.labels.codes[row]]).kind for c in plan["score"][:3]}
        strays += [row] * (kinds == {"text"})
    if strays := sorted(set(strays)):
        names = listing(labels.names[n] for n in strays)
        table.account.left_out.append(f"the rows {names} (no scores of {kind}s; {_KEPT})")
        plan.keep_rows(~np.isin(np.arange(len(table)), strays))
