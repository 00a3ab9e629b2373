"""The options form: its fields, and how their text becomes keywords."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from bayesrank._core.errors import InputError
from bayesrank._core.options import (
    NUMBER,
    NUMBER_OR_COLUMN,
    WHOLE_NUMBER,
    Keywords,
    Option,
    by_name,
    respell_keywords,
)
from bayesrank._core.reading_options import READING_OPTIONS
from bayesrank.models.settings import REPORTED_OPTIONS
from bayesrank.web.limits import MAX_DRAWS

_DIRECTIONS = {None: "", True: "Higher is better", False: "Lower is better"}
_READING = READING_OPTIONS | by_name(
    [Option("higher_is_better", "Direction", section="direction", choices=_DIRECTIONS)]
)
# The server bounds the work of one analysis.
_MODEL = {name: option for name, option in REPORTED_OPTIONS.items() if name != "chains"}
_MODEL["draws"] = replace(_MODEL["draws"], help=f"at most {MAX_DRAWS:,}")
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
        Option("rope", "Margin that matters", "in the score's unit", NUMBER, section="report"),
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
            "target", "Target score", "a number or a descriptor", NUMBER_OR_COLUMN, section="curves"
        ),
    ]
)
_OPTIONS = _READING | _MODEL | _REPORT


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
    def hint(self) -> str:
        """The line below it. A list shows its default by itself."""
        text = self.option.help if self.choices else self.option.described
        return text[:1].upper() + text[1:]


FIELDS = tuple(map(Field, _OPTIONS.values()))


def filled(form: Mapping[str, str]) -> dict[str, str]:
    """The text of each field that has any."""
    return {name: text for name in _OPTIONS if (text := form.get(name, "").strip())}


def reading_options(texts: Mapping[str, str]) -> Keywords:
    """The keywords for `bayesrank.read`."""
    return _keywords(texts, _READING)


def model_options(texts: Mapping[str, str]) -> Keywords:
    """The keywords for the report's fits."""
    options = {"rng": _MODEL["rng"].default} | _keywords(texts, _MODEL)
    if options.get("draws", 0) > MAX_DRAWS:
        raise InputError(f"`draws=` is {options['draws']:,}. Give at most {MAX_DRAWS:,}.")
    return options


def report_options(texts: Mapping[str, str]) -> Keywords:
    """The keywords for `bayesrank.report`."""
    return _keywords(texts, _REPORT)


def with_labels(message: str) -> str:
    """Rewrite Python keywords as the fields that set them.

    >>> with_labels('Pass `missing="worst"`, `by=["Size", "Radius"]` or `score=`.')
    'Pass “Missing scores: Are failures”, “Strata: Size, Radius” or “Score column”.'
    """
    return respell_keywords(message, _as_label)


def _as_label(name: str, items: list[str], _: bool) -> str | None:
    if name not in _OPTIONS:
        return None
    option, text = _OPTIONS[name], ", ".join(items)
    shown = {str(value): label for value, label in option.choices.items()}.get(text, text)
    return f"“{option.label}: {shown}”" if shown else f"“{option.label}”"


def _keywords(texts: Mapping[str, str], names: Collection[str]) -> Keywords:
    return {name: _OPTIONS[name].parse(text) for name, text in texts.items() if name in names}
