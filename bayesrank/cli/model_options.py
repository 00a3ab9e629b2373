"""The flags that every command shares for fitting the model."""

import argparse
from typing import Any

from bayesrank._core.errors import InputError

DEFAULT_SEED = 1


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `bayesrank.fit`."""
    model = parser.add_argument_group("model")
    model.add_argument(
        "--prior",
        default="1",
        help="Dirichlet concentration: a number, one per algorithm (2,1,1 or A=2,B=1,C=1), or "
        "'learned' (default: 1)",
    )
    model.add_argument("--depth", type=int, metavar="N", help="count only the first N places")
    model.add_argument(
        "--combine-runs",
        choices=["weight", "mean", "median", "pool"],
        default="weight",
        help="what to do with repeated runs (default: weight, so that each instance counts once)",
    )
    model.add_argument(
        "--missing",
        choices=["skip", "worst"],
        default="skip",
        help="whether a missing score is left out or counts as a failure (default: skip)",
    )
    model.add_argument(
        "--tolerance", type=float, default=0.0, metavar="GAP", help="scores this close tie"
    )
    model.add_argument("--by", metavar="COLUMNS", help="descriptors whose values form strata")
    model.add_argument("--independent", action="store_true", help="fit each stratum alone")
    model.add_argument(
        "--shares",
        default="equal",
        help="how strata count overall: equal (default), observed, or VALUE=SHARE,...",
    )
    model.add_argument(
        "--covariates", metavar="COLUMNS", help="numeric descriptors, such as 'log(size)'"
    )
    sampling = parser.add_argument_group("sampling")
    sampling.add_argument("--chains", type=int, default=4, metavar="N", help="default: 4")
    sampling.add_argument(
        "--draws", type=int, default=1000, metavar="N", help="in each chain (default: 1000)"
    )
    sampling.add_argument(
        "--seed", type=int, default=DEFAULT_SEED, metavar="N", help=f"default: {DEFAULT_SEED}"
    )


def model_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `bayesrank.fit`."""
    as_given = ("depth", "combine_runs", "missing", "tolerance", "independent", "chains", "draws")
    return {
        **{name: getattr(arguments, name) for name in as_given},
        "prior": _numbers("prior", arguments.prior, words=("learned",)),
        "shares": _numbers("shares", arguments.shares, words=("equal", "observed")),
        "by": _names(arguments.by),
        "covariates": _names(arguments.covariates),
        "rng": arguments.seed,
    }


def _names(text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",")]


def _numbers(option: str, text: str, words: tuple[str, ...]) -> Any:
    """One of `words`, a number, a list of numbers, or NAME=NUMBER pairs as a dict."""
    if text in words:
        return text
    entries = [entry.rpartition("=") for entry in text.split(",")]
    try:
        numbers = [float(number) for _, _, number in entries]
    except ValueError:
        raise InputError(
            f"`{option}=` is '{text}'. Give {', '.join(map(repr, words))}, or numbers separated by "
            "commas, each perhaps as NAME=NUMBER."
        ) from None
    if any(equals for _, equals, _ in entries):
        return {name.strip(): number for (name, _, _), number in zip(entries, numbers, strict=True)}
    return numbers[0] if len(numbers) == 1 else numbers
