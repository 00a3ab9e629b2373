"""The options form: its fields, and how their text becomes keywords."""

import csv
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from werkzeug.datastructures import MultiDict

from bayesrank._core.errors import InputError
from bayesrank._core.options import (
    NAMES,
    NUMBER,
    NUMBER_OR_COLUMN,
    WHOLE_NUMBER,
    Keywords,
    Option,
    by_name,
)
from bayesrank._core.reading_options import READING_OPTIONS, conditions
from bayesrank.models.settings import REPORTED_OPTIONS
from bayesrank.web.limits import MAX_DRAWS

_DIRECTIONS = {None: "", True: "Higher is better", False: "Lower is better"}
READING = READING_OPTIONS | by_name(
    [Option("higher_is_better", "Direction", section="direction", choices=_DIRECTIONS)]
)
# The server bounds the work of one analysis.
_MODEL = {name: option for name, option in REPORTED_OPTIONS.items() if name != "chains"}
_REPORT = by_name(
    [
        Option(
            "control",
            "Your algorithm",
            "the report is then about it",
            section="control",
            refers_to="algorithms",
        ),
        Option("title", "Title", section="report"),
        Option(
            "label_prefix",
            "Prefix of LaTeX labels",
            "give each section of a paper its own",
            section="report",
        ),
        Option(
            "width",
            "Text width of the paper",
            "in inches, for LaTeX tables: about 7 with two columns",
            NUMBER,
            section="report",
        ),
        Option(
            "test",
            "Classical test",
            section="report",
            choices={None: "The one that suits the data", "sign": "Sign", "nemenyi": "Nemenyi"},
        ),
        Option(
            "rope",
            "Margin that matters",
            "in the score's unit; adds whether mean scores differ by more than this",
            NUMBER,
            section="report",
        ),
        Option(
            "folds",
            "Folds in a repetition",
            "for cross-validation on one data set",
            WHOLE_NUMBER,
            section="report",
        ),
        Option(
            "curves",
            "Curves along effort",
            "they take up to 50 more fits",
            section="curves",
            default=True,
            choices={True: "Include", False: "Leave out"},
        ),
        Option("unit", "Unit of effort", "where the traces have several", section="curves"),
        Option(
            "target",
            "Target score",
            "a number, or the column that holds it",
            NUMBER_OR_COLUMN,
            section="curves",
        ),
    ]
)
# The page's own label and help, where those of the command line assume a statistician or typing.
_PLAIN = {
    "where": ("Only these rows", "to analyse a part of the results"),
    "descriptors": ("Descriptor columns", "what describes the instances, such as their size"),
    "run": ("Run column", "what names the run, such as a seed or a fold"),
    "decimal": ("Decimal mark", ""),
    "model": (
        "Model",
        "two-stage follows the wins, and is the answer to quote; Plackett-Luce weighs all places",
    ),
    "ties": ("Tied algorithms", "choose an unknown order if most scores tie, as with 0 or 1"),
    "by": ("Kinds of instance (strata)", "an answer for each value, and for each combination"),
    "covariates": (
        "Trends (covariates)",
        "how the answer changes along a number, within any strata; take the logarithm of a size",
    ),
    "families": ("Families of instances", "instances that share this value count as one"),
    "instance_weights": ("Instance weights", "a number that says how much each instance matters"),
    "factors": ("Components (factors)", "which of these parts of the algorithms matter"),
    "interactions": ("Interactions", "components whose effects may depend on each other"),
    "draws": ("Draws per chain", f"more give finer probabilities; at most {MAX_DRAWS:,}"),
}
OPTIONS = READING | _MODEL | _REPORT
OPTIONS |= {
    name: replace(OPTIONS[name], label=label, help=help) for name, (label, help) in _PLAIN.items()
}


@dataclass(frozen=True)
class Field:
    """An option as the form shows it. An empty field means the default."""

    option: Option

    @property
    def name(self) -> str:
        """The keyword that it sets."""
        return self.option.name

    @property
    def choices(self) -> dict[str, str]:
        """The label of each text that it can hold, if it is a list."""
        default, choices = self.option.default, self.option.choices
        return {"" if value == default else str(value): label for value, label in choices.items()}

    @property
    def takes_several(self) -> bool:
        """Whether its text is a list."""
        return self.option.repeatable or self.option.syntax is NAMES or self.name == "where"

    @property
    def hint(self) -> str:
        """The line below it. A list shows its default by itself."""
        text = self.option.help if self.choices else self.option.described
        return text[:1].upper() + text[1:]

    def parse(self, text: str) -> object:
        """The value that `text` stands for."""
        if not (self.takes_several and '"' in text):
            return self.option.parse(text)
        try:
            return conditions(items_of(text)) if self.name == "where" else items_of(text)
        except ValueError:
            raise InputError(f"`where=` is '{text}'. Give {self.option.syntax.expected}.") from None

    def text_of(self, value: object) -> str:
        """The inverse of `parse`."""
        if isinstance(value, Mapping):
            value = [f"{key}={item}" for key, each in value.items() for item in _listed(each)]
        if value is None:
            return ""
        return joined(map(str, _listed(value))) if self.takes_several else str(value)


FIELDS = tuple(map(Field, OPTIONS.values()))
FIELD_NAMED = {field.name: field for field in FIELDS}


def joined(items: Iterable[str]) -> str:
    """A list as a field's text. As in CSV, quotes hold an item with a comma together.

    >>> text = joined(["size", "time, s"])
    >>> text, items_of(text)
    ('size,"time, s"', ['size', 'time, s'])
    """
    return ",".join(
        '"{}"'.format(item.replace('"', '""')) if {",", '"'} & set(item) else item for item in items
    )


def items_of(text: str) -> list[str]:
    """The inverse of `joined`."""
    try:
        return [item.strip() for item in next(csv.reader([text], skipinitialspace=True))]
    except csv.Error:
        return [text]


def filled(form: MultiDict[str, str]) -> dict[str, str]:
    """The text of each field that has any. Each ticked box adds an item."""
    texts = {name: ",".join(filter(None, map(str.strip, form.getlist(name)))) for name in OPTIONS}
    return {name: text for name, text in texts.items() if text}


def reading_options(texts: Mapping[str, str]) -> Keywords:
    """The keywords for `bayesrank.read`."""
    return _keywords(texts, READING)


def model_options(texts: Mapping[str, str]) -> Keywords:
    """The keywords for the report's fits."""
    options = {"rng": _MODEL["rng"].default} | _keywords(texts, _MODEL)
    if options.get("draws", 0) > MAX_DRAWS:
        raise InputError(f"`draws=` is {options['draws']:,}. Give at most {MAX_DRAWS:,}.")
    return options


def report_options(texts: Mapping[str, str]) -> Keywords:
    """The keywords for `bayesrank.report`."""
    return _keywords(texts, _REPORT)


def _keywords(texts: Mapping[str, str], names: Collection[str]) -> Keywords:
    return {name: FIELD_NAMED[name].parse(text) for name, text in texts.items() if name in names}


def _listed(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]
