"""Reading for `bayesrank complexity`, whose tables may lack a direction and an algorithm."""

import argparse
from dataclasses import replace

from bayesrank._core.errors import InputError
from bayesrank._core.options import Keywords
from bayesrank.anytime.complexity_points import named_like_sizes
from bayesrank.cli.messages import say
from bayesrank.cli.reading import announced, read_results, reading_options, rereadable
from bayesrank.data.results import Results
from bayesrank.readers import read
from bayesrank.readers.options import Options
from bayesrank.readers.parsing.files import gather
from bayesrank.readers.parsing.several_files import table_of_files
from bayesrank.readers.parsing.table import Account, SourceTable, names_of


def read_efforts(arguments: argparse.Namespace) -> Results:
    """Less effort is better by definition, so only traces need a direction for their scores."""
    if arguments.target is not None or (arguments.effort and arguments.score):
        return read_results(arguments)
    files = rereadable(arguments.files)

    def changed(**changes: object) -> argparse.Namespace:
        return argparse.Namespace(**vars(arguments) | changes | {"files": files()})

    directed = arguments.higher_is_better is not None or arguments.direction
    changes: Keywords = {} if directed else {"higher_is_better": False}
    if arguments.effort and not directed:
        say("note", "With no direction given, each row is read as the whole effort of one run.")
        changes |= {"score": ",".join(arguments.effort), "effort": None}
    by_column = _without_algorithms(changed(**changes))
    settled = changed(**changes | by_column)
    results = read(settled.files, **reading_options(settled))
    if results.traces is not None and not directed:
        return read_results(changed())
    if by_column and len(results.algorithms) == 1:
        reading = replace(results.reading, score_name=results.algorithms[0])
        results = replace(results, reading=reading)
    return announced(results)


def _without_algorithms(arguments: argparse.Namespace) -> Keywords:
    """The options that read a table of sizes and efforts, if no column could name algorithms."""
    if arguments.algorithm or arguments.effort or arguments.algorithms_as_rows:
        return {}
    table = _only_table(arguments)
    if table is None or any(column.role == "algorithm" for column in table.columns):
        return {}
    lists = (arguments.by, arguments.instance, arguments.run, arguments.descriptors)
    given = table.find_all(name for names in (*lists, arguments.ignore) for name in names or [])
    given += table.find_all(condition.partition("=")[0] for condition in arguments.where or [])
    free = [column for column in table.columns if column not in given]
    if not all(column.is_numeric or column.role or column.is_empty for column in free):
        return {}
    sizes = [arguments.size] if arguments.size else named_like_sizes(names_of(table.columns))
    if len(sizes) != 1:
        raise InputError(
            f"Name the column of '{table.name}' that holds the size of each instance in `size=`."
        )
    described = [*sizes, *(arguments.by or []), *(arguments.descriptors or [])]
    changes: Keywords = {"descriptors": described}
    if not arguments.instance and not any(column.role == "instance" for column in free):
        # Rows of one size may repeat one instance, so they count once, as with several algorithms.
        changes["instance"] = described
    if arguments.score:
        changes |= {"score": None, "score_columns": [arguments.score]}
    return changes


def _only_table(arguments: argparse.Namespace) -> SourceTable | None:
    """The source, if it is a single table."""
    files = gather(arguments.files)
    if len(files.loaders) > 1:
        return None
    try:
        return table_of_files(files, Options(sheet=arguments.sheet), Account())
    except InputError:  # the reader knows other formats, and otherwise says what is wrong
        return None
