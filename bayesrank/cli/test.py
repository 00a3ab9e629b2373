"""`bayesrank test`: the classical tests."""

import argparse
import warnings
from typing import TYPE_CHECKING

from bayesrank._core.errors import InputError, listing
from bayesrank.cli.flags import (
    Flags,
    add_alpha,
    add_choice,
    add_number_or_column,
    add_options,
    add_seed,
    values_of,
)
from bayesrank.cli.messages import with_flags
from bayesrank.cli.output import MACHINE_FORMATS, add_format_argument, print_remark, print_table
from bayesrank.cli.reading import (
    add_normalising_arguments,
    add_reading_arguments,
    normalised,
    read_results,
)
from bayesrank.models.settings import FIT_OPTIONS

if TYPE_CHECKING:
    import pandas as pd

    from bayesrank.data.results import Results

# Spelt out, so that `--help` need not wait for SciPy. A test holds them to the library's lists.
TESTS = (
    *("wilcoxon", "sign", "mann-whitney", "bootstrap", "permutation"),
    *("nemenyi", "bonferroni-dunn", "mean-ranks"),
    *("mcnemar", "fisher", "boschloo", "barnard", "taillard"),
)
OMNIBUS_TESTS = (
    *("friedman", "skillings-mack", "aligned-ranks", "quade"),
    *("kruskal-wallis", "anova", "chi-square"),
)
CORRECTIONS = (
    *("holm", "bonferroni", "hochberg", "hommel", "finner", "shaffer", "bergmann-hommel"),
    *("benjamini-hochberg", "none"),
)
TABLES = ("references", "scores", "rates", "omnibus", "pairs", "groups")
_PASSED_ON = (
    *("test", "correction", "control", "alternative", "alpha", "paired", "method"),
    *("n_resamples", "target", "rng"),
)
_AS_IN_FIT = ("missing", "tolerance", "families", "instance_weights")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    add_reading_arguments(parser)
    _add_test_arguments(parser.add_argument_group("tests"))
    _add_score_arguments(parser.add_argument_group("scores"))
    output = parser.add_argument_group("output")
    output.add_argument(
        "--table",
        choices=TABLES,
        help="print this table only (default: all; pairs for csv and json)",
    )
    add_format_argument(parser)


def _add_test_arguments(group: Flags) -> None:
    for flag, choices, purpose in [
        (
            "--test",
            TESTS,
            "the test of each pair (default: wilcoxon; mann-whitney on one instance)",
        ),
        ("--omnibus", OMNIBUS_TESTS, "the test of all (default: friedman, or kruskal-wallis)"),
        ("--correction", CORRECTIONS, "for the number of pairs (default: holm)"),
    ]:
        group.add_argument(flag, choices=choices, metavar="NAME", help=f"{purpose}: %(choices)s")
    group.add_argument("--control", metavar="ALGORITHM", help="test only this one against the rest")
    claims = ["two-sided", "better", "worse"]
    add_choice(group, "--alternative", claims, "the claim on the first of each pair")
    add_alpha(group)
    group.add_argument(
        "--by", action="append", metavar="DESCRIPTORS", help="test each stratum, or each 'instance'"
    )
    add_number_or_column(group, "--target", "compare how often this score is reached")
    group.add_argument(
        "--paired",
        action=argparse.BooleanOptionalAction,
        help="for bootstrap and permutation tests (default: paired across instances)",
    )
    group.add_argument(
        "--method",
        choices=["auto", "exact", "asymptotic", "sampled"],
        help="how p-values are found (default: exact on small samples)",
    )
    group.add_argument("--n-resamples", type=int, metavar="N", help="for sampled p-values")
    add_seed(group, "for sampled p-values")


def _add_score_arguments(group: Flags) -> None:
    group.add_argument(
        "--combine-runs",
        choices=["mean", "median", "pool"],
        help="how an instance's runs count (default: by their mean, unless it is alone)",
    )
    add_options(group, [FIT_OPTIONS[name] for name in _AS_IN_FIT])
    add_normalising_arguments(group)


def run(arguments: argparse.Namespace) -> None:
    """Print the scores, the test of all algorithms, the tests of pairs, and the groups."""
    from bayesrank.baselines.analysis import TestOptions
    from bayesrank.baselines.blocks.treatment import Treatment

    results = normalised(read_results(arguments), arguments)
    analysis = TestOptions(
        results=results,
        by=_descriptors(arguments.by, results),
        omnibus_test=arguments.omnibus,
        treatment=Treatment(arguments.combine_runs, **values_of(arguments, _AS_IN_FIT)),
        **values_of(arguments, _PASSED_ON),
    )
    wanted = arguments.table or ("pairs" if arguments.format in MACHINE_FORMATS else None)
    with warnings.catch_warnings(record=True) as raised:
        tables = {name: getattr(analysis, name)() for name in ([wanted] if wanted else TABLES)}
    for warning in raised:
        warnings.warn(warning.message, stacklevel=1)
    if wanted and tables[wanted] is None:
        others = [name for name in TABLES if getattr(analysis, name)() is not None]
        raise InputError(f"These options give no table '{wanted}'. Choose from {listing(others)}.")
    _print(
        [table for table in tables.values() if table is not None],
        arguments.format,
        {str(warning.message) for warning in raised},
    )


def _print(tables: list["pd.DataFrame"], format: str, said: set[str]) -> None:
    """Print each table with those of its notes that have not been `said`."""
    for position, table in enumerate(tables):
        if position:
            print()
        print_table(table, format, table.attrs["caption"])
        for note in table.attrs.get("notes", []):
            if note not in said:
                said.add(note)
                print_remark(with_flags(note), format)


def _descriptors(lists: list[str] | None, results: "Results") -> list[str] | None:
    """Split at commas, except in a descriptor's own name."""
    known = results.descriptors.columns
    names = [
        name for text in lists or [] for name in ([text] if text in known else text.split(","))
    ]
    return names or None
