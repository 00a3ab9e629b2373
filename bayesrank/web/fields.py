"""The options form: its fields, and how their text becomes keywords."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from bayesrank._core.errors import InputError
from bayesrank.web.limits import MAX_DRAWS

Group = Literal["direction", "columns", "reading", "traces", "model", "tuning", "report", "curves"]


@dataclass(frozen=True)
class Field:
    """`name` is the keyword that it sets. Of its `choices`, the first is the default."""

    name: str
    label: str
    group: Group
    hint: str = ""
    parse: Callable[[str], Any] = str
    choices: Mapping[str, str] | None = None


def _list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


def _number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _number_or_name(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _conditions(text: str) -> dict[str, list[str]]:
    where: dict[str, list[str]] = {}
    for condition in text.split(","):
        column, value = condition.split("=", 1)
        where.setdefault(column.strip(), []).append(value.strip())
    return where


def _truth(text: str) -> bool:
    return text == "True"


_EXPECTED: dict[Callable[[str], Any], str] = {
    int: "a whole number",
    _number: "a number, with a point for decimals",
    _conditions: "conditions such as metric=HV, separated by commas",
}
_AUTOMATIC = {"": "Work it out"}
FIELDS = (
    Field(
        "higher_is_better",
        "Direction",
        "direction",
        parse=_truth,
        choices={"": "", "True": "Higher is better", "False": "Lower is better"},
    ),
    Field("algorithm", "Algorithm column", "columns", "In a long table"),
    Field("instance", "Instance column", "columns", "The problem or data set"),
    Field("run", "Run column", "columns", "Such as seed, or repetition, fold"),
    Field("score", "Score column", "columns", "In a long table, or the measure to use"),
    Field("score_columns", "Algorithms' columns", "columns", "In a wide table"),
    Field("descriptors", "Descriptor columns", "columns", "Such as the size of an instance"),
    Field("ignore", "Columns to ignore", "columns"),
    Field("effort", "Effort column", "columns", "Such as evaluations, in a table of traces"),
    Field("status", "Status column", "columns", "Says whether a run finished"),
    Field("direction", "Direction column", "columns", "Says max or min for each instance"),
    Field("where", "Only these rows", "reading", "Such as metric=HV", _conditions),
    Field("failed", "Values that mean failed", "reading", "Such as timeout", _list),
    Field("not_run", "Values that mean not run", "reading", "Such as X", _list),
    Field(
        "algorithms_as_rows",
        "Algorithms are in",
        "reading",
        "Of a wide table",
        _truth,
        {**_AUTOMATIC, "True": "Rows", "False": "Columns"},
    ),
    Field("decimal", "Decimal mark", "reading", choices={**_AUTOMATIC, ".": "Point", ",": "Comma"}),
    Field("sheet", "Sheet", "reading", "Of a workbook: its name or number"),
    Field("optimum", "Optimum", "traces", "A number or a column", _number_or_name),
    Field("budget", "Budget of the runs", "traces", "A number or a column", _number_or_name),
    Field("finished", "Algorithms that stop by themselves", "traces", parse=_list),
    Field(
        "after_end",
        "After a run's last row",
        "traces",
        choices={**_AUTOMATIC, "keep": "Its score holds", "unknown": "Its score is unknown"},
    ),
    Field("by", "Strata", "model", "Descriptors, separated by commas", _list),
    Field(
        "combine_runs",
        "Repeated runs",
        "model",
        choices={
            "": "Each instance counts once",
            "mean": "Take the mean",
            "median": "Take the median",
            "pool": "Each run counts as an instance",
        },
    ),
    Field(
        "missing", "Missing scores", "model", choices={"": "Were not run", "worst": "Are failures"}
    ),
    Field("covariates", "Covariates", "tuning", "In place of strata, such as log(size)", _list),
    Field(
        "independent",
        "Strata are fitted",
        "tuning",
        parse=_truth,
        choices={"": "Together", "True": "Each alone"},
    ),
    Field("depth", "Places that count", "tuning", "All, unless given; 1 is wins alone", int),
    Field("tolerance", "Tie tolerance", "tuning", "Scores this close tie; default 0", _number),
    Field("prior", "Prior", "tuning", "A concentration, or learned; default 1", _number_or_name),
    Field("draws", "Draws per chain", "tuning", f"Default 1000, at most {MAX_DRAWS}", int),
    Field("rng", "Seed", "tuning", "Default 1", int),
    Field("title", "Title", "report"),
    Field(
        "test",
        "Classical test",
        "report",
        choices={"": "The one that suits the data", "sign": "Sign", "nemenyi": "Nemenyi"},
    ),
    Field(
        "curves",
        "Curves along effort",
        "curves",
        "They take up to 50 more fits",
        _truth,
        {"": "Include", "False": "Leave out"},
    ),
    Field("unit", "Unit of effort", "curves", "Where the traces have several"),
    Field("target", "Target score", "curves", "A number or a descriptor", _number_or_name),
)
_BY_NAME = {field.name: field for field in FIELDS}
_KEYWORD = re.compile(r"`([a-z_]+)=([^`]*)`")


def filled(form: Mapping[str, str]) -> dict[str, str]:
    """The text of each field that has any."""
    return {name: text for name in _BY_NAME if (text := form.get(name, "").strip())}


def reading_options(texts: Mapping[str, str]) -> dict[str, Any]:
    """The keywords for `bayesrank.read`."""
    return _keywords(texts, "direction", "columns", "reading", "traces")


def model_options(texts: Mapping[str, str]) -> dict[str, Any]:
    """The keywords for `bayesrank.fit`."""
    options = {"rng": 1} | _keywords(texts, "model", "tuning")
    if options.get("draws", 0) > MAX_DRAWS:
        raise InputError(f"`draws=` is {options['draws']:,}. Give at most {MAX_DRAWS:,}.")
    return options


def report_options(texts: Mapping[str, str]) -> dict[str, Any]:
    """The keywords for `bayesrank.report`."""
    return _keywords(texts, "report", "curves")


def with_labels(message: str) -> str:
    """Rewrite Python keywords as the fields that set them.

    >>> with_labels('Pass `missing="worst"`, `by=["Size", "Radius"]` or `score=`.')
    'Pass “Missing scores: Are failures”, “Strata: Size, Radius” or “Score column”.'
    """
    return _KEYWORD.sub(_label, message)


def _label(keyword: re.Match[str]) -> str:
    name, value = keyword.groups()
    if name not in _BY_NAME:
        return keyword[0]
    field = _BY_NAME[name]
    parts = [double or single for double, single in re.findall(r'"([^"]*)"|\'([^\']*)\'', value)]
    if value.startswith("{"):
        parts = ["=".join(pair) for pair in zip(parts[::2], parts[1::2], strict=False)]
    text = ", ".join(parts) or value
    return (
        f"“{field.label}: {(field.choices or {}).get(text, text)}”" if text else f"“{field.label}”"
    )


def _keywords(texts: Mapping[str, str], *groups: Group) -> dict[str, Any]:
    given = (_BY_NAME[name] for name in texts)
    return {
        field.name: _parsed(field, texts[field.name]) for field in given if field.group in groups
    }


def _parsed(field: Field, text: str) -> Any:
    if field.choices is not None and text not in field.choices:
        raise InputError(f"`{field.name}=` is '{text}'. Choose from its list.")
    try:
        return field.parse(text)
    except ValueError:
        raise InputError(f"`{field.name}=` is '{text}'. Give {_EXPECTED[field.parse]}.") from None
