"""`bayesrank complexity`: fit effort = c * n^alpha."""

import argparse

from bayesrank.cli.flags import (
    add_effort_arguments,
    add_level,
    add_seed,
    values_of,
)
from bayesrank.cli.output import add_format_argument, print_table
from bayesrank.cli.reading import add_reading_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    parser.epilog = (
        "A table with a row per run needs no direction: name its column of efforts in --score. "
        "Two columns such as n,seconds are enough. "
        "Traces need one, and give the effort of each run's last row, or that to reach --target."
    )
    add_reading_arguments(parser)
    group = parser.add_argument_group("fit")
    group.add_argument("--size", metavar="COLUMN", help="the size n of each instance")
    group.add_argument("--by", action="append", metavar="COLUMNS", help="fit each stratum apart")
    add_effort_arguments(group)
    add_level(group)
    add_seed(group, "of the bootstrap")
    add_format_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    """Print a power law for each algorithm."""
    from bayesrank.anytime import complexity
    from bayesrank.cli.complexity_input import read_efforts

    by = [name.strip() for names in arguments.by or [] for name in names.split(",")]
    options = values_of(arguments, ["size", "unit", "target", "level", "rng"])
    fitted = complexity(read_efforts(arguments), by=by or None, **options)
    print_table(fitted.table, arguments.format, caption=fitted.caption)
