"""`bayesrank measures`: several measures at once."""

import argparse
from dataclasses import replace
from functools import partial

from bayesrank._core.errors import InputError
from bayesrank._core.files import check_writable
from bayesrank._core.options import NAMES, Option, Syntax, numbers_or
from bayesrank.cli.flags import (
    add_level,
    add_model_arguments,
    add_options,
    model_options,
    values_of,
)
from bayesrank.cli.output import MACHINE_FORMATS, add_format_argument, print_table
from bayesrank.cli.reading import add_reading_arguments, announced, reading_options
from bayesrank.models.settings import SEEDED_OPTIONS, UNIT_OPTIONS

_BY_MEASURE = replace(numbers_or(), expected="a number, or MEASURE=NUMBER for each, with commas")
_option = partial(Option, label="", syntax=NAMES, section="measures")
_NAMING = [
    _option("higher", help="the measures on which higher is better", repeatable=True),
    _option("lower", help="the measures on which lower is better", repeatable=True),
    _option(
        "measure",
        help="the column that names the measures, where they share one column of scores",
        syntax=Syntax(str, "COLUMN"),
    ),
]
_TOLERANCE = replace(
    SEEDED_OPTIONS["tolerance"],
    syntax=_BY_MEASURE,
    help="scores this close tie: a number, or MEASURE=NUMBER,...",
)
_PAIR = [
    _option("pair", help="two algorithms, whose patterns of wins and losses to give instead"),
    _option("rope", help="with --pair: a number, or MEASURE=NUMBER,...", syntax=_BY_MEASURE),
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    add_options(parser.add_argument_group("measures"), _NAMING)
    add_reading_arguments(parser, directed=False)
    add_model_arguments(parser, SEEDED_OPTIONS | {"tolerance": _TOLERANCE})
    output = parser.add_argument_group("output")
    purpose = (
        "without fitting a model: a row per algorithm on not being dominated, or per pair on "
        "dominating (default: the first, beside prob_best on each measure)"
    )
    output.add_argument("--table", choices=["pareto", "pairs"], help=purpose)
    add_options(output, _PAIR)
    output.add_argument("--plot", metavar="FILE", help="also draw the figure, as PDF, SVG or PNG")
    add_level(output)
    add_format_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    """Read each measure, and print the table that was asked for."""
    _check(arguments)
    from bayesrank import magnitude
    from bayesrank.measures import fit_measures
    from bayesrank.readers.several_measures import read_measures

    naming = values_of(arguments, [option.name for option in _NAMING])
    measures = read_measures(arguments.files, **naming, **reading_options(arguments))
    for results in measures.values():
        announced(results)
    shared = values_of(arguments, [*UNIT_OPTIONS, "level"])
    if arguments.pair:
        shared["combine_runs"] = shared["combine_runs"].replace("weight", "mean")
        patterns = magnitude.dominance(
            measures, *arguments.pair, rope=arguments.rope or 0.0, **shared
        )
        table = patterns.table if arguments.format in MACHINE_FORMATS else patterns.seen()
    elif arguments.table:
        joint = magnitude.pareto(measures, **shared, **values_of(arguments, ["tolerance", "rng"]))
        table = joint.pairs if arguments.table == "pairs" else joint.table
    else:
        fitted = fit_measures(measures, level=arguments.level, **model_options(arguments))
        table = fitted.table
    print_table(table, arguments.format, table.attrs["caption"])
    if arguments.plot:
        from bayesrank import plots

        ax = plots.blank_axes()
        if arguments.pair:
            plots.dominance(patterns, ax=ax)
        else:
            plots.measures(joint if arguments.table else fitted, ax=ax)
        plots.save(ax, arguments.plot)


def _check(arguments: argparse.Namespace) -> None:
    if arguments.pair and (len(arguments.pair) != 2 or arguments.table):
        raise InputError("--pair takes two algorithms, as in --pair GA,SA, and no --table.")
    if arguments.pair and arguments.tolerance:
        raise InputError("For one pair, give the differences that do not matter in --rope.")
    for name, option in SEEDED_OPTIONS.items():
        idle = (arguments.pair or arguments.table) and name not in {
            *UNIT_OPTIONS,
            "tolerance",
            "rng",
        }
        if idle and getattr(arguments, name) != option.default:
            raise InputError(f"--pair and --table fit no model, so leave out `{name}=`.")
    if arguments.rope and not arguments.pair:
        raise InputError("--rope concerns one pair. Add --pair, or use --tolerance.")
    if arguments.plot:
        check_writable(arguments.plot, keep=arguments.files)
