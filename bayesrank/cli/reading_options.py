"""The flags that every command shares for reading results."""

import argparse
from typing import TYPE_CHECKING, Any

from bayesrank._core.errors import InputError
from bayesrank.cli.messages import say

if TYPE_CHECKING:
    from bayesrank.data.results import Results

# Commas are split by the reader, which knows the names that hold one.
_COLUMN_LISTS = {
    "algorithm": "what names the algorithm",
    "instance": "what names the instance",
    "run": "what names the run, such as seed or repetition,fold",
    "score_columns": "the columns of scores in a wide table",
    "descriptors": "what describes the instances, such as their size",
    "ignore": "columns to leave out",
    "effort": "the effort spent, where a run has a row for each checkpoint",
}
_NUMBERS_OR_COLUMNS = {
    "optimum": "the best possible score, which a run keeps once it reaches it",
    "budget": "the effort until which runs went on, for logs of improvements alone",
}
_COLUMNS = {
    "score": "the scores of a long table, or the measure to use where there are several",
    "status": "says whether a run finished",
    "direction": "says max or min for each instance",
}
_MARKERS = {
    "failed": "further scores or statuses that mean a failure",
    "not_run": "further scores or statuses that mean no result",
    "finished": "algorithms whose traces end because they stop by themselves",
}


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    """Add FILE, the direction and the reading flags."""
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="a table, folder or zip of results, one file per algorithm, or - for standard input",
    )
    direction = parser.add_argument_group("direction of the scores").add_mutually_exclusive_group()
    for flag, higher, example in [("higher", True, "accuracy"), ("lower", False, "error or cost")]:
        direction.add_argument(
            f"--{flag}-is-better",
            dest="higher_is_better",
            action="store_const",
            const=higher,
            help=f"as for {example}",
        )
    group = parser.add_argument_group(
        "reading", "Needed only where the table leaves it open. Lists are comma-separated."
    )
    for name, purpose in _COLUMN_LISTS.items():
        group.add_argument(_flag(name), action="append", metavar="COLUMNS", help=purpose)
    for name, purpose in _COLUMNS.items():
        group.add_argument(_flag(name), metavar="COLUMN", help=purpose)
    for name, purpose in _MARKERS.items():
        group.add_argument(_flag(name), action="append", metavar="VALUES", help=purpose)
    group.add_argument(
        "--where", action="append", metavar="COLUMN=VALUE", help="read only these rows; repeatable"
    )
    group.add_argument(
        "--algorithms-as-rows",
        action="store_const",
        const=True,
        help="the table has a row per algorithm and a column per instance",
    )
    for name, purpose in _NUMBERS_OR_COLUMNS.items():
        group.add_argument(_flag(name), type=_number_or_name, metavar="NUMBER|COLUMN", help=purpose)
    group.add_argument(
        "--after-end", choices=["keep", "unknown"], help="what holds after the last row of a trace"
    )
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    group.add_argument("--sheet", help="a workbook's sheet: its name, or its position from 1")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _number_or_name(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def reading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `read`."""
    names = [
        *_COLUMN_LISTS,
        *_COLUMNS,
        "higher_is_better",
        "algorithms_as_rows",
        "decimal",
        "sheet",
    ]
    names += [*_NUMBERS_OR_COLUMNS, "after_end"]
    options = {name: getattr(arguments, name) for name in names}
    for name in _MARKERS:
        lists = getattr(arguments, name) or []
        options[name] = [value.strip() for values in lists for value in values.split(",")]
    where: dict[str, list[str]] = {}
    for condition in arguments.where or []:
        column, equals, value = condition.partition("=")
        if not equals or not column.strip():
            raise InputError(f"--where is '{condition}'. Write COLUMN=VALUE, as in metric=HV.")
        where.setdefault(column.strip(), []).append(value.strip())
    return options | {"where": where}


def read_results(arguments: argparse.Namespace) -> "Results":
    """Read the files, and say on standard error how."""
    from bayesrank.data.overview import overview_line
    from bayesrank.readers import read

    results = read(arguments.files, **reading_options(arguments))
    say("note", overview_line(results))
    return results
