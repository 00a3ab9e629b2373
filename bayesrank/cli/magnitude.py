"""`bayesrank magnitude`: are the differences large enough to matter?"""

import argparse
from typing import Any

from bayesrank._core.errors import InputError
from bayesrank.cli.flags import add_choice, add_level, add_options, add_seed, values_of
from bayesrank.cli.output import MACHINE_FORMATS, add_format_argument, print_table
from bayesrank.cli.reading import (
    add_normalising_arguments,
    add_reading_arguments,
    normalised,
    read_results,
)
from bayesrank.models.settings import FIT_OPTIONS

# Spelt out, so that `--help` need not wait for SciPy. A test holds them to the library's list.
TESTS = ("mean", "signed-rank", "sign", "correlated-t", "hierarchical")
_AS_IN_FIT = ("missing", "families", "instance_weights")
_SHARED = ("rope", "combine_runs", "level", "rng", *_AS_IN_FIT)
_MOST_PAIRED = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    add_reading_arguments(parser)
    group = parser.add_argument_group("tests")
    purpose = "differences up to this size do not matter, in the score's unit (default: 0)"
    group.add_argument("--rope", type=float, default=0.0, metavar="NUMBER", help=purpose)
    purpose = "%(choices)s (default: mean; correlated-t on the folds of one data set)"
    group.add_argument("--test", choices=TESTS, metavar="NAME", help=purpose)
    group.add_argument("--control", metavar="ALGORITHM", help="test only this one against the rest")
    purpose = "the folds in one repetition (default: from a column named fold)"
    group.add_argument("--folds", type=int, metavar="N", help=purpose)
    purpose = "for repeated hold-out, the share of the data in each test set"
    group.add_argument("--test-share", type=float, metavar="NUMBER", help=purpose)
    group.add_argument("--draws", type=int, metavar="N", help="of each posterior")
    add_level(group)
    add_seed(group, "the same seed gives the same draws")
    scores = parser.add_argument_group("scores")
    add_choice(
        scores, "--combine-runs", ["mean", "median"], "how an instance's runs are summarised"
    )
    add_options(scores, [FIT_OPTIONS[name] for name in _AS_IN_FIT])
    add_normalising_arguments(scores)
    purpose = (
        f"print this table only (default: both, with the best mean as control past {_MOST_PAIRED} "
        "algorithms; pairs for csv and json)"
    )
    parser.add_argument_group("output").add_argument(
        "--table", choices=["means", "pairs"], help=purpose
    )
    add_format_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    """Print the mean scores, if those are tested, and the pairs."""
    from bayesrank import magnitude
    from bayesrank.data.units.folds import on_one_data_set

    results = normalised(read_results(arguments), arguments)
    folds = values_of(arguments, ["folds", "test_share"])
    by_fold = on_one_data_set(results) or any(value is not None for value in folds.values())
    test: Any = arguments.test or ("correlated-t" if by_fold else "mean")
    wanted = arguments.table or ("pairs" if arguments.format in MACHINE_FORMATS else None)
    if wanted == "means" and test != "mean":
        raise InputError(f"The {test} test gives no table of means. Leave out --table.")
    options, control, tables = values_of(arguments, _SHARED), arguments.control, []
    options |= {} if arguments.draws is None else {"draws": arguments.draws}
    if test == "mean" and wanted != "pairs":
        tables.append(magnitude.means(results, **options))
        if control is None and len(results.algorithms) > _MOST_PAIRED:
            control = tables[0].index[0]
    if wanted != "means":
        tables.append(magnitude.pairwise(results, test=test, control=control, **folds, **options))
    for position, table in enumerate(tables):
        if position:
            print()
        exact = arguments.format in MACHINE_FORMATS
        shown = table if exact else table.drop(columns="mcse", errors="ignore")
        print_table(shown, arguments.format, table.attrs["caption"])
