"""Telling cross-validation folds by the names of their columns."""

import re

from bayesrank._core.notes import Note, advised
from bayesrank.data.scores import Scores
from bayesrank.data.units.table import Unit

FOLD = re.compile(r"(cv|outer|k)?[ _-]?fold[ _-]?(id|no|nr|number|index|idx)?", re.IGNORECASE)
_SPLIT_OR_REPEAT = re.compile(r"split|rep|repeat|repetition|run|seed|iter|iteration", re.IGNORECASE)
# The kind of the warning that folds count as independent.
OVERLAP = "overlapping folds"


def columns_with_role(results: Scores, role: str) -> list[str]:
    """The names of the columns that were read as this."""
    return [str(name).strip() for name, given in results.reading.roles.items() if given == role]


def units_are_folds(results: Scores, unit: Unit) -> bool:
    """Whether these units of evidence share training data."""
    columns = columns_with_role(results, unit)
    # Beside a data set's name, a "split" may as well be a part of a benchmark.
    only_numbered = all(map(_SPLIT_OR_REPEAT.fullmatch, columns))
    return any(FOLD.fullmatch(x) or (only_numbered and x.lower() == "split") for x in columns)


def instances_are_folds(results: Scores) -> bool:
    """Whether the table is about one data set, with a row or a column per fold."""
    columns = columns_with_role(results, "instance")
    return (
        results.data.sizes["run"] == 1
        and units_are_folds(results, "instance")
        and all(FOLD.fullmatch(name) or _SPLIT_OR_REPEAT.fullmatch(name) for name in columns)
    )


def on_one_data_set(results: Scores) -> bool:
    """Whether the results are the folds of a single data set."""
    as_runs = len(results.instances) == 1 and results.data.sizes["run"] > 1
    return units_are_folds(results, "run") if as_runs else instances_are_folds(results)


def overlap_note(results: Scores, unit: Unit) -> Note:
    """The warning for folds that are the units."""
    remedy = "Let each data set count once, or quote `magnitude.hierarchical_test`."
    if on_one_data_set(results):
        remedy = "Quote `magnitude.correlated_t_test`, or the command `bayesrank magnitude`."
    elif unit == "instance":
        remedy = "Name the fold's column in `run=`, so that each data set counts once."
    finding = (
        "Cross-validation folds count as independent here, but they share training data, so the "
        "probabilities are too sure and the intervals too narrow."
    )
    return advised(finding, remedy, OVERLAP)
