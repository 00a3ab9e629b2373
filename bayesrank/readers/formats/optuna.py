"""Optuna's `trials_dataframe()`: a row per trial."""

import pandas as pd

from bayesrank._core.errors import InputError
from bayesrank.readers.formats.export import Export, cell_text, column_names, spare_name

_UNFINISHED = ("RUNNING", "WAITING")
_STATES = ("COMPLETE", "PRUNED", "FAIL", *_UNFINISHED)


def reshape_trials(frame: pd.DataFrame) -> Export | None:
    """Trials are the algorithms, on one instance. The table does not record the direction."""
    # With `multi_index=True`, the two levels of a name arrive joined by a space.
    names = {key.replace(" ", "_"): name for key, name in column_names(frame).items()}
    values = tuple(name for key, name in names.items() if key.split("_")[0] in ("value", "values"))
    parameters = {
        name.strip()[len("params_") :]: name
        for key, name in names.items()
        if key.startswith("params_")
    }
    if "number" not in names or not values or not (parameters or "datetime_start" in names):
        return None
    state = pd.Series("COMPLETE", index=frame.index)
    if "state" in names:
        # Early versions wrote "TrialState.COMPLETE".
        state = cell_text(frame[names["state"]]).map(lambda x: x.rpartition(".")[2].upper())
    if not state.isin(_STATES).all():
        return None
    finished = ~state.isin(_UNFINISHED).to_numpy(bool)
    if not finished.any():
        raise InputError("No trial of this Optuna study has finished. Export it again later.")
    trial, failed = spare_name("trial", frame), spare_name("failed", frame)
    numbers = cell_text(frame[names["number"]])
    added = {
        trial: [f"trial {number.removesuffix('.0')}" for number in numbers],
        failed: (state != "COMPLETE").to_numpy(bool),
    }
    n_pruned, n_unfinished = int((state == "PRUNED").sum()), int((~finished).sum())
    pruned = (
        f"{n_pruned:,} pruned trials count as failed: their values come from an earlier step, "
        "and cannot be compared with those of complete trials."
    )
    return Export(
        frame=frame.assign(**added)[finished],
        layout="Optuna trials",
        algorithm=(trial,),
        parameters=parameters,
        score=values[0] if len(values) == 1 else None,
        measures=values,
        failed=failed,
        notes=(pruned,) if n_pruned else (),
        left_out=(f"{n_unfinished:,} trials: still running or waiting",) if n_unfinished else (),
    )
