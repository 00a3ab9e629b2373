"""`bayesrank proportions`: compare two success rates, or print the table of significant counts."""

import argparse
import re
from typing import TYPE_CHECKING

from bayesrank._core.errors import InputError
from bayesrank.cli.flags import (
    add_alpha,
    add_choice,
)
from bayesrank.cli.output import MACHINE_FORMATS, add_format_argument, print_remark, print_table

if TYPE_CHECKING:
    import pandas as pd

_CLAIMS = {
    "greater": "One-sided tests that the first rate is higher",
    "less": "One-sided tests that the first rate is lower",
    "two-sided": "Two-sided tests that the rates differ",
}
_DEFAULT_MAX_N = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument(
        "counts",
        nargs="*",
        metavar="SUCCESSES/RUNS",
        help="two rates, as 9/10 4/10 or 9 10 4 10; without any, print the table",
    )
    parser.add_argument(
        "--test",
        choices=["boschloo", "barnard", "fisher", "taillard"],
        help="run this test only (default: all)",
    )
    add_choice(parser, "--alternative", list(_CLAIMS), "the claim on the first rate")
    add_alpha(parser)
    parser.add_argument(
        "--max-n", type=int, metavar="N", help="the most runs in the table (default: 15)"
    )
    add_format_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    """Print the tests, or the table."""
    if not arguments.counts:
        _print_significant_counts(arguments)
        return
    if arguments.max_n is not None:
        raise InputError("--max-n belongs to the table. Leave out either it or the counts.")
    from bayesrank.baselines.arrays.rate_tables import compare_rates

    table = compare_rates(
        *_parsed(arguments.counts),
        tests=None if arguments.test is None else [arguments.test],
        alternative=arguments.alternative,
        alpha=arguments.alpha,
    )
    claim = _CLAIMS[arguments.alternative]
    print_table(table, arguments.format, f"{claim}, at alpha = {arguments.alpha:g}.")
    for note in table.attrs["notes"]:
        print_remark(note, arguments.format)


def _parsed(words: list[str]) -> tuple[int, int, int, int]:
    text = " ".join(words)
    found = re.fullmatch(r"(\d{1,12})[/ ](\d{1,12}) (\d{1,12})[/ ](\d{1,12})", text)
    if not found:
        raise InputError(
            f"'{text}' is not two rates. Give whole numbers of successes and runs, as in 9/10 4/10."
        )
    a, n, b, m = map(int, found.groups())
    for successes, runs in [(a, n), (b, m)]:
        if runs == 0 or successes > runs:
            raise InputError(
                f"{successes}/{runs} is not a rate. Give the successes first and then the runs, "
                "of which there must be at least one."
            )
    return a, n, b, m


def _print_significant_counts(arguments: argparse.Namespace) -> None:
    from bayesrank.baselines import proportion_table

    if arguments.test not in {None, "taillard"} or arguments.alternative != "greater":
        raise InputError(
            "The table is that of Taillard's one-sided test. For another, give two rates, "
            "as in 9/10 4/10."
        )
    max_n = _DEFAULT_MAX_N if arguments.max_n is None else arguments.max_n
    for_programs = arguments.format in MACHINE_FORMATS
    table = proportion_table(arguments.alpha, max_n, layout="long" if for_programs else "printed")
    caption = table.attrs["caption"]
    if table.empty and not for_programs:
        print_remark(f"No counts of up to {max_n} runs are significant.", arguments.format)
        return
    print_table(table if for_programs else _a_line_per_couple(table), arguments.format, caption)


def _a_line_per_couple(table: "pd.DataFrame") -> "pd.DataFrame":
    """Stack the couples of a cell, as in print, since side by side they are too wide to read."""
    import pandas as pd

    parts = []
    for m, row in table.iterrows():
        part = pd.DataFrame(
            {f"n={n}": pd.Series(cell.split(), dtype=object) for n, cell in row.items()}
        )
        parts.append(part.fillna("").set_axis([str(m)] + [""] * (len(part) - 1)))
    return pd.concat(parts).rename_axis("m")
