"""The options of `bayesrank.read` that the command line and the page offer.

They stand apart from the readers so that `--help` need not wait for pandas.
"""

from dataclasses import replace
from functools import partial

from bayesrank._core.options import NAMES, NUMBER_OR_COLUMN, Option, Syntax, by_name


def conditions(texts: list[str]) -> dict[str, list[str]]:
    """`where=` from texts of the form COLUMN=VALUE."""
    where: dict[str, list[str]] = {}
    for text in texts:
        column, equals, value = text.partition("=")
        if not equals or not column.strip():
            raise ValueError(text)
        where.setdefault(column.strip(), []).append(value.strip())
    return where


_CONDITIONS = Syntax(
    lambda text: conditions(text.split(",")),
    "COLUMN=VALUE",
    "conditions such as metric=HV, separated by commas",
)
_VALUES = replace(NAMES, placeholder="VALUES")
_column = partial(Option, syntax=Syntax(str, "COLUMN"), section="columns", refers_to="columns")
# Commas are split by the reader, which knows the names that hold one.
_columns = partial(_column, syntax=Syntax(str, "COLUMNS"), repeatable=True)
_cells, _traces = partial(Option, section="reading"), partial(Option, section="traces")
_AUTOMATIC = {None: "Work it out"}

READING_OPTIONS = by_name(
    [
        _columns("algorithm", "Algorithm column", "what names the algorithm, in a long table"),
        _columns("instance", "Instance column", "what names the problem or data set"),
        _columns("run", "Run column", "what names the run, such as seed or repetition,fold"),
        _column("score", "Score column", "the scores of a long table, or the measure to use"),
        _columns("score_columns", "Score columns", "the columns of scores in a wide table"),
        _columns(
            "instance_columns",
            "Instances' columns",
            "the instances, in a table with a row per algorithm",
        ),
        _columns("descriptors", "Descriptor columns", "what describes instances, such as size"),
        _columns("ignore", "Columns to ignore", "columns to leave out, or labels of rows"),
        _columns(
            "keep", "Columns to keep", "columns or rows of scores that look like summaries or sizes"
        ),
        _columns(
            "average",
            "Columns to average over",
            "what numbers the repeats within a run, such as episode",
        ),
        _columns("effort", "Effort column", "the effort spent, in a table of traces"),
        _column("status", "Status column", "says whether a run finished"),
        _column("direction", "Direction column", "says max or min for each instance"),
        _cells("where", "Only these rows", "such as metric=HV", _CONDITIONS),
        _cells(
            "failed",
            "Values that mean failed",
            "further scores or statuses that mean a failure",
            _VALUES,
            repeatable=True,
        ),
        _cells(
            "not_run",
            "Values that mean not run",
            "further scores or statuses that mean no result",
            _VALUES,
            repeatable=True,
        ),
        _cells(
            "algorithms_as_rows",
            "Algorithms are in",
            "for a wide table with a row per algorithm and a column per instance",
            choices={**_AUTOMATIC, True: "Rows", False: "Columns"},
        ),
        _cells(
            "decimal",
            "Decimal mark",
            "a point or a comma",
            Syntax(str, "MARK"),
            choices={**_AUTOMATIC, ".": "Point", ",": "Comma"},
        ),
        _cells("sheet", "Sheet", "a workbook's sheet: its name, or its position from 1"),
        _traces(
            "optimum",
            "Optimum",
            "the best possible score, or its column: a run that reaches it keeps it",
            NUMBER_OR_COLUMN,
        ),
        _traces(
            "budget",
            "Budget of the runs",
            "the effort until which runs went on, or its column, for logs of improvements alone",
            NUMBER_OR_COLUMN,
        ),
        _traces(
            "finished",
            "Algorithms that stop by themselves",
            "algorithms that keep their last score at any larger effort",
            NAMES,
            repeatable=True,
        ),
        _traces(
            "after_end",
            "After a run's last row",
            "what holds after the last row of a trace",
            choices={**_AUTOMATIC, "keep": "Its score holds", "unknown": "Its score is unknown"},
        ),
    ]
)
