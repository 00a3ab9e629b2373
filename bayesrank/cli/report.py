"""`bayesrank report`: write a report, as one HTML page or for LaTeX."""

import argparse
from dataclasses import fields

from bayesrank.cli.flags import (
    add_alpha,
    add_choice,
    add_effort_arguments,
    add_level,
    add_model_arguments,
    model_options,
    values_of,
)
from bayesrank.cli.messages import say, with_flags
from bayesrank.cli.reading import add_reading_arguments, read_results
from bayesrank.models.settings import REPORTED_OPTIONS

_DEFAULT_OUTPUTS = {"html": "report.html", "latex": "report"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    group = parser.add_argument_group("report")
    group.add_argument(
        "-o",
        "--output",
        metavar="PATH",
        help="the page, or the folder for LaTeX (default: report.html, or report)",
    )
    add_choice(group, "--format", list(_DEFAULT_OUTPUTS), "one page, or a folder for LaTeX")
    group.add_argument("--title", help="default: the name of the results")
    group.add_argument(
        "--control", metavar="NAME", help="your algorithm, which the report is then about"
    )
    group.add_argument(
        "--label-prefix",
        metavar="TEXT",
        default="bayesrank",
        help="what LaTeX labels start with (default: %(default)s)",
    )
    group.add_argument(
        "--width", metavar="INCHES", type=float, help="the paper's text width, for LaTeX tables"
    )
    add_level(group)
    add_alpha(group)
    group.add_argument(
        "--test",
        help="of pairs: wilcoxon, sign, mann-whitney, nemenyi or mean-ranks (default: wilcoxon, "
        "or mann-whitney on one instance)",
    )
    purpose = "add a section on whether mean scores differ by more than this"
    group.add_argument("--rope", type=float, metavar="NUMBER", help=purpose)
    purpose = "for cross-validation on one data set: the folds in a repetition, if no column tells"
    group.add_argument("--folds", type=int, metavar="N", help=purpose)
    group.add_argument(
        "--no-curves", action="store_true", help="leave out the curves along effort, which are slow"
    )
    add_effort_arguments(group)
    add_reading_arguments(parser)
    add_model_arguments(parser, REPORTED_OPTIONS)


def run(arguments: argparse.Namespace) -> None:
    """Read, fit and write. Standard output gets the headline."""
    from bayesrank._core.formatting import visible
    from bayesrank._core.progress import progress_reporter
    from bayesrank._core.validation import fix_seed
    from bayesrank.reporting.composing import Choices, compose
    from bayesrank.reporting.fitting import fit_models
    from bayesrank.reporting.writing import check_destination, write

    options, format = model_options(arguments), arguments.format
    output = arguments.output or _DEFAULT_OUTPUTS[format]
    destination = check_destination(output, format, keep=arguments.files)
    chosen = [field.name for field in fields(Choices) if field.name != "curves"]
    choices = Choices(**values_of(arguments, chosen), curves=not arguments.no_curves)
    results = read_results(arguments)
    choices.check(results)
    source, beside = fit_models(results, options, True)
    with progress_reporter(True, "Writing the report") as report:
        document = compose(
            source, choices, beside=beside, seed=fix_seed(arguments.rng), report=report
        )
        write(document, destination, format, with_flags)
    print(f"{visible(document.headline)}.")
    say("note", f"Wrote '{destination}'.")
