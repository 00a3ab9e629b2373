"""The formats that the field's own tools write, one module each."""

import pandas as pd

from bayesrank.data.results import Results
from bayesrank.readers.formats.aslib import read_aslib, reshape_aslib
from bayesrank.readers.formats.automl_benchmark import reshape_automl
from bayesrank.readers.formats.export import Export, agreed_direction
from bayesrank.readers.formats.optimiser_logs import read_optimiser_logs
from bayesrank.readers.formats.optuna import reshape_trials
from bayesrank.readers.formats.preflib import read_preflib
from bayesrank.readers.formats.request import DEFAULT, UNWANTED, Request
from bayesrank.readers.formats.rliable import read_arrays
from bayesrank.readers.formats.scikit_learn import reshape_cv_results
from bayesrank.readers.options import Options
from bayesrank.readers.parsing.files import Files

__all__ = [
    "DEFAULT",
    "UNWANTED",
    "Export",
    "agreed_direction",
    "read_arrays",
    "read_files",
    "reshape_export",
]


def read_files(files: Files, options: Options) -> Results | None:
    """Read a file, folder or archive; None if it is in no such format.

    The options are applied here, or refused; the reading's notes are left to the caller to show.
    """
    request = Request(files=files.loaders, name=files.name, options=options)
    for reader in (read_optimiser_logs, read_aslib, read_preflib):
        if (results := reader(request)) is not None:
            return results
    return None


def reshape_export(frame: pd.DataFrame, *, score: str | None = None) -> Export | None:
    """The table with default roles, if its columns are those of a tool that we know.

    `score` is the user's choice of column, which decides whether imputed runs count as failed.
    """
    if frame.empty:
        return None
    return (
        reshape_cv_results(frame)
        or reshape_trials(frame)
        or reshape_automl(frame, score)
        or reshape_aslib(frame)
    )
