"""`SourceTable`: named columns, whatever held them, and the account of reading them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bayesrank._core.arrays import Bools, Ints
from bayesrank._core.errors import InputError, unknown_name
from bayesrank._core.notes import Note
from bayesrank.data.reading import DOUBT
from bayesrank.readers.parsing.columns import Column, label_text

_MOST_COMMAS = 20


@dataclass
class Account:
    """What a reading left out, guessed, and merely did. The first two are warned about."""

    left_out: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    in_sections: bool = False
    summary_rows: dict[str, int] = field(default_factory=dict)
    ignored_rows: list[str] = field(default_factory=list)
    without_measure: list[str] = field(default_factory=list)

    def guess(self, text: str, *, doubt: str = "") -> None:
        """Warn of a guess. One that could change the winner is a `doubt` about some subject."""
        self.guesses.append(Note(text, DOUBT, doubt) if doubt else text)

    def no_effect(self, option: str, reason: str) -> None:
        """Warn of an option that changed nothing."""
        self.guess(f"`{option}=` had no effect {reason}.")


@dataclass(frozen=True, kw_only=True, eq=False)
class SourceTable:
    """Columns of equal length.

    Attributes
    ----------
    lines : ndarray
        Where each row stands in the source, which counts in `line_word`s.
    separator : str or None
        What stood between the cells, where the source was text.
    paths : mapping
        Where there were several files, the path of each label in the last column.
    levels : tuple of str
        What each row of the header stands for, where the source says so, as a pivoted frame does.
    nested : bool
        Whether the scores stood under two keys, either of which may be the algorithm.
    """

    name: str
    columns: list[Column]
    lines: Ints
    account: Account
    line_word: str = "row"
    separator: str | None = None
    paths: Mapping[str, str] = field(default_factory=dict)
    score_name: str = "score"
    levels: tuple[str, ...] = ()
    nested: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def files(self) -> Column | None:
        """The column that says which file each row came from, where there were several."""
        return self.columns[-1] if self.paths else None

    def place(self, row: int, column: Column | None = None) -> str:
        """Where a cell stands, for a message."""
        name = self.name if self.files is None else self.paths[self.files.cells[int(row)].as_py()]
        within = "" if column is None else f", column '{column.name}'"
        return f"'{name}', {self.line_word} {self.lines[row]}{within}"

    def matching(self, name: str) -> list[Column]:
        """The columns of that name: as it is spelt, or else in any letter case."""
        alike = self._by_folded_name.get(label_text(name).casefold(), [])
        return (
            [column for column in alike if column.name == name]
            or [column for column in alike if column.name.casefold() == name.strip().casefold()]
            or alike
        )

    @cached_property
    def _by_folded_name(self) -> dict[str, list[Column]]:
        found = defaultdict(list)
        for column in self.columns:
            for name in {name.casefold() for name in (column.name, *column.parts) if name}:
                found[name].append(column)
        # A column that has no name goes by its position, and so may any other.
        for position, column in enumerate(self.columns, 1):
            found.setdefault(f"column {position}", [column])
        return found

    def find(self, name: str) -> Column:
        """The one column of that name."""
        found = self.find_all([name])
        if len(found) > 1:
            raise InputError(
                f"'{self.name}' has {len(found)} columns '{name}'. Rename all but one."
            )
        return found[0]

    def find_all(self, names: Iterable[str]) -> list[Column]:
        """The columns that `names` stand for. A name may be a comma-separated list."""
        found: list[Column] = []
        for name in names:
            found += self._listed(name.split(","))
        return list(dict.fromkeys(found))

    def _listed(self, pieces: list[str]) -> list[Column]:
        found: list[Column] = []
        while pieces:
            # The longest match first, since a name may hold commas itself.
            for end in range(min(len(pieces), _MOST_COMMAS + 1), 0, -1):
                if columns := self.matching(",".join(pieces[:end])):
                    break
            else:
                raise unknown_name("column", pieces[0], [column.name for column in self.columns])
            found, pieces = found + columns, pieces[end:]
        return found

    def keep(self, rows: Bools) -> "SourceTable":
        """The marked rows."""
        if rows.all():
            return self
        kept = np.flatnonzero(rows)
        return replace(
            self,
            columns=[column.take(kept) for column in self.columns],
            lines=self.lines[kept],
        )


def names_of(columns: Iterable[Column]) -> list[str]:
    """The columns' names."""
    return [column.name for column in columns]
