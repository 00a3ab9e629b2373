"""What a report calls its study: the measure, the part that was selected, and the title."""

from dataclasses import replace

from bayesrank._core.formatting import counted, value_text
from bayesrank._core.notes import of_kind
from bayesrank.data.reading import SELECTION, Reading, condition_text
from bayesrank.data.results import Results
from bayesrank.data.selection import as_list
from bayesrank.readers.parsing import vocabulary


def with_plain_measure(results: Results) -> Results:
    """The results, with the scores named as a sentence or an axis would name them."""
    reading, picked = results.reading, _measure_filter(results.reading)
    name = _where(reading)[picked][0] if picked else reading.score_name.replace("_", " ")
    if not picked and vocabulary.is_the_score(name):
        name = Reading().score_name
    return replace(results, reading=replace(reading, score_name=name))


def selection(reading: Reading) -> str:
    """The conditions of `where=`, at the reading or since, but for one that picks the measure."""
    read = [
        condition_text(name, values)
        for name, values in _where(reading).items()
        if name != _measure_filter(reading)
    ]
    since = [note.subject for note in of_kind(reading.notes, SELECTION)]
    return ", ".join(dict.fromkeys([*read, *since]))


def title(results: Results, control: str | None, part: str, *, by_file: bool = True) -> str:
    """For a report that was given none. `part` says which part of the study it covers."""
    reading, n_algorithms = results.reading, len(results.algorithms)
    if control is not None and n_algorithms > 1:
        others = [name for name in results.algorithms if name != control]
        rivals = others[0] if len(others) == 1 else counted(len(others), "other algorithm")
        text = f"{control} against {rivals}"
    elif not by_file or reading.source.isidentifier():  # the kind of an object tells nothing
        text = f"Results of {counted(n_algorithms, 'algorithm')}"
    else:
        text = f"Results from {reading.source}"
    picked = _measure_filter(reading)
    about = ", ".join(filter(None, [picked and _where(reading)[picked][0], part]))
    return f"{text} ({about})" if about else text


def _measure_filter(reading: Reading) -> str | None:
    """The column of `where=` that says what a column of bare values measures."""
    if not vocabulary.is_the_score(reading.score_name):
        return None
    where = _where(reading)
    picked = [name for name in where if len(where[name]) == 1 and vocabulary.names_measures(name)]
    return picked[0] if len(picked) == 1 else None


def _where(reading: Reading) -> dict[str, list[str]]:
    given = reading.options.get("where", {})
    return {name: list(map(value_text, as_list(values))) for name, values in given.items()}
