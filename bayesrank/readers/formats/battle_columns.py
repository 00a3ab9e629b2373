"""Which columns of a table hold battles: two sides, and a verdict or counts of wins."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bayesrank.readers.options import Options
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column, is_fraction
from bayesrank.readers.parsing.table import SourceTable

# The words that tell two columns apart, as in model_a and model_b.
_MARKS = [
    ("winner", "loser"),
    ("winning", "losing"),
    ("left", "right"),
    ("a", "b"),
    ("1", "2"),
    ("first", "second"),
    ("i", "j"),
    ("x", "y"),
    ("home", "away"),
]
_STEMS = ("", "item", "option", "name", "id", "llm")
_VERDICTS = ("winner", "verdict", "outcome", "result", "preference", "preferred", "choice", "vote")
_WINS = "(winner|wins?|won|w)"
_TIES = "((winner|is|n|num) )?(ties?|tied|draws?)( bothbad)?|t ij"
_TOTALS = "r ij|n ij|total|((n|num) )?(battles|comparisons|games|matches)|n|counts?"
_REPEATS = "counts?|freq|frequency|(n|num) (battles|comparisons)|n"


@dataclass(frozen=True, kw_only=True)
class BattleColumns:
    """Names of columns. Without `verdict` and `wins`, the first side won unless `ties` says not.

    Attributes
    ----------
    marks : tuple of str
        The words that stand for each side, such as "a" and "b".
    total : str or None
        How many battles a row stands for.
    of_one_side : tuple of str
        Further pairs such as response_a and response_b, which do not describe the battle.
    """

    sides: tuple[str, str]
    marks: tuple[str, str]
    verdict: str | None
    wins: tuple[str, ...]
    ties: tuple[str, ...]
    total: str | None
    of_one_side: tuple[str, ...]

    @property
    def names_the_winner(self) -> bool:
        """Whether the sides are the winner and the loser."""
        return self.marks in _MARKS[:2]

    @property
    def is_one_hot(self) -> bool:
        """Whether the columns of wins mark the winner of a single battle."""
        return bool(self.wins) and "winner" in plain(self.wins[0])

    @property
    def roles(self) -> dict[str, str]:
        """The role of each of these columns."""
        return {
            **dict.fromkeys(self.of_one_side, "ignored"),
            **dict.fromkeys(self.sides, "algorithm"),
            **dict.fromkeys(filter(None, [self.verdict, *self.wins, *self.ties]), "outcome"),
            **dict.fromkeys(filter(None, [self.total]), "count"),
        }


def plain(text: str) -> str:
    """Lower-case words, one space apart.

    >>> plain("modelA"), plain("win1"), plain("Tie (bothbad)")
    ('model a', 'win 1', 'tie bothbad')
    """
    return " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text))).lower()


def battle_columns(table: SourceTable, options: Options) -> BattleColumns | None:
    """The layout of a table of battles or pair counts; None if the table is something else."""
    if options.score or options.score_columns or len(options.algorithm) > 2:
        return None
    reserved = table.find_all([*options.ignore, *options.descriptors])
    columns = {plain(c.name): c for c in table.columns if c not in reserved}
    pairs = list(_marked_pairs(columns))
    for first, second, marks in _candidates(table, options, columns, pairs):
        wins = _win_columns(columns, first, second, marks)
        verdicts = [columns[name] for name in _VERDICTS if name in columns]
        verdict = next((c for c in verdicts if c not in (first, second, *wins)), None)
        if marks in _MARKS[:2]:
            wins = []
        elif not wins and not (verdict and _is_verdict(verdict)):
            continue
        if _are_scores(first, second, marks, wins or [verdict]):
            continue
        totals = _named(columns, _TOTALS if wins else _REPEATS)
        return BattleColumns(
            sides=(first.name, second.name),
            marks=marks,
            verdict=verdict.name if verdict and not wins else None,
            wins=tuple(column.name for column in wins),
            ties=_named(columns, _TIES),
            total=totals[0] if totals else None,
            of_one_side=tuple(column.name for *pair, _ in pairs for column in pair[:2]),
        )
    return None


_Pair = tuple[Column, Column, tuple[str, str]]


def _marked_pairs(columns: dict[str, Column]) -> Iterator[_Pair]:
    for marks in _MARKS:
        for name, column in columns.items():
            if marks[0] in (words := name.split()):
                other = " ".join(marks[1] if word == marks[0] else word for word in words)
                if other in columns:
                    yield column, columns[other], marks


def _candidates(
    table: SourceTable, options: Options, columns: dict[str, Column], pairs: list[_Pair]
) -> list[_Pair]:
    """The pairs of columns that may be the two sides, names before ids."""
    if options.algorithm:
        named = table.find_all(options.algorithm)
        # Two columns that share no value are the parts of one algorithm's name.
        if len(named) != 2 or set(named[0].labels.names).isdisjoint(named[1].labels.names):
            return []
        marked = [pair for pair in pairs if list(pair[:2]) == named]
        return marked or [(named[0], named[1], ("a", "b"))]
    found = [pair for pair in pairs if _names_algorithms(pair[0], pair[2][0])]
    if "opponent" in columns:
        own = [column for column in columns.values() if column.role == "algorithm"]
        found += [(column, columns["opponent"], ("win", "loss")) for column in own[:1]]
    return sorted(found, key=lambda pair: pair[0].is_numeric)


def _names_algorithms(column: Column, mark: str) -> bool:
    stem = " ".join(word for word in plain(column.name).split() if word != mark)
    return stem in _STEMS or vocabulary.role_of(stem) == "algorithm"


def _named(columns: dict[str, Column], pattern: str) -> tuple[str, ...]:
    return tuple(column.name for name, column in columns.items() if re.fullmatch(pattern, name))


def _win_columns(
    columns: dict[str, Column], first: Column, second: Column, marks: tuple[str, str]
) -> list[Column]:
    """Such as winner_model_a, a_wins, win1 or w_ij, and the same for the other side."""
    sides = [
        f"({plain(first.name)}|{marks[0]}|{marks[0]}{marks[1]})",
        f"({plain(second.name)}|{marks[1]}|{marks[1]}{marks[0]})",
    ]
    for patterns in ([f"{_WINS} {side}|{side} {_WINS}" for side in sides], ["wins", "losses"]):
        found = [c for p in patterns for name, c in columns.items() if re.fullmatch(p, name)]
        if len(found) == 2:
            return found
    return []


def _is_verdict(column: Column) -> bool:
    """A `result` may as well be a score."""
    return plain(column.name) == "winner" or not column.is_numeric


def _are_scores(
    first: Column, second: Column, marks: tuple[str, str], outcome: Sequence[Column | None]
) -> bool:
    """A wide table of the algorithms A and B may have a column that names each row's winner."""
    if not (first.is_numeric and second.is_numeric):
        return False
    ours, theirs = first.plain_numbers, second.plain_numbers
    if ours is None or theirs is None or is_fraction(ours).any() or is_fraction(theirs).any():
        return True
    if marks in _MARKS[:2] or outcome[0] is None:
        return False
    # Of scores, the larger one alone decides the outcome. Of ids, that would be a coincidence.
    signs, codes = np.sign(ours - theirs), outcome[0].labels.codes
    return all(len(np.unique(codes[signs == sign])) <= 1 for sign in (-1, 0, 1))
