"""The `bayesrank` command."""

import argparse
import atexit
import gc
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from bayesrank._core.errors import InputError
from bayesrank._version import __version__
from bayesrank.cli.messages import notes_on_stderr, say

# Each is a module of this package with `add_arguments(parser)` and `run(arguments)`.
COMMANDS = {
    "rank": "each algorithm's probability of being best",
    "inspect": "show how a file is read",
    "test": "classical tests",
    "magnitude": "tell whether the differences are large enough to matter",
    "measures": "several measures: who is best on each, and who is not dominated",
    "proportions": "compare two success rates, or print the table of significant counts",
    "anytime": "compare iterative methods along computational effort",
    "complexity": "fit effort = c * n^alpha",
    "report": "write a report, as one HTML page or for LaTeX",
    "serve": "open a local web page",
}
USER_ERROR, INTERRUPTED, BROKEN_PIPE = 2, 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(USER_ERROR, f"error: {message}\nSee '{self.prog} --help'.\n")


def build_parser(commands: Sequence[str] = tuple(COMMANDS)) -> argparse.ArgumentParser:
    """The parser, with the options of `commands` only, since loading a command takes time."""
    parser = _Parser(
        prog="bayesrank",
        description="How likely is each algorithm to be the best, and how sure can we be?",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"bayesrank {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        subparser = subparsers.add_parser(
            name,
            help=purpose,
            description=f"{purpose[0].upper()}{purpose[1:]}.",
            allow_abbrev=False,
        )
        if name in commands:
            module = import_module(f"bayesrank.cli.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(_run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    if argv is None and words[:1] == ["rank"]:
        # Searching the libraries' objects for garbage would take a fifth of the command's time.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    try:
        arguments = build_parser(words[:1]).parse_args(words)
        with warnings.catch_warnings():
            notes_on_stderr()
            arguments._run(arguments)
        sys.stdout.flush()
    except InputError as error:
        say("error", str(error))
        return USER_ERROR
    except BrokenPipeError:
        # Python flushes again at exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except OSError as error:
        place = f"'{error.filename}': " if error.filename else ""
        say("error", f"{place}{error.strerror or error}.")
        return USER_ERROR
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return INTERRUPTED
    return 0
