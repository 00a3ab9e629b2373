"""Whether the rows of a wide table are its instances or its algorithms.

Each piece of evidence counts in points, which are positive where the rows look like instances.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import listing
from bayesrank._core.questions import Choice, question
from bayesrank.readers.options import Options
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.columns import Column, sample_rows
from bayesrank.readers.parsing.table import SourceTable, names_of
from bayesrank.readers.roles.assignment import ColumnRoles
from bayesrank.readers.roles.summaries import of_one_kind

_STATED = 4


def rows_are_algorithms(plan: ColumnRoles, labels: Column) -> bool:
    """Whether `labels` names algorithms. Where the evidence is weak or divided, this asks."""
    table, values = plan.table, plan.values
    levels = {vocabulary.role_of(name) for name in table.levels} & {"algorithm", "instance"}
    if len(levels) == 1 or len(values) < 2:
        return levels == {"instance"}
    cells = np.transpose([column.sample() for column in values[:: len(values) // 100 + 1]])
    _, firsts = np.unique(labels.labels.codes[sample_rows(len(table))], return_index=True)
    headings = [c.heading for c in table.columns if c.is_numeric and c not in plan.roles]
    rows = (labels.labels.names, [*table.account.summary_rows, *labels.labels.names[:100]])
    columns = (names_of(values), headings)
    return _weigh(table, labels.heading, labels.role, rows, columns, cells[firsts])


def with_keys_in_order(table: SourceTable, options: Options) -> tuple[SourceTable, Options]:
    """Runs nested under two keys come as a long table, whose outer key is called the algorithm."""
    if not table.nested or names_of(table.columns[:2]) != ["algorithm", "instance"]:
        return table, options
    outer, inner, *rest = table.columns
    turned = options.algorithms_as_rows
    numbers = [c.plain_numbers for c in rest if c.plain_numbers is not None and not c.role]
    if turned is None and numbers and not (options.algorithm or options.instance):
        cells = pd.Series(numbers[0]).groupby([inner.labels.codes, outer.labels.codes]).first()
        names = (inner.labels.names, ()), (outer.labels.names, ())
        turned = _weigh(table, "", None, *names, cells.unstack().to_numpy())
    if turned:
        outer, inner = Column("instance", outer.cells), Column("algorithm", inner.cells)
        table = replace(table, columns=[outer, inner, *rest])
    return table, replace(options, algorithms_as_rows=None)


def _weigh(
    table: SourceTable,
    corner: str,
    role: str | None,
    rows: tuple[Sequence[str], Sequence[str]],
    columns: tuple[Sequence[str], Sequence[str]],
    cells: Floats,
) -> bool:
    """`rows` and `columns` each hold the labels of the scores, and of whatever stands beside."""
    named = [vocabulary.likeness_to_instances(*rows), -vocabulary.likeness_to_instances(*columns)]
    # Studies have more instances than algorithms, though leaderboards do not.
    shape = float(np.log2((len(rows[0]) + 2) / (len(columns[0]) + 2)))
    spread, names = _spread(cells), sum(named)
    stated = {"instance": _STATED, "algorithm": -_STATED}.get(role or "", 0)
    if stated or abs(names) >= _STATED:
        # A corner may name the header instead of the rows, but is never overruled unasked.
        turned = (stated or names) < 0
        total = stated + names + spread + np.clip(shape, -3, 1.5 if turned else 2)
        margin = -total if turned else total
        contradicted = names * np.sign(stated) <= -2
        go_on = margin >= int(turned) and not contradicted
        sure = margin >= 1.5 and (bool(stated) or not turned or margin >= 6)
    else:
        pieces = np.array([*named, shape, spread])
        support, against = pieces[pieces > 0].sum(), -pieces[pieces < 0].sum()
        turned = against > support
        if turned and support < 0.5 and names <= (-1 if table.nested else -2):
            go_on, sure = against >= (2.4 if table.nested else 3), False
        else:
            # A row per instance is the custom, unless the corner merely names the measure.
            needed = 3 if vocabulary.is_statistic(corner) else -0.5
            # The shape alone, or one dominant or hopeless algorithm, leaves no more than a doubt.
            go_on = support - 2 * against >= needed or (
                needed < 0 <= min(named)
                and shape > -1.5
                and max(spread, _spread_of_rest(cells)) >= 0
            )
            turned &= not go_on
            sure = against < 1 and (support - against >= 1 or cells.size < 9)
    turned, sides = bool(turned), {False: (columns[0], rows[0]), True: (rows[0], columns[0])}
    shown = {way: [listing(labels, 4) for labels in pair] for way, pair in sides.items()}
    if not go_on:
        likelier = bool(0.75 * stated + names + spread + np.clip(shape, -1, 1) < 0)
        choices = [
            Choice(
                {"algorithms_as_rows": way}, "(algorithms: {}; instances: {})".format(*shown[way])
            )
            for way in (likelier, not likelier)
        ]
        text = f"Cannot tell which way round '{table.name}' is."
        raise question("algorithms_as_rows", text, *choices)
    if not sure:
        table.account.guess(
            f"Took {shown[turned][0]} for algorithms, and {shown[turned][1]} for instances; if it "
            f"is the other way round, pass `algorithms_as_rows={not turned}`.",
            doubt="orientation",
        )
    return turned


def _spread_of_rest(cells: Floats) -> float:
    """The spread without the column that lies farthest from the others."""
    if cells.shape[1] < 3:
        return _spread(cells)
    levels = pd.DataFrame(cells).median()
    return _spread(np.delete(cells, (levels - levels.median()).abs().fillna(0).argmax(), axis=1))


def _spread(cells: Floats) -> float:
    """Instances mostly differ from each other more than algorithms do. A few cells prove little."""
    cells = of_one_kind(of_one_kind(cells).T).T
    known = ~np.isnan(cells)
    if min(cells.shape) < 2 or known.sum() < 5:
        return 0.0
    ordered = np.sort(cells[known])
    below, up_to = ordered.searchsorted(cells), ordered.searchsorted(cells, "right")
    ranks = np.where(known, (below + up_to + 1) / (2 * known.sum()) - 0.5, 0)
    rows, columns = (ranks.mean(axis=axis).std() + 0.015 for axis in (1, 0))
    return float(min((known.sum() - 4) / 12, 1) * np.clip(np.log2(rows / columns), -2.5, 2.5))
