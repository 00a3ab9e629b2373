"""The AutoML Benchmark's results: a row per framework, task and fold."""

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools
from bayesrank._core.errors import listing
from bayesrank.readers.formats.export import (
    Export,
    cell_text,
    column_names,
    is_blank,
    spare_name,
)

_METRICS = {
    **dict.fromkeys(["acc", "auc", "auc_ovo", "auc_ovr", "balacc", "pr_auc", "r2"], True),
    **dict.fromkeys(["f05", "f1", "f2"], True),
    **dict.fromkeys(["logloss", "max_pce", "mean_pce", "mae", "mse", "msle"], False),
    **dict.fromkeys(["rmse", "rmsle", "mape", "smape", "mase", "wape", "mql", "wql", "sql"], False),
}
_DURATIONS = ("duration", "training_duration", "predict_duration")
# The benchmark's reports add these, with the sign of every loss turned.
_SCORES = ("score", "imp_score", "norm_score")
_IMPUTED = ("imp_result", "imp_score", "norm_score")


def reshape_automl(frame: pd.DataFrame, score: str | None) -> Export | None:
    """Frameworks are the algorithms, tasks the instances and folds the runs."""
    names = column_names(frame)
    required = {"framework", "task", "fold", "result"}
    if not names.keys() >= required or not names.keys() & {"id", "utc", "metric", "constraint"}:
        return None
    table = pd.DataFrame({key: cell_text(frame[names[key]]).to_numpy() for key in required})
    table["failed"] = is_blank(frame[names["result"]])
    table["metric"] = _metrics(frame, names, table)
    for key in ("constraint", "version", "params", "utc"):
        table[key] = cell_text(frame[names[key]]).to_numpy() if key in names else ""
    keep, attempt = _attempts(table)

    added = {spare_name("failed", frame): table["failed"].to_numpy(bool)}
    directions: dict[str, bool | str] = {
        names[key]: higher
        for key, higher in {
            **_METRICS,
            **dict.fromkeys(_DURATIONS, False),
            **dict.fromkeys(_SCORES, True),
        }.items()
        if key in names
    }
    if (higher := _result_direction(table)) is not None:
        column = spare_name("higher_is_better", frame)
        added[column] = higher
        stated = bool(higher[0]) if len(set(higher)) == 1 else column
        directions |= {names[key]: stated for key in ("result", "imp_result") if key in names}

    instance, run, notes = [names["task"]], [names["fold"]], []
    mixed = table[table["metric"] != ""].groupby(["task", "constraint"])["metric"].nunique() > 1
    if mixed.any():
        instance.append(spare_name("scored_by", frame))
        added[instance[-1]] = table["metric"].to_numpy()
        tasks = listing(mixed.index[mixed].unique("task"))
        notes.append(f"Several metrics score {tasks}, so each task and metric is an instance.")
    if n_repeats := int((attempt > 1).sum()):
        run.append(spare_name("attempt", frame))
        added[run[-1]] = attempt
        notes.append(f"{n_repeats:,} rows repeat a fold, and count as further runs.")
    imputed = str(score).strip().lower() in _IMPUTED
    n_retried = int((~keep).sum())
    return Export(
        frame=frame.assign(**added)[keep],
        layout="AutoML Benchmark results",
        algorithm=(names["framework"],),
        instance=tuple(instance),
        run=tuple(run),
        descriptors=(names["type"],) if _describes_tasks(frame, names, table) else (),
        score=names.get("score", names["result"]),
        measures=tuple(directions),
        failed=None if imputed else spare_name("failed", frame),
        directions=directions,
        subsets=(names["constraint"],) if "constraint" in names else (),
        notes=tuple(notes),
        left_out=(f"{n_retried:,} failed runs: tried again later",) if n_retried else (),
    )


def _metrics(frame: pd.DataFrame, names: dict[str, str], table: pd.DataFrame) -> pd.Series:
    """What `result` measures in each row, or "" where nothing says. Failures follow their task."""
    if "metric" in names:
        metric = pd.Series(cell_text(frame[names["metric"]]).map(str.lower).to_numpy())
    else:
        # Before there was a column for it, `result` was a copy of one metric's column.
        metric = pd.Series("", index=table.index, dtype=object)
        agreement = pd.Series(0.5, index=table.index)
        for key in [key for key in _METRICS if key in names]:
            same = table["result"] == cell_text(frame[names[key]]).to_numpy()
            share = same.where(~table["failed"]).astype(float).groupby(table["task"])
            better = share.transform("mean") > agreement
            metric[better], agreement[better] = key, share.transform("mean")[better]
    finished = metric.where(~table["failed"])
    return finished.fillna(finished.groupby(table["task"]).transform("first")).fillna(metric)


def _result_direction(table: pd.DataFrame) -> Bools | None:
    """Since version 2 the benchmark negates losses, and puts "neg_" before their names."""
    higher = [name.startswith("neg_") or _METRICS.get(name) for name in table["metric"]]
    unknown = np.array([value is None for value in higher], dtype=bool)
    if (unknown & ~table["failed"].to_numpy(bool)).any() or unknown.all():
        return None
    # Where every framework failed, either direction gives the same ranking.
    usual = higher[int(np.argmin(unknown))]
    return np.array([usual if value is None else value for value in higher], dtype=bool)


def _attempts(table: pd.DataFrame) -> tuple[Bools, np.ndarray]:
    """The benchmark appends reruns: which rows to keep, and their number within a fold.

    Rows of another version or other parameters are not reruns, and remain a conflict.
    """
    job = ["framework", "task", "fold", "constraint", "metric"]
    ordered = table.sort_values("utc", kind="stable")
    params = ordered["params"].map(lambda text: "" if "_attempt" in text else text)
    # A run that fails early is written without its version, and belongs with the next attempt.
    setup = (ordered["version"] + "|" + params).mask(ordered["failed"] & (ordered["version"] == ""))
    attempts = setup.groupby([ordered[name] for name in job])
    setup = attempts.bfill().fillna(attempts.ffill()).fillna(params)
    key = ordered.assign(setup=setup).groupby([*job, "setup"], sort=False).ngroup()
    keep = ~(ordered["failed"] & key.duplicated(keep="last"))
    attempt = (key[keep].groupby(key[keep]).cumcount() + 1).reindex(table.index, fill_value=0)
    return keep.sort_index().to_numpy(bool), attempt.to_numpy()


def _describes_tasks(frame: pd.DataFrame, names: dict[str, str], table: pd.DataFrame) -> bool:
    """A run that fails early leaves `type` blank."""
    if "type" not in names:
        return False
    kinds = pd.Series(cell_text(frame[names["type"]]).to_numpy())
    return bool((kinds.groupby(table["task"]).nunique() == 1).all())
