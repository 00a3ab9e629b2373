"""The declaration of an option, from which Python, the command line and the page all take it."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import wraps
from typing import Any, Literal, TypeAlias

from bayesrank._core.errors import InputError

# Options by name, to be passed on with **.
Keywords: TypeAlias = dict[str, Any]

_KEYWORD = re.compile(r"`([a-z_]+)=([^`]*)`")
_CODE_OR_NAME = re.compile(r"`[^`]*`|(?<!\w)'.*?'(?!\w)|“.*?”|\x00")


@dataclass(frozen=True)
class Syntax:
    """How a value is typed. `parse` raises `ValueError` for text that is not `expected`."""

    parse: Callable[[str], Any]
    placeholder: str
    expected: str = ""


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


def _number_or_name(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


TEXT = Syntax(str, "NAME")
WHOLE_NUMBER = Syntax(int, "N", "a whole number")
NUMBER = Syntax(_finite, "NUMBER", "a number, with a point for decimals")
NAMES = Syntax(_split, "NAMES")
NUMBER_OR_COLUMN = Syntax(_number_or_name, "NUMBER|COLUMN")


def numbers_or(*words: str) -> Syntax:
    """One of `words`, a number, a list of numbers, or NAME=NUMBER pairs as a dict."""

    def parse(text: str) -> str | float | list[float] | dict[str, float]:
        if text in words:
            return text
        entries = [entry.rpartition("=") for entry in text.split(",")]
        numbers = [float(number) for _, _, number in entries]
        if any(equals for _, equals, _ in entries):
            return dict(zip((name.strip() for name, _, _ in entries), numbers, strict=True))
        return numbers[0] if len(numbers) == 1 else numbers

    either = ", ".join(map(repr, words))
    expected = f"{either}, or numbers separated by commas, each perhaps as NAME=NUMBER"
    return Syntax(parse, "NUMBERS", expected)


@dataclass(frozen=True)
class Option:
    """A keyword `name`, with a plain `label` for the page and a phrase of `help`.

    `choices` gives each allowed value a plain label. `check` takes the name and a value, and
    returns the value as it is kept. `section` places the option in the help and on the page, and
    `refers_to` says what its value names.
    """

    name: str
    label: str
    help: str = ""
    syntax: Syntax = TEXT
    _: KW_ONLY
    section: str
    default: Any = None
    choices: Mapping[Any, str] = field(default_factory=dict)
    check: Callable[[str, Any], Any] | None = None
    refers_to: Literal["columns", "descriptors", "terms", "algorithms"] | None = None
    repeatable: bool = False

    @property
    def described(self) -> str:
        """The help, with the default where there is one."""
        if self.default is None or isinstance(self.default, bool):
            return self.help
        shown = f"{self.default:g}" if isinstance(self.default, float) else self.default
        return f"{self.help} (default: {shown})".strip()

    def parse(self, text: str) -> Any:
        """The value that `text` stands for."""
        try:
            if self.choices:
                return {str(choice): choice for choice in self.choices}[text]
            return self.syntax.parse(text)
        except (KeyError, ValueError):
            remedy = "Choose from its list" if self.choices else f"Give {self.syntax.expected}"
            raise InputError(f"`{self.name}=` is '{text}'. {remedy}.") from None


def by_name(options: Iterable[Option]) -> dict[str, Option]:
    """The options, in their order, under their keywords."""
    return {option.name: option for option in options}


def sparing_names(rewrite: Callable[[str], str]) -> Callable[[str], str]:
    """Keep a rewriting of messages away from the users' names, which stand in quotation marks."""

    @wraps(rewrite)
    def spared(message: str) -> str:
        names: list[str] = []

        def hidden(found: re.Match[str]) -> str:
            names.append(found[0])
            return found[0] if found[0].startswith("`") else f"\0{len(names) - 1}\0"

        text = rewrite(_CODE_OR_NAME.sub(hidden, message))
        return re.sub("\0([0-9]+)\0", lambda place: names[int(place[1])], text)

    return spared


def respell_keywords(message: str, spell: Callable[[str, list[str], bool], str | None]) -> str:
    """Rewrite each `name=value` in a message, unless `spell` returns None.

    `spell` gets the name, the value's items as text, and whether they are a mapping's KEY=VALUE.
    """

    def respelt(keyword: re.Match[str]) -> str:
        name, value = keyword.groups()
        items = [
            double or single for double, single in re.findall(r'"([^"]*)"|\'([^\']*)\'', value)
        ]
        if is_mapping := value.startswith("{") and bool(items) and len(items) % 2 == 0:
            items = ["=".join(pair) for pair in zip(items[::2], items[1::2], strict=True)]
        return spell(name, items or [value], is_mapping) or keyword[0]

    return _KEYWORD.sub(respelt, message)
