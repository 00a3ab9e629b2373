"""The roles that a known tool's table has by default."""

from dataclasses import replace

from bayesrank._core.errors import listing
from bayesrank._core.questions import Choice, question
from bayesrank.readers.formats import Export, agreed_direction
from bayesrank.readers.options import Options
from bayesrank.readers.parsing import vocabulary
from bayesrank.readers.parsing.frames import frame_table
from bayesrank.readers.parsing.table import SourceTable
from bayesrank.readers.roles.assignment import ColumnRoles, plan_from_options
from bayesrank.readers.roles.repeats import mixed_subsets
from bayesrank.readers.roles.rows import selected


def export_plan(export: Export, original: SourceTable, options: Options) -> ColumnRoles:
    """The export's roles, wherever the user's options give none."""
    table = frame_table(export.frame.reset_index(drop=True), original.name, original.account)
    if len(table) == len(original):
        table = replace(table, lines=original.lines, line_word=original.line_word)
    table = selected(replace(table, separator=original.separator), options)
    table.account.notes += export.notes
    table.account.left_out += export.left_out
    if options.algorithms_as_rows is not None:
        table.account.no_effect("algorithms_as_rows", f"on this format ({export.layout})")
    plan = plan_from_options(table, options)
    if not plan["score"] and export.score is None:
        text = f"'{table.name}' holds several measures: {listing(export.measures, 20)}."
        ordered = sorted(export.measures, key=lambda name: vocabulary.implausibility(name, None))
        raise question("score", text, *(Choice({"score": name}) for name in ordered))
    defaults = {
        "score": [export.score],
        "algorithm": export.algorithm,
        "instance": export.instance,
        "run": export.run,
        "status": [export.failed] if export.failed else [],
    }
    for role, names in defaults.items():
        if not plan[role]:
            plan.give(role, [c for name in names for c in plan.free if c.name == name])
    plan.give("descriptor", [c for c in plan.free if c.name in export.descriptors])
    for column in plan.free:
        if column.name in export.subsets and len(column.labels) > 1:
            raise mixed_subsets(plan, column, ("algorithm", "instance"))
    stated = export.directions.get(plan["score"][0].name)
    if isinstance(stated, str) and not plan["direction"]:
        plan.give("direction", [column for column in plan.free if column.name == stated])
    elif isinstance(stated, bool):
        authority = f"The format ({export.layout})"
        direction = agreed_direction(stated, options.higher_is_better, authority)
        plan.options = replace(options, higher_is_better=direction)
    columns = {column.name: column for column in table.columns}
    plan.parameters = {name: columns[x] for name, x in export.parameters.items() if x in columns}
    plan.give("ignored", plan.free)
    return plan
