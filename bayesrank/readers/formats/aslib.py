"""ASlib scenarios: `algorithm_runs.arff`, with its description and features, or saved as CSV."""

import posixpath
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Bools, Floats
from bayesrank._core.errors import InputError, listing
from bayesrank._core.notes import Note
from bayesrank.data.reading import Reading
from bayesrank.data.results import Results, from_records
from bayesrank.readers.formats.arff import parse_arff
from bayesrank.readers.formats.export import Export, agreed_direction, column_names, spare_name
from bayesrank.readers.formats.request import (
    DEFAULT,
    Request,
    find_name,
    left_out_by_where,
    pick_files,
    rows_where,
)

_LAYOUT = "ASlib scenario"
_ROLES = {
    "instance_id": "instance",
    "repetition": "run",
    "algorithm": "algorithm",
    "runstatus": "status",
}
_STATUSES = ("ok", "timeout", "memout", "not_applicable", "crash", "other")


@dataclass(frozen=True, kw_only=True)
class _Measure:
    """A measure as description.txt declares it."""

    higher_is_better: bool | None = None
    is_quality: bool = False


def reshape_aslib(frame: pd.DataFrame) -> Export | None:
    """The runs as an ordinary table, which no longer says which direction is better."""
    names = column_names(frame)
    if not names.keys() >= _ROLES.keys():
        return None
    status = frame[names["runstatus"]].astype(str).str.strip().str.lower()
    measures = tuple(column for key, column in names.items() if key not in _ROLES and key)
    if not measures or not status.isin(_STATUSES).all():
        return None
    failed = spare_name("failed", frame)
    return Export(
        frame=frame.assign(**{failed: (status != "ok").to_numpy(bool)}),
        layout="ASlib algorithm runs",
        algorithm=(names["algorithm"],),
        instance=(names["instance_id"],),
        run=(names["repetition"],),
        score=measures[0] if len(measures) == 1 else None,
        measures=measures,
        failed=failed,
    )


def read_aslib(request: Request) -> Results | None:
    """Read a scenario's folder, or its runs alone."""
    found = request.paths("algorithm_runs.arff")
    if not found and len(request.files) == 1:
        found = request.paths(".arff")
    if not found:
        return None
    request.options.refuse_all_but(("where", "score"), f"'{request.name}' ({_LAYOUT})")
    labels = {path: posixpath.basename(posixpath.dirname(path)) or path for path in found}
    (path,), where = pick_files(request, labels, "scenario", several=False)
    folder = posixpath.dirname(path)
    runs = _runs(request.text(path), path)
    declared = _declared_measures(request, posixpath.join(folder, "description.txt"))
    score, others = _choose_measure(runs, list(declared), request)
    measure = declared.get(score.casefold(), _Measure())
    features, unused = _features(request, posixpath.join(folder, "feature_values.arff"))

    columns = runs.assign(instance=runs["instance_id"], run=runs["repetition"])
    if where:
        columns = columns.join(
            features[features.columns.difference(columns.columns)], on="instance"
        )
    keep = rows_where(columns, where, request.name)
    runs = runs[keep]
    failed, notes = _failures(runs["runstatus"], measure)
    if others and request.options.score is None:
        text = f"The score is '{score}', the scenario's first measure. `score=` picks another."
        notes += (Note(text, DEFAULT),)
    return from_records(
        algorithm=runs["algorithm"],
        instance=runs["instance_id"],
        run=runs["repetition"],
        score=_numbers(runs[score], path),
        failed=failed,
        higher_is_better=agreed_direction(
            measure.higher_is_better,
            request.options.higher_is_better,
            f"For '{score}', description.txt",
        ),
        descriptors=features.reindex(runs["instance_id"].unique()),
        reading=Reading(
            source=request.name,
            layout=_LAYOUT,
            score_name=score,
            roles={**_ROLES, score: "score", **dict.fromkeys(others, "ignored")},
            left_out=(*left_out_by_where(keep, "runs"), *unused),
            notes=notes,
        ),
    )


def _runs(text: str, path: str) -> pd.DataFrame:
    runs = parse_arff(text, path)
    names = column_names(runs)
    if absent := [key for key in _ROLES if key not in names]:
        raise InputError(
            f"'{path}' has no attribute {listing(absent)}, so it is not ASlib's "
            "algorithm_runs.arff. Read that file, or save this table as CSV."
        )
    runs = runs.rename(columns={names[key]: key for key in _ROLES})
    if runs.empty or len(names) == len(_ROLES) or not runs.columns.is_unique:
        raise InputError(f"'{path}' holds no measured runs. Give a measure and at least one row.")
    for key in _ROLES:
        if (blank := runs[key].isna() | (runs[key] == "")).any():
            raise InputError(f"Line {blank.idxmax()} of '{path}' has no {key}. Fill it in.")
    runs["runstatus"] = runs["runstatus"].str.lower()
    if (unknown := ~runs["runstatus"].isin(_STATUSES)).any():
        raise InputError(
            f"Line {unknown.idxmax()} of '{path}' has the runstatus "
            f"'{runs['runstatus'][unknown.idxmax()]}'. Use one of {listing(_STATUSES)}."
        )
    return runs.assign(repetition=runs["repetition"].str.removesuffix(".0"))


def _choose_measure(
    runs: pd.DataFrame, declared: list[str], request: Request
) -> tuple[str, list[str]]:
    """The score's column, and the other measures. The description lists the main one first."""
    measures = [column for column in runs.columns if column not in _ROLES]
    main = [column for column in measures if [column.casefold()] == declared[:1]]
    if request.options.score is not None:
        score = find_name(request.options.score, measures, "measure")
    elif len(measures) == 1 or main:
        score = (main or measures)[0]
    else:
        raise InputError(
            f"'{request.name}' holds the measures {listing(measures)}. Pick one with `score=`."
        )
    return score, [column for column in measures if column != score]


def _failures(status: pd.Series, measure: _Measure) -> tuple[Bools, tuple[str, ...]]:
    failed = (status != "ok").to_numpy(bool)
    stopped = (status == "timeout").to_numpy(bool)
    if not (measure.is_quality and stopped.any()):
        return failed, ()
    note = (
        f"{stopped.sum():,} runs reached the time limit. They keep their scores, because "
        "description.txt says that this measure is the quality of a solution."
    )
    return failed & ~stopped, (note,)


def _numbers(column: pd.Series, path: str) -> Floats:
    values = np.empty(len(column))
    for position, (line, cell) in enumerate(column.items()):
        try:
            values[position] = float(cell)
        except ValueError:
            raise InputError(
                f"Line {line} of '{path}' has '{cell}' for {column.name}. Give a number or '?'."
            ) from None
    return values


def _declared_measures(request: Request, path: str) -> dict[str, _Measure]:
    """The measures by their names in lower case, the main one first."""
    if path not in request.files:
        return {}
    text = request.text(path)
    names, maximise, kinds = (
        _listed(text, key) for key in ("performance_measures", "maximize", "performance_type")
    )
    if len(maximise) not in (0, len(names)):
        raise InputError(
            f"'{path}' lists {len(names)} performance_measures and {len(maximise)} entries under "
            "maximize. Give one for each."
        )
    truth = {"true": True, "yes": True, "false": False, "no": False}
    return {
        name: _Measure(
            higher_is_better=truth.get(maximise[i]) if maximise else None,
            is_quality=kinds[i : i + 1] == ["solution_quality"],
        )
        for i, name in enumerate(names)
    }


def _listed(text: str, key: str) -> list[str]:
    """A top-level list in YAML, or in the "key: a, b" lines of the first ASlib releases."""
    match = re.search(rf"(?m)^{key} *:(.*(?:\n[ \t#-].*|\n(?=\n))*+)", text)
    lines = [re.split(r"(?:^|\s)#", line)[0] for line in match[1].split("\n")] if match else []
    items = (item.strip(" \t[]").removeprefix("- ") for line in lines for item in line.split(","))
    return [item.strip(" '\"").casefold() for item in items if item]


def _features(request: Request, path: str) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The instances' features, numbers averaged over repetitions; or why there are none."""
    none = pd.DataFrame(index=pd.Index([], dtype=object))
    if path not in request.files:
        return none, ()
    try:
        table = parse_arff(request.text(path), path)
    except InputError as error:
        return none, (f"The instances' features: {error}",)
    features = {}
    for name, column in table.iloc[:, 2:].items():
        numbers = pd.to_numeric(column, errors="coerce")
        if numbers.count() == column.count():
            features[name] = numbers.groupby(table.iloc[:, 0]).mean()
        else:
            features[name] = column.groupby(table.iloc[:, 0]).first()
    return pd.DataFrame(features) if features else none, ()
