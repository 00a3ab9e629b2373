"""Errors that the user settles by picking from choices, which they carry as data."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

from bayesrank._core.errors import DirectionError, InputError

Keywords: TypeAlias = Mapping[str, object]

_MOST_TRIED = 3


@dataclass(frozen=True)
class Choice:
    """Keywords that settle a point. Each replaces the option's earlier value."""

    keywords: Keywords
    meaning: str = ""


@dataclass(frozen=True)
class OpenPoint:
    """What is not known about an `option`. The first choice is the one to suggest."""

    option: str
    text: str
    choices: tuple[Choice, ...]

    def __str__(self) -> str:
        # Choices without a meaning are names that the text lists.
        shown = [self.choices[0], *(choice for choice in self.choices[1:] if choice.meaning)]
        offers = [f"{_spelt(choice.keywords)} {choice.meaning}".strip() for choice in shown]
        opening = "Pass" if self.choices[0].meaning else "Choose one, as in"
        return f"{self.text} {opening} {', or '.join(offers)}."


_DIRECTION = OpenPoint(
    "higher_is_better",
    "The direction of the scores is not given either, and bayesrank never guesses it.",
    (
        Choice({"higher_is_better": True}, "(accuracy, reward)"),
        Choice({"higher_is_better": False}, "(error, cost)"),
    ),
)


class Question(InputError):
    """A source can be read in several ways. `points` holds all that is open."""

    points: tuple[OpenPoint, ...] = ()

    @property
    def suggestion(self) -> dict[str, object]:
        """The first choice on every point, but for the direction, which is never suggested."""
        return _first_choices(self.points)


def question(option: str, text: str, *choices: Choice) -> Question:
    """A question with one point.

    >>> print(question("score", "'a' or 'b'?", Choice({"score": "a"}), Choice({"score": "b"})))
    'a' or 'b'? Choose one, as in `score="a"`.
    """
    return _of_points([OpenPoint(option, text, choices)])


def in_full(first: Question, attempt: Callable[[Keywords], object]) -> Question:
    """The question with all those that would follow it, found by trying its own choices."""
    return _of_points(_following(first.points[0], attempt, {}))


def _following(
    point: OpenPoint, attempt: Callable[[Keywords], object], answers: Keywords
) -> list[OpenPoint]:
    for choice in point.choices[:_MOST_TRIED]:
        further, rest = {**answers, **choice.keywords}, []
        try:
            attempt(further)
        except Question as error:
            if error.points[0] == point or further == answers:
                continue
            rest = _following(error.points[0], attempt, further)
        except DirectionError:
            rest = [_DIRECTION]
        except InputError:
            continue
        others = (other for other in point.choices if other is not choice)
        return [replace(point, choices=(choice, *others)), *rest]
    return [point]


def _first_choices(points: Sequence[OpenPoint]) -> dict[str, object]:
    pairs = (pair for point in points for pair in point.choices[0].keywords.items())
    return {name: value for name, value in pairs if name != _DIRECTION.option}


def _of_points(points: Sequence[OpenPoint]) -> Question:
    texts = [str(point) for point in points]
    if sum(point is not _DIRECTION for point in points) > 1:
        texts.append(f"All first choices together: {_spelt(_first_choices(points))}.")
    error = Question("\n".join(texts))
    error.points = tuple(points)
    return error


def _spelt(keywords: Keywords) -> str:
    spelt = partial(json.dumps, ensure_ascii=False)
    return " and ".join(
        f"`{name}={value if value is None or isinstance(value, bool) else spelt(value)}`"
        for name, value in keywords.items()
    )
