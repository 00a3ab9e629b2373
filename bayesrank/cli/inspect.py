"""`bayesrank inspect`: show how a file is read."""

import argparse
import warnings

from bayesrank._core.errors import DataWarning, DirectionError
from bayesrank.cli.messages import with_flags
from bayesrank.cli.reading import add_reading_arguments, reading_options, rereadable

_MOST_NAMES = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    """Print the overview. It needs no direction."""
    from bayesrank.data.overview import overview_rows, rows_as_text
    from bayesrank.readers import read

    options, direction = reading_options(arguments), None
    sources = rereadable(arguments.files)
    # The overview itself holds all that the warning would say.
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        try:
            results = read(sources(), **options)
        except DirectionError:
            options["higher_is_better"] = False
            results = read(sources(), **options)
            direction = "direction not given (to count failures, lower was taken as better)"
    rows = overview_rows(results, direction=direction, limit=_MOST_NAMES)
    print(rows_as_text([(heading, with_flags(text)) for heading, text in rows]))
