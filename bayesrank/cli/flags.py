"""Flags made from declared options, and those that several commands share."""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from bayesrank._core.options import NUMBER_OR_COLUMN, Keywords, Option
from bayesrank.cli.messages import flag_of
from bayesrank.models.settings import SEEDED_OPTIONS

# A parser, or one of its groups.
Flags: TypeAlias = argparse._ActionsContainer


class _Parsed(argparse.Action):
    """With `type=`, argparse would put a message of its own in place of the option's."""

    def __call__(self, _: object, namespace: argparse.Namespace, text: Any, *__: Any) -> None:  # type: ignore[override]
        value = self.const.parse(text)
        if self.const.repeatable:
            earlier = getattr(namespace, self.dest) or []
            value = earlier + (value if isinstance(value, list) else [value])
        setattr(namespace, self.dest, value)


def add_options(flags: Flags, options: Iterable[Option]) -> None:
    """Add a flag for each option. Its parsed value goes under the option's keyword."""
    for option in options:
        how: Keywords = {"action": "store_const", "const": True}
        if True not in option.choices:
            choices = [choice for choice in option.choices if choice is not None] or None
            listed = choices and all(len(choice) > 1 for choice in choices)
            placeholder = None if listed else option.syntax.placeholder
            how = {"action": _Parsed, "const": option, "choices": choices, "metavar": placeholder}
        flags.add_argument(
            flag_of(option.name),
            dest=option.name,
            default=option.default,
            help=option.described,
            **how,
        )


def values_of(arguments: argparse.Namespace, names: Iterable[str]) -> Keywords:
    """The arguments of these names, as keywords."""
    return {name: getattr(arguments, name) for name in names}


def add_model_arguments(
    parser: argparse.ArgumentParser, options: Mapping[str, Option] = SEEDED_OPTIONS
) -> None:
    """Add the options of `bayesrank.fit`."""
    model, sampling = parser.add_argument_group("model"), parser.add_argument_group("sampling")
    for option in options.values():
        add_options(sampling if option.section == "sampling" else model, [option])


def model_options(arguments: argparse.Namespace) -> Keywords:
    """The keywords for `bayesrank.fit`."""
    return values_of(arguments, SEEDED_OPTIONS)


def add_choice(flags: Flags, flag: str, choices: Sequence[str], purpose: str) -> None:
    """Add a flag whose default is the first of its `choices`."""
    purpose += " (default: %(default)s)"
    flags.add_argument(flag, choices=choices, default=choices[0], help=purpose)


def add_seed(flags: Flags, purpose: str) -> None:
    """Add `--seed`, for a command that fits no model."""
    add_options(flags, [replace(SEEDED_OPTIONS["rng"], help=purpose)])


def add_level(flags: Flags) -> None:
    """Add `--level`."""
    purpose = "the probability that an interval holds (default: %(default)s)"
    flags.add_argument("--level", type=float, default=0.95, help=purpose)


def add_alpha(flags: Flags) -> None:
    """Add `--alpha`."""
    purpose = "the significance level (default: %(default)s)"
    flags.add_argument("--alpha", type=float, default=0.05, help=purpose)


def add_number_or_column(flags: Flags, flag: str, purpose: str) -> None:
    """Add a flag whose value is a number, or else the name of a descriptor."""
    syntax = NUMBER_OR_COLUMN
    flags.add_argument(flag, type=syntax.parse, metavar=syntax.placeholder, help=purpose)


def add_effort_arguments(flags: Flags) -> None:
    """Add `--unit` and `--target`."""
    flags.add_argument("--unit", help="the unit of effort, where the traces have several")
    add_number_or_column(flags, "--target", "the score to reach, or a column with one per instance")
