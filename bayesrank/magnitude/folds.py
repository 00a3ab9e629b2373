"""Finding the cross-validation folds in `Results`."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from bayesrank._core.errors import InputError
from bayesrank._core.validation import check_count, check_probability
from bayesrank.data.results import Results
from bayesrank.magnitude.differences import PairedScores, paired_runs, paired_scores

_FOLD = re.compile(r"(cv|outer|k)?[ _-]?fold[ _-]?(id|no|nr|number|index|idx)?", re.IGNORECASE)
_SPLIT_OR_REPEAT = re.compile(r"split|rep|repeat|repetition|run|seed|iter|iteration", re.IGNORECASE)
_MOST_USUAL_FOLDS = 20


def stated_correlation(folds: int | None, test_share: float | None) -> float | None:
    """The correlation that the user's options imply, after Nadeau and Bengio (2003)."""
    if folds is not None and test_share is not None:
        raise InputError("Give `folds=` or `test_share=`, not both.")
    if folds is not None:
        return 1 / check_count("folds", folds, minimum=2)
    return None if test_share is None else check_probability("test_share", test_share)


def instances_are_folds(results: Results) -> bool:
    """Whether the table is about one data set, with a row or a column per fold."""
    columns = _columns_with_role(results, "instance")
    return (
        results.data.sizes["run"] == 1
        and any(_FOLD.fullmatch(name) or name.lower() == "split" for name in columns)
        and all(_FOLD.fullmatch(name) or _SPLIT_OR_REPEAT.fullmatch(name) for name in columns)
    )


def data_sets(results: Results) -> Iterator[tuple[str, PairedScores, pd.DataFrame]]:
    """Each data set's name, its folds, and the parts of the folds' ids."""
    if instances_are_folds(results):
        ids = _ids(results, "instance", results.descriptors)
        yield results.reading.source, replace(paired_scores(results), unit="fold"), ids
        return
    if results.data.sizes["run"] == 1:
        raise InputError(
            "The correlated t-test needs the folds of a data set, and these results have one "
            "score per instance. Name the fold's column in `run=` when reading, or compare "
            "across instances with the signed-rank test."
        )
    ids = _ids(results, "run", results.run_descriptors)
    for position, instance in enumerate(results.instances):
        scores = paired_runs(results, position, "fold")
        yield instance, scores, ids.loc[scores.labels]


def correlation_from(ids: pd.DataFrame) -> tuple[float, tuple[str, ...]]:
    """One over the number of folds in a repetition, and any caveat on that number."""
    named = [name for name in ids.columns if _FOLD.fullmatch(name)]
    n_folds = 0
    if len(named) == 1:
        others = [ids[name] for name in ids.columns if name != named[0]]
        folds = ids[named[0]]
        n_folds = folds.groupby(others, dropna=False).nunique().max() if others else folds.nunique()
    if n_folds < 2:
        raise InputError(
            "No column says how many folds a repetition has. Give `folds=` (10 for 10 x 10 "
            "cross-validation), or `test_share=` for repeated hold-out."
        )
    caveat = (
        f"The column '{named[0]}' is read as {n_folds}-fold cross-validation. If it numbers the "
        "folds of several repetitions, the test is far too sure: give `folds=`."
    )
    return 1 / int(n_folds), (caveat,) if n_folds > _MOST_USUAL_FOLDS else ()


def _columns_with_role(results: Results, role: str) -> list[str]:
    return [str(name).strip() for name, given in results.reading.roles.items() if given == role]


def _ids(results: Results, role: str, parts: pd.DataFrame) -> pd.DataFrame:
    """An id from a single column has no parts: its labels are that column's values."""
    columns = _columns_with_role(results, role)
    if len(columns) == 1:
        return parts.index.to_frame(name=columns[0])
    return parts[parts.columns.intersection(columns)] if role == "instance" else parts
