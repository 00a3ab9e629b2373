"""Which numeric columns of a wide table hold scores."""

import re

import numpy as np

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import InputError, listing
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column, is_fraction
from bayesrank.readers.parsing.table import names_of
from bayesrank.readers.roles.assignment import ColumnRoles
from bayesrank.readers.roles.keys import Key
from bayesrank.readers.roles.summaries import may_be_either, sums_up


def counts_rows(column: Column) -> bool:
    """Whether the column counts 1, 2, 3."""
    values = column.plain_numbers
    if values is None or not np.isfinite(values).all() or is_fraction(values).any():
        return False
    return len(values) > 3 and bool((np.diff(values) == 1).all())


def choose_score_columns(plan: ColumnRoles) -> None:
    """Set apart summaries, spreads, sizes and ids, each with a note. The rest are scores."""
    if not plan["score"] and plan.across == "run":
        plan.give("score", [c for c in plan.free if vocabulary.is_numbered_run(c.name)])
    if not plan["score"]:
        _find_effort(plan)
        _leave_out_summaries(plan)
        _leave_out_other_measures(plan)
        _leave_out_other_units(plan)
        _set_apart_descriptors(plan)
        plan.give("score", _numeric(plan) or [c for c in plan.free if c.is_boolean])
    if not plan["score"]:
        raise InputError(
            f"'{plan.table.name}' has no column of scores: it has "
            f"{listing(names_of(plan.table.columns), 12)}. Name them with `score_columns=`."
        )
    seen: set[str] = set()
    for column in plan["score"]:
        if not column.heading:
            raise InputError(
                f"In '{plan.table.name}', {column.name} holds numbers but has no name. "
                f'Name it, or pass `ignore="{column.name}"`.'
            )
        if column.name in seen:
            raise InputError(
                f"'{plan.table.name}' has two columns named '{column.name}'. Rename or remove one."
            )
        seen.add(column.name)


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
    n_like = sum(bool(re.match(r"-?\d+\.\d+(?![\w.])", text)) for text in texts)
    return not column.never_numeric and 2 * n_like >= len(texts)


def _leave_out_summaries(plan: ColumnRoles) -> None:
    numeric = _numeric(plan)
    empty = [c for c in numeric if not c.kinds["number"] + c.kinds["failed"]]
    plan.leave_out([c for c in empty if c.is_typed or not _begins_like_scores(c)], "no scores")
    numeric = _numeric(plan)
    names = {column.name.casefold() for column in numeric}
    plan.leave_out([c for c in numeric if _is_spread_of(c.name, names)], "spreads")
    numeric = _numeric(plan)
    summaries, at_edge = [], True
    for column in reversed(numeric):
        at_edge = vocabulary.is_summary(column.heading, at_edge=at_edge)
        summaries += [column] * at_edge
    if plan.across == "algorithm":
        summaries = _borne_out(plan, summaries)
    if len(summaries) < len(numeric):
        in_order = [column for column in numeric if column in summaries]
        plan.leave_out(in_order, "summaries; `score_columns=` keeps any column")


def _borne_out(plan: ColumnRoles, named: list[Column]) -> list[Column]:
    """The summaries, once the numbers have had their say: 'Mean' may be a way to impute."""
    doubted = [column for column in _numeric(plan) if may_be_either(column.heading)]
    if not doubted:
        return named
    rest = [c for c in plan.values if c not in {*named, *doubted}]
    others = np.array([c.sample() for c in rest if not vocabulary.hints_at_size(c.heading)])
    verdicts = {column: sums_up(column.heading, column.sample(), others) for column in doubted}
    kept = [column for column in named if verdicts.get(column) is False]
    if kept:
        plan.table.account.guesses.append(
            f"Took {listing(names_of(kept))} for scores of algorithms, as the numbers do not sum "
            "up the other columns; `ignore=` or `score_columns=` settles it."
        )
    return list({*named, *(c for c in doubted if verdicts[c])} - {*kept})


def _leave_out_other_measures(plan: ColumnRoles) -> None:
    """Beside 'GA' and 'SA', neither 'GA time' nor 'Speed-up' is an algorithm."""
    numeric = _numeric(plan)
    names = {vocabulary.words_of(column.name) for column in numeric}
    others = []
    for column in numeric:
        words = vocabulary.words_of(column.name)
        ends = [words] + [words[-1:]] * (words[:-1] in names) + [words[:1]] * (words[1:] in names)
        kept = plan.across == "algorithm" and may_be_either(column.heading)
        if not kept and any(vocabulary.is_bare_measure(" ".join(end)) for end in ends):
            others.append(column)
    if len(others) < len(numeric) - 1:
        plan.leave_out(others, "other measures; `score_columns=` keeps any column")


def _leave_out_other_units(plan: ColumnRoles) -> None:
    """A leaderboard in per cent often ends in columns of cost and latency."""
    numeric = _numeric(plan)
    bare = [c for c in numeric if c.plain_numbers is not None or not _in_per_cent(c)]
    if len(bare) < len(numeric) / 2:
        plan.leave_out(
            [c for c in bare if vocabulary.is_measure(c.name.split("(")[0])], "not in per cent"
        )


def _in_per_cent(column: Column) -> bool:
    return any("%" in text for text in column.cells[:20].to_pylist())


def _find_effort(plan: ColumnRoles) -> None:
    """Checkpoints rise within each run."""
    if plan["effort"] or plan.across != "algorithm":
        return
    for column in _numeric(plan)[:1]:
        if column.role in {"effort", "time"} and len(column.name) > 3 and len(plan.table) > 2:
            run = Key([*plan["instance"], *plan["run"]], len(plan.table))
            recurs = len(run.split_by(column)) >= 0.9 * len(run) * len(column.labels)
            if recurs and len(column.labels) > 1 and (len(run) > 1 or column.role == "effort"):
                plan.guess("effort", [column], "for the effort along each run", "descriptors")


def _is_spread_of(name: str, names: set[str]) -> bool:
    """'GA std' is a spread beside 'GA'. Alone, 'SE-ResNet' is an algorithm."""
    if not vocabulary.is_spread(name):
        return False
    rest = [word for word in vocabulary.words_of(name) if not vocabulary.is_spread(word)]
    last_word = name.casefold().endswith(("std", "stdev", "stddev", "std)", "±"))
    beside = any(list(vocabulary.words_of(other)) == rest for other in names - {name.casefold()})
    return last_word or (beside and not vocabulary.is_spread(vocabulary.words_of(name)[0]))


def _set_apart_descriptors(plan: ColumnRoles) -> None:
    numeric = _numeric(plan)
    certain = [
        c
        for c in numeric
        if vocabulary.is_size(c.heading) or vocabulary.is_bound(c.heading) or c.role == "optimum"
    ]
    possible = [
        c
        for c in numeric
        if vocabulary.hints_at_size(c.heading)
        or (c.heading and vocabulary.is_index(c.heading))
        or c.role in {"effort", "time"}
    ]
    doubted = {*certain, *possible}
    rest = [column for column in numeric if column not in doubted]
    if not rest:
        rest = [column for column in numeric if column not in certain]
    samples = np.array([column.sample() for column in rest])
    apart = [c for c in possible if c not in rest and _stands_apart(c.sample(), samples)]
    if len(rest) > 1 and any(len(column.name) > 1 for column in rest):
        # Sizes come first. Among A, B, C and D, though, a letter is an algorithm.
        leading = numeric[: numeric.index(rest[0])]
        apart += [c for c in leading if c.heading in {"n", "N", "m", "d", "k"} and _is_whole(c)]
    if len(rest) > 2 and rest[0] is plan.table.columns[0] and counts_rows(rest[0]):
        evident = len(plan.table) > 5 or _stands_apart(samples[0], samples[1:])
        apart += [rest[0]] if evident and not any(map(counts_rows, rest[1:])) else []
    found = [column for column in numeric if column in {*certain, *apart}]
    what = f"to describe the rows, not for {plan.across}s"
    plan.guess("descriptor", found, what, "score_columns")
    if plan.across == "algorithm":
        _doubt_algorithms(plan, [column for column in numeric if column not in found])


def _is_whole(column: Column) -> bool:
    return not is_fraction(column.sample()).any()


def _is_named_like_size(column: Column, columns: list[Column]) -> bool:
    name = column.heading
    if len(name) == 1:
        named = name in "nN" or any(len(other.heading) > 1 for other in columns)
    else:
        last_word = "".join(vocabulary.words_of(name)[-1:])
        named = name.lower().startswith(("n_", "n ")) or last_word in {
            "id",
            "seed",
            "size",
            "train",
        }
    return named and vocabulary.hints_at_size(name) and _is_whole(column)


def _doubt_algorithms(plan: ColumnRoles, columns: list[Column]) -> None:
    """Say which columns were taken for algorithms although they look unlike the others."""
    samples = np.array([column.sample() for column in columns])
    zeros = [c for c, s in zip(columns, samples, strict=True) if len(s) > 3 and not s.any()]
    if zeros and len(zeros) < len(columns) / 2:
        plan.table.account.guesses.append(
            f"{listing(names_of(zeros))} score 0 everywhere; if that means no result, "
            "pass `not_run=0` or `ignore=`."
        )
    edges = sorted({*range(len(columns))[:6], *range(len(columns))[-6:]})
    odd = [
        columns[n]
        for n in edges
        if columns[n] not in zeros
        and len(columns) > 2
        and (
            _stands_apart(samples[n], others := np.delete(samples, n, axis=0), 100 if n else 3)
            or _looks_like_design(columns[n], samples[n], others)
        )
    ]
    # A name like 'n' or 'id' deserves a word even where its numbers pass for scores.
    odd += [c for c in columns if c not in odd and _is_named_like_size(c, columns)]
    if odd:
        plan.table.account.guesses.append(
            f"Took {listing(names_of(odd))} for scores of algorithms, though the numbers look like "
            "sizes or ids; if they are, pass `descriptors=` or `ignore=`, else `score_columns=`."
        )


@np.errstate(over="ignore")  # the largest float is a common penalty
def _stands_apart(values: Floats, others: Floats, factor: float = 3) -> bool:
    """Whether the values are of another kind than the scores in their rows, or `factor` off."""
    known = np.isfinite(values) & np.isfinite(others).any(axis=0) if others.size else None
    if known is None or not known.any():
        return False
    values, others = values[known], np.where(np.isfinite(others), others, np.nan)[:, known]
    low, high = np.nanmin(others, axis=0), np.nanmax(others, axis=0)
    if not is_fraction(values).any() and np.mean(is_fraction(others)) > 0.5 and values.any():
        # In a few rows, whole numbers prove little.
        margin = 0 if len(values) > 3 else np.maximum(np.abs(low), np.abs(high))
        return bool(np.mean((values < low - margin) | (values > high + margin)) > 0.5)
    middle = np.nanmedian(np.abs(others), axis=0)
    reach = 3 * (high - low)
    outside = (values > high + reach) | (values < low - reach)
    unlike = (np.abs(values) > factor * middle) | (np.abs(values) < middle / factor)
    unlike |= (low >= 0) & (np.max(high) <= 1) & (values > 2)
    return bool(np.mean(outside & unlike) > 0.7)


def _looks_like_design(column: Column, values: Floats, others: Floats) -> bool:
    """Whether it counts the rows, or takes a few values equally often, as a setting does."""
    if len(values) < 4 or not np.isfinite(values).all():
        return False
    if counts_rows(column):
        return not (np.diff(others, axis=1) == 1).all(axis=1).any()
    _, counts = np.unique(values, return_counts=True)
    varied = np.median([len(np.unique(other)) for other in others[:20]]) >= 3 * len(counts)
    return bool(varied and len(counts) > 1 and counts.min() == counts.max())
