"""Finding the cross-validation folds in `Results`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from bayesrank._core.errors import InputError
from bayesrank._core.validation import check_count, check_probability
from bayesrank.data.results import Results
from bayesrank.data.units.folds import FOLD, columns_with_role, instances_are_folds
from bayesrank.magnitude.differences import PairedScores, paired_runs, paired_scores

_MOST_USUAL_FOLDS = 20


@dataclass(frozen=True)
class DataSet:
    """Its folds, their correlation, and any doubt about that."""

    name: str
    scores: PairedScores
    correlation: float
    notes: tuple[str, ...]


def stated_correlation(folds: int | None, test_share: float | None) -> float | None:
    """The correlation that the user's options imply, after Nadeau and Bengio (2003)."""
    if folds is not None and test_share is not None:
        raise InputError("Give `folds=` or `test_share=`, not both.")
    if folds is not None:
        return 1 / check_count("folds", folds, minimum=2)
    return None if test_share is None else check_probability("test_share", test_share)


def data_sets(results: Results, stated: float | None) -> Iterator[DataSet]:
    """Each data set. With a `stated` correlation, plain rows are the folds of a single one."""

    def data_set(name: str, scores: PairedScores, ids: pd.DataFrame) -> DataSet:
        return DataSet(name, scores, *((stated, ()) if stated else _correlation_from(ids)))

    if results.data.sizes["run"] > 1:
        ids = _ids(results, "run", results.run_descriptors)
        for position, instance in enumerate(results.instances):
            scores = paired_runs(results, position, "fold")
            yield data_set(instance, scores, ids.loc[scores.labels])
    elif stated or instances_are_folds(results):
        scores = replace(paired_scores(results), unit="fold", notes=())
        ids = _ids(results, "instance", results.descriptors)
        yield data_set(results.reading.source, scores, ids)
    else:
        raise InputError(
            "The correlated t-test needs the folds of a data set, and these results have one "
            "score per instance. If those are folds, give `folds=`. Else name the fold's column in "
            "`run=` when reading, or compare across instances with the signed-rank test."
        )


def _correlation_from(ids: pd.DataFrame) -> tuple[float, tuple[str, ...]]:
    """One over the number of folds in a repetition, and any caveat on that number."""
    named = [name for name in ids.columns if FOLD.fullmatch(name)]
    n_folds = 0
    if len(named) == 1:
        others = [ids[name] for name in ids.columns if name != named[0]]
        folds = ids[named[0]]
        n_folds = folds.groupby(others, dropna=False).nunique().max() if others else folds.nunique()
    if n_folds < 2:
        raise InputError(
            "No column says how many folds a repetition has. Give `folds=` (10 for 10 x 10 "
            "cross-validation). For repeated hold-out, `br.magnitude` takes `test_share=`."
        )
    caveat = (
        f"The column '{named[0]}' is read as {n_folds}-fold cross-validation. If it numbers the "
        "folds of several repetitions, the test is far too sure: give `folds=`."
    )
    return 1 / int(n_folds), (caveat,) if n_folds > _MOST_USUAL_FOLDS else ()


def _ids(results: Results, role: str, parts: pd.DataFrame) -> pd.DataFrame:
    """An id from a single column has no parts: its labels are that column's values."""
    columns = columns_with_role(results, role)
    if len(columns) == 1:
        return parts.index.to_frame(name=columns[0])
    return parts[parts.columns.intersection(columns)] if role == "instance" else parts
