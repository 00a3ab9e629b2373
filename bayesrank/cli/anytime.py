"""`bayesrank anytime`: compare iterative methods along computational effort."""

import argparse

from bayesrank.cli.flags import (
    add_choice,
    add_effort_arguments,
    add_model_arguments,
)
from bayesrank.cli.output import add_format_argument
from bayesrank.cli.reading import add_reading_arguments, read_results

VIEWS = (
    "overview",
    "best",
    "changes",
    "choice",
    "diagnostics",
    "quality",
    "pvalues",
    "success",
    "success-pvalues",
    "time-to-target",
    "distribution",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    add_reading_arguments(parser)
    group = parser.add_argument_group("curves")
    group.add_argument(
        "--show",
        choices=VIEWS,
        default="overview",
        metavar="TABLE",
        help=f"one of {', '.join(VIEWS)} (default: overview, which as csv or json is one table)",
    )
    add_effort_arguments(group)
    group.add_argument(
        "--efforts",
        type=_numbers,
        metavar="NUMBERS",
        help="comma-separated (default: up to 50, on a logarithmic grid)",
    )
    group.add_argument(
        "--best-for", type=float, metavar="BUDGET", help="give the best choice for this budget"
    )
    group.add_argument(
        "--factor", type=float, default=1.0, help="that budget is known only within this factor"
    )
    add_choice(group, "--statistic", ["mean", "median"], "of runs")
    group.add_argument(
        "--test",
        choices=["mann-whitney", "wilcoxon", "bootstrap"],
        help="of scores (default: mann-whitney on one instance, wilcoxon on several)",
    )
    group.add_argument(
        "--rate-test",
        choices=["fisher", "boschloo", "barnard", "taillard"],
        help="of success rates on one instance (default: fisher)",
    )
    group.add_argument(
        "--whole-curve", action="store_true", help="also correct p-values over the whole curve"
    )
    add_model_arguments(parser)
    add_format_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    """Print the chosen table, or an overview."""
    from bayesrank.cli.anytime_views import show

    show(read_results(arguments), arguments)


def _numbers(text: str) -> list[float]:
    try:
        return [float(number) for number in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not a list such as 100,1000,1e4") from None
