"""`ColumnRoles`: the role of each column."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from bayesrank._core.arrays import Bools
from bayesrank._core.errors import InputError, listing
from bayesrank._core.questions import Choice
from bayesrank.readers.options import OPTION_ROLES, Options
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column
from bayesrank.readers.parsing.table import SourceTable, names_of
from bayesrank.readers.roles.keys import Key

Across = Literal["algorithm", "instance", "run"]


@dataclass
class ColumnRoles:
    """Roles are given first by the options, and then by contents and names.

    `across` says what the score columns stand for, and is None in a long table. `parameters`
    are those of a search, by their own names.
    """

    table: SourceTable
    options: Options
    roles: dict[Column, str] = field(default_factory=dict)
    across: Across | None = None
    parameters: dict[str, Column] = field(default_factory=dict)

    def __getitem__(self, role: str) -> list[Column]:
        return [column for column, given in self.roles.items() if given == role]

    @property
    def free(self) -> list[Column]:
        """The columns that have no role yet."""
        return [column for column in self.table.columns if column not in self.roles]

    @property
    def texts(self) -> list[Column]:
        """The free columns of labels whose names say nothing."""
        return [column for column in self.free if not column.is_numeric and column.role is None]

    @property
    def values(self) -> list[Column]:
        """The columns of scores, or else the free ones that nothing marks as labels or sizes."""
        return self["score"] or [
            column
            for column in self.free
            if column.is_numeric
            and column.role not in {"algorithm", "instance", "run", "optimum"}
            and not vocabulary.is_count(column.heading)
            and not vocabulary.is_index(column.heading)
        ]

    @property
    def each_row_is_an_instance(self) -> bool:
        """Whether the table is wide and no column labels its rows."""
        return self.across == "algorithm" and not (
            self["instance"] or self["run"] or self["effort"]
        )

    def named(self, role: str) -> list[Column]:
        """The free columns whose name suggests `role`."""
        return [column for column in self.free if column.role == role]

    def key(self, *roles: str) -> Key:
        """The rows, grouped by the columns of these roles."""
        return Key([column for role in roles for column in self[role]], len(self.table))

    def give(self, role: str, columns: Iterable[Column]) -> None:
        """Give columns a role."""
        self.roles |= dict.fromkeys(columns, role)

    def guess(
        self, role: str, columns: list[Column], meaning: str, option: str, *, sure: bool = True
    ) -> None:
        """Give columns a role that the user should check."""
        if columns:
            self.give(role, columns)
            text = f"Took {listing(names_of(columns))} {meaning}; `{option}=` settles it."
            self.table.account.guess(text, doubt="" if sure else role)

    def leave_out(self, columns: list[Column], reason: str) -> None:
        """Ignore columns, and say so."""
        if columns:
            self.give("ignored", columns)
            plural = "s" if len(columns) > 1 else ""
            names = listing(names_of(columns), 30)
            self.table.account.left_out.append(f"the column{plural} {names} ({reason})")

    def keep_rows(self, rows: Bools) -> None:
        """Go on with the marked rows."""
        table = self.table.keep(rows)
        shorter = dict(zip(self.table.columns, table.columns, strict=True))
        self.table, self.roles = table, {shorter[c]: role for c, role in self.roles.items()}

    def adding(self, option: str, names: list[str], meaning: str = "") -> Choice:
        """The choice to add names to an option, beside those that it stands for already."""
        found = names_of(self[option]) if option in {"algorithm", "instance", "run"} else []
        rows = self.table.account.ignored_rows if option == "ignore" else []
        names = list(dict.fromkeys([*rows, *(found or getattr(self.options, option)), *names]))
        return Choice({option: names if len(names) > 1 else names[0]}, meaning)


def plan_from_options(table: SourceTable, options: Options) -> ColumnRoles:
    """The roles that the user gave."""
    plan = ColumnRoles(table, options)
    given_by: dict[Column, str] = {}
    for option, role in OPTION_ROLES.items():
        names = getattr(options, option) or ()
        for column in [table.find(names)] if isinstance(names, str) else table.find_all(names):
            # The parts of an instance's name are descriptors anyway.
            if role == "descriptor" and plan.roles.get(column) == "instance":
                continue
            if column in given_by:
                raise InputError(
                    f"The column '{column.name}' is in both `{given_by[column]}=` and `{option}=`. "
                    "Give it one role."
                )
            given_by[column] = option
            plan.give(role, [column])
    for role in ("optimum", "budget"):
        if isinstance(name := getattr(options, role), str):
            plan.give(role, [table.find(name)])
    return plan
