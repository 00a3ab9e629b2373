"""One table with several measures, read as `Results` for each."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from bayesrank._core.errors import InputError, listing
from bayesrank.data.results import Results
from bayesrank.data.selection import as_list
from bayesrank.readers.sources import Source, gathered, read


def read_measures(
    source: Source,
    *,
    higher: str | Iterable[str] = (),
    lower: str | Iterable[str] = (),
    measure: str | None = None,
    **reading: Any,
) -> dict[str, Results]:
    """Read several measures of the same runs, such as quality and time, each with its direction.

    Parameters
    ----------
    source
        A table, as `read` takes it.
    higher, lower : str or list of str
        The measures on which higher, and lower, scores are better. Each is what `score=` would be
        for it: a column, or the part that the names of its columns share.
    measure : str, optional
        Where all measures share one column of scores, the column that names them.
    **reading
        Other options of `read`.

    Returns
    -------
    dict
        Each measure's name and `Results`.

    Examples
    --------
    >>> rows = {"algorithm": ["GA", "SA"], "instance": ["p", "p"], "gain": [3, 5], "time": [1, 9]}
    >>> import pandas as pd
    >>> measures = read_measures(pd.DataFrame(rows), higher="gain", lower="time")
    >>> measures["time"].direction
    'lower is better'
    """
    if isinstance(source, Results):
        raise InputError("`Results` hold one measure. Give the table that they were read from.")
    higher, lower = ([str(name) for name in as_list(names or ())] for names in (higher, lower))
    if twice := [name for name, times in Counter(higher + lower).items() if times > 1]:
        raise InputError(f"{listing(twice)} is named twice. Give each measure one direction.")
    if len(higher + lower) < 2:
        raise InputError(
            "Name at least two measures: in `higher=` those on which higher is better, and in "
            "`lower=` the others."
        )
    for option in ("higher_is_better", "direction"):
        if reading.pop(option, None) is not None:
            raise InputError(f"`higher=` and `lower=` give the directions. Leave out `{option}=`.")
    where = reading.get("where") or {}
    if measure in where if measure else reading.get("score"):
        raise InputError(
            f"`higher=` and `lower=` choose the measures, so '{measure}' has no place in `where=`."
            if measure
            else "`higher=` and `lower=` name the columns of scores. Leave out `score=`, or give "
            "the column that names the measures in `measure=`."
        )
    source, found = gathered(source), {}
    for name in higher + lower:
        own = {"where": {**where, measure: name}} if measure else {"score": name}
        results = read(source, higher_is_better=name in higher, **reading | own)
        found[name] = replace(results, reading=replace(results.reading, score_name=name))
    return found
