"""The form for one reading: which fields it shows where, and what each offers to pick from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

from bayesrank._core.formatting import value_text
from bayesrank._core.questions import Choice
from bayesrank.data.reading import holds_battles
from bayesrank.data.results import Results
from bayesrank.web.fields import FIELD_NAMED, FIELDS, READING, Field, items_of, joined
from bayesrank.web.uploads import MOST_VALUES, Attempt
from bayesrank.web.wording import settings

_GROUPS = {
    "Your question": ["control", "rope", "where"],
    "The instances": ["by", "covariates", "families", "instance_weights"],
    "The algorithms' components": ["factors", "interactions"],
    "Along effort": ["curves", "unit", "target"],
    "How results count": ["model", "combine_runs", "missing", "ties"],
}
_NEED_OFFERS = {"by", "covariates", "families", "instance_weights", "factors", "interactions"}
# A battle has no place after the first, so both models are one.
_NEED_SCORES = {"rope", "tolerance", "missing", "folds", "model", "depth"}
_MOST_BOXES = 300


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A field with its `text`. `offers` has the label of each text to pick, or to tick."""

    field: Field
    text: str
    offers: Mapping[str, str]
    at_fault: bool

    @property
    def chosen(self) -> list[str]:
        """The offers that the text stands for."""
        if not self.field.takes_several:
            return [self.text]
        return [joined([item]) for item in items_of(self.text)]


class Form:
    """Each field in one place. One that is filled in, or that `error` names, is never left out."""

    def __init__(self, attempt: Attempt, error: str) -> None:
        self._attempt, self._error = attempt, error
        self._offers = _offers(attempt)
        results = attempt.results
        grouped = {name for names in _GROUPS.values() for name in names}
        reading = [name for name in READING if name != "higher_is_better"]
        if results is not None:
            reading = [name for name in reading if name not in grouped]
        rest = [field.name for field in FIELDS if field.name not in {*READING, *grouped}]
        self.prominent = self._entries(filter(self._stands_out, reading))
        self.corrections = self._entries(name for name in reading if not self._stands_out(name))
        self.groups = {title: self._entries(names) for title, names in _GROUPS.items()}
        self.more = self._entries(rest)
        self.more_is_open = any(map(self._stands_out, rest))
        # A form without the analysis carries its options along.
        self.kept = {name: text for name, text in attempt.texts.items() if name not in READING}

    @property
    def asks_direction(self) -> bool:
        """Battles have none, and a question about the reading comes first."""
        results = self._attempt.results
        scored = results is not None and not holds_battles(results.reading)
        return scored or self._attempt.needs_direction or self._stands_out("higher_is_better")

    @property
    def is_hopeless(self) -> bool:
        """Whether no field could make the file readable."""
        attempt = self._attempt
        helps = attempt.question or self.prominent or self.asks_direction or attempt.columns
        return attempt.results is None and not helps

    @property
    def answers(self) -> list[tuple[dict[str, str], str, str]]:
        """Each choice of the question: its texts, its label, and the line below that."""
        choices = self._attempt.question.choices if self._attempt.question else ()
        return [
            (texts, *_labelled(choice, texts))
            for choice, texts in zip(choices, self._attempt.answers, strict=True)
        ]

    def _entries(self, names: Iterable[str]) -> list[Entry]:
        return [self._entry(FIELD_NAMED[n]) for n in names if self._stands_out(n) or self._fits(n)]

    def _entry(self, field: Field) -> Entry:
        text, offers = self._attempt.texts.get(field.name, ""), field.choices
        if names := self._offers.get(field.name):
            if field.takes_several:
                # What is ticked comes first, since the order of its items matters.
                offers = {joined([name]): name for name in [*items_of(text), *names[:_MOST_BOXES]]}
            else:
                offers = {"": "Work it out" if field.name in {*READING, "unit"} else "Not chosen"}
                offers |= {name: name for name in [*names, text] if name}
        return Entry(field=field, text=text, offers=offers, at_fault=self._is_named(field.name))

    def _is_named(self, name: str) -> bool:
        return self._attempt.question is None and f"`{name}=" in self._error

    def _stands_out(self, name: str) -> bool:
        return name in self._attempt.texts or self._is_named(name)

    def _fits(self, name: str) -> bool:
        if (results := self._attempt.results) is None:
            return True
        if name in _NEED_OFFERS:
            return bool(self._offers[name])
        if name in {"independent", "shares"}:
            return bool(self._offers["by"])
        if name == "combine_runs":
            return results.data.sizes["run"] > 1
        if FIELD_NAMED[name].option.section in {"curves", "traces"}:
            return results.traces is not None
        return not (name in _NEED_SCORES and holds_battles(results.reading))


def _labelled(choice: Choice, texts: dict[str, str]) -> tuple[str, str]:
    meaning = choice.meaning.strip("()")
    meaning = {"if so": "yes", "if not": "no"}.get(meaning, meaning)
    meaning = meaning.removeprefix("if ").removeprefix("to ")
    if texts.get("where"):
        # The last condition is the one that was asked about.
        return f"Only the rows with {items_of(texts['where'])[-1].replace('=', ' = ', 1)}", ""
    if not meaning:
        return settings(texts), ""
    return meaning[0].upper() + meaning[1:], settings(texts)


def _offers(attempt: Attempt) -> dict[str, list[str]]:
    results, values = attempt.results, dict(attempt.columns)
    offers = {f.name: list(values) for f in FIELDS if f.option.refers_to == "columns"}
    if results is not None:
        offers |= _offers_of(results)
        roles = results.reading.roles
        values = {
            name: each
            for name, each in (values or _values_of_descriptors(results)).items()
            if roles.get(name) not in {"score", "effort", "outcome"}
            and name not in results.algorithms
        }
    varying = {name: _in_order(each) for name, each in values.items() if each[1:]}
    return offers | {"where": [f"{name}={v}" for name, each in varying.items() for v in each if v]}


def _in_order(values: list[str]) -> list[str]:
    try:
        return sorted(values, key=float)
    except ValueError:
        return values


def _offers_of(results: Results) -> dict[str, list[str]]:
    varying = results.descriptors.loc[:, results.descriptors.nunique() > 1]
    numbers = varying.select_dtypes("number").dropna(axis="columns")
    positive = [name for name in numbers if (numbers[name] > 0).all()]
    shared = [name for name in varying if varying[name].duplicated().any()]
    factors = [name for name in results.factors if results.factors[name].nunique() > 1]
    return {
        "control": list(results.algorithms),
        "finished": list(results.algorithms),
        "by": list(varying),
        "families": shared,
        "covariates": [*numbers, *(f"log({name})" for name in positive)],
        "instance_weights": positive,
        "factors": factors,
        "interactions": [":".join(pair) for pair in combinations(factors, 2)],
        "unit": [] if results.traces is None else list(results.traces.units),
    }


def _values_of_descriptors(results: Results) -> dict[str, list[str]]:
    distinct = {name: each.dropna().unique() for name, each in results.descriptors.items()}
    return {
        str(name): list(map(value_text, each))
        for name, each in distinct.items()
        if len(each) <= MOST_VALUES
    }
