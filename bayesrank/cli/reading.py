"""The flags that every command shares for reading results."""

import argparse
import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from bayesrank._core.errors import InputError
from bayesrank._core.options import Keywords
from bayesrank._core.reading_options import READING_OPTIONS, conditions
from bayesrank.cli.flags import Flags, add_number_or_column, add_options, values_of
from bayesrank.cli.messages import say

if TYPE_CHECKING:
    from bayesrank.data.results import Results


def add_reading_arguments(parser: argparse.ArgumentParser, *, directed: bool = True) -> None:
    """Add FILE, the direction if there is one for all scores, and the reading flags."""
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="a table, folder or zip of results, one file per algorithm, or - for standard input",
    )
    parser.set_defaults(higher_is_better=None)
    if directed:
        _add_direction(parser)
    group = parser.add_argument_group(
        "reading", "Needed only where the table leaves it open. Lists are comma-separated."
    )
    add_options(group, (option for option in READING_OPTIONS.values() if option.name != "where"))
    group.add_argument(
        "--algorithms-as-columns",
        dest="algorithms_as_rows",
        action="store_const",
        const=False,
        help="for a wide table with a row per instance and a column per algorithm",
    )
    # A condition has a flag to itself, so that its value may hold commas.
    group.add_argument(
        "--where", action="append", metavar="COLUMN=VALUE", help="read only these rows; repeatable"
    )


def _add_direction(parser: argparse.ArgumentParser) -> None:
    direction = parser.add_argument_group("direction of the scores").add_mutually_exclusive_group()
    for flag, higher, example in [("higher", True, "accuracy"), ("lower", False, "error or cost")]:
        direction.add_argument(
            f"--{flag}-is-better",
            dest="higher_is_better",
            action="store_const",
            const=higher,
            help=f"as for {example}",
        )


def reading_options(arguments: argparse.Namespace) -> Keywords:
    """The keywords for `read`."""
    try:
        where = conditions(arguments.where or [])
    except ValueError as error:
        raise InputError(f"--where is '{error}'. Write COLUMN=VALUE, as in metric=HV.") from None
    return values_of(arguments, ["higher_is_better", *READING_OPTIONS]) | {"where": where}


def read_results(arguments: argparse.Namespace) -> "Results":
    """Read the files, and say on standard error how."""
    from bayesrank.readers import read

    return announced(read(arguments.files, **reading_options(arguments)))


def add_normalising_arguments(group: Flags) -> None:
    """Add `--normalise` and its bounds."""
    group.add_argument(
        "--normalise",
        choices=["deviation", "projection", "rank"],
        help="put all instances on one scale first",
    )
    for name, end in [("reference", "best"), ("worst", "worst")]:
        purpose = f"a number or descriptor for --normalise (default: the {end} score observed)"
        add_number_or_column(group, f"--{name}", purpose)


def normalised(results: "Results", arguments: argparse.Namespace) -> "Results":
    """The results, on one scale if that was asked for."""
    bounds = values_of(arguments, ["reference", "worst"])
    if arguments.normalise:
        return results.normalise(arguments.normalise, **bounds)
    if any(value is not None for value in bounds.values()):
        raise InputError("--reference and --worst are bounds for --normalise. Name its method too.")
    return results


def announced(results: "Results") -> "Results":
    """Say on standard error what was read."""
    from bayesrank.data.overview import overview_line

    say("note", overview_line(results))
    return results


def rereadable(files: list[str]) -> Callable[[], list[str | io.BytesIO]]:
    """A function that gives the files afresh, although a pipe can be read only once."""
    from bayesrank.readers.parsing.limits import read_limited

    piped = {}
    for file in files:
        if file == "-":
            piped[file] = read_limited(sys.stdin.buffer, "standard input")
        elif Path(file).is_fifo():
            with open(file, "rb") as pipe:
                piped[file] = read_limited(pipe, file)

    def stream_of(file: str) -> io.BytesIO:
        stream = io.BytesIO(piped[file])
        stream.name = "standard input" if file == "-" else file
        return stream

    return lambda: [stream_of(file) if file in piped else file for file in files]
