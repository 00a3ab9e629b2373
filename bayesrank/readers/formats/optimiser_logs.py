"""Folders of COCO and IOHprofiler logs, as `Results` with traces."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bayesrank._core.arrays import Floats
from bayesrank._core.errors import DirectionError, InputError, listing
from bayesrank.data.logs.results import results_from_traces
from bayesrank.data.reading import Reading
from bayesrank.data.results import Results
from bayesrank.readers.formats.coco import coco_runs, is_coco
from bayesrank.readers.formats.export import agreed_direction
from bayesrank.readers.formats.info_files import info_entries, is_info
from bayesrank.readers.formats.iohprofiler import info_runs, is_ioh_json, json_runs
from bayesrank.readers.formats.log_index import Block, LoggedRun, Trace
from bayesrank.readers.formats.log_labels import describe_runs, instance_descriptors, name_instances
from bayesrank.readers.formats.request import Request, left_out_by_where, rows_where
from bayesrank.readers.options import ENDINGS
from bayesrank.readers.parsing.decoding import decode
from bayesrank.readers.parsing.files import ARCHIVES

_ROW = re.compile(r"(?m)^[ \t]*[^%\s]")


def read_optimiser_logs(request: Request) -> Results | None:
    """Read every index below the folder, and the data files of the runs that `where=` keeps."""
    runs = _listed_runs(request)
    if runs is None:
        return None
    allowed = ("where", "score", "instance", *ENDINGS)
    request.options.refuse_all_but(allowed, f"'{request.name}' (optimisers' logs)")
    if not runs:
        raise InputError(f"The index files of '{request.name}' list no runs. Run the experiment.")
    table, notes = describe_runs(runs, request.name)
    table = name_instances(table, ()).sort_index()
    keep = rows_where(table, request.options.where, request.name)
    traces, unfinished = _read_traces(request, runs, keep.tolist())
    if not traces:
        raise InputError(f"'{request.name}' holds no finished run. Let the experiment finish.")
    algorithms = table["algorithm"][sorted(traces)].unique()
    chosen = [name.strip() for names in request.options.instance for name in names.split(",")]
    table = name_instances(table.loc[sorted(traces)], chosen)
    reading = Reading(
        source=request.name,
        layout=" and ".join(sorted({runs[i].format.name for i in traces})) + " logs",
        score_name=_score_name(list(traces.values()), request.name),
        left_out=(*left_out_by_where(keep, "runs"), *unfinished),
        notes=(*notes, *{trace.note: None for trace in traces.values() if trace.note}),
    )
    table["algorithm"] = pd.Categorical(table["algorithm"], categories=algorithms)
    pairs = [(runs[i], traces[i]) for i in table.index]
    return _results(request, table.reset_index(drop=True), pairs, reading)


def _listed_runs(request: Request) -> list[LoggedRun] | None:
    indexes = []
    for path in request.paths(".json", ".info"):
        data = request.files[path]()
        if path.lower().endswith(".json"):
            if is_ioh_json(data):
                indexes.append(json_runs(decode(data, path), path))
        elif is_info(text := decode(data, path)):
            entries = info_entries(text, path)
            indexes += [
                coco_runs(entry) if is_coco(entry) else info_runs(entry) for entry in entries
            ]
    return [run for index in indexes for run in index] if indexes else None


def _read_traces(
    request: Request, runs: list[LoggedRun], keep: list[bool]
) -> tuple[dict[int, Trace], tuple[str, ...]]:
    """The trace of each kept run that finished, by its position, and what was left out."""
    by_file: dict[str, list[int]] = defaultdict(list)
    for position, run in enumerate(runs):
        by_file[run.data_path].append(position)
    traces, interrupted, read = {}, [], set()
    for positions in by_file.values():
        listed = [runs[position] for position in positions]
        paths = _data_files(request, listed[0])
        read.update(paths)
        if not any(keep[position] for position in positions):
            continue
        if not paths:
            raise InputError(
                f"'{listed[0].index_path}' points to '{listed[0].data_path}', which is not in "
                f"'{request.name}'. Read the whole folder, with its data files."
            )
        files = [_matched(request, path, listed) for path in paths]
        interrupted += paths[:1] * files[0][1]
        for number, (position, run) in enumerate(zip(positions, listed, strict=True)):
            blocks = [block for matched, _ in files if (block := matched[number]) is not None]
            if keep[position] and blocks:
                traces[position] = run.format.trace(run, blocks, request.options.score)
    left_out = []
    if interrupted:
        places = listing(dict.fromkeys(interrupted))
        left_out.append(f"{len(interrupted):,} runs in {places}: interrupted")
    if unlisted := [path for path in request.paths(".dat") if path not in read]:
        left_out.append(f"{listing(unlisted)}: in no index file")
    if archives := request.paths(*ARCHIVES):
        left_out.append(f"{listing(archives)}: archives beside other files are not opened")
    return traces, tuple(left_out)


def _data_files(request: Request, run: LoggedRun) -> list[str]:
    stem = posixpath.splitext(run.data_path)[0]
    paths = [stem + ending for ending in run.format.endings if stem + ending in request.files]
    return paths if run.format.reads_all_endings else paths[:1]


def _matched(request: Request, path: str, runs: list[LoggedRun]) -> tuple[list[Block | None], int]:
    """Each listed run's block, or None, and the number of interrupted runs.

    Blocks carry no id, so they can only be matched in order.
    """
    if any(run.evaluations == 0 and run.best and run.best[0] for run in runs):
        raise InputError(
            f"'{runs[0].index_path}' has runs with a best point but no evaluations, as logs of "
            "several objectives have. These hold no single score: compute an indicator such as the "
            "hypervolume for each run, and read that table."
        )
    text = request.text(path)
    blocks = runs[0].format.blocks(text, path)
    filled = [block for block in blocks if _ROW.search(block.body)]
    started = [number for number, run in enumerate(runs) if run.evaluations != 0]
    if len(filled) == len(started) - 1 and runs[started[-1]].evaluations is None:
        started.pop()
    # The index is written when a run ends, so an interrupted one is a last, unlisted block.
    unlisted = len(filled) - len(started)
    if unlisted not in (0, 1) or (unlisted and not _fit(filled, [runs[n] for n in started])):
        raise InputError(
            f"'{runs[0].index_path}' lists {len(started)} runs and '{path}' holds {len(filled)}, "
            "so they cannot be matched. Restore both files, or leave them out with `where=`."
        )
    if started and not unlisted and runs[started[-1]].evaluations and _ends_mid_row(text):
        raise filled[-1].damaged("its last row is cut short")
    of_run = dict(zip(started, filled, strict=False))
    matched = [of_run.get(n) if run.evaluations else None for n, run in enumerate(runs)]
    return matched, unlisted + sum(run.evaluations is None for run in runs)


def _ends_mid_row(text: str) -> bool:
    """A cut number may still parse, but its row is narrower than the one above."""
    above, last = ["", *text[-20_000:].split("\n")][-2:]
    return above[:1].isdigit() and 0 < len(last.split()) < len(above.split())


def _fit(blocks: Sequence[Block], runs: Sequence[LoggedRun]) -> bool:
    """Whether no block goes on for longer than the run that it would be matched with."""
    return all(
        run.evaluations is None or block.columns([0]).max() <= run.evaluations
        for block, run in zip(blocks, runs, strict=False)
    )


def _score_name(traces: list[Trace], source: str) -> str:
    names = list(dict.fromkeys(trace.score_name for trace in traces))
    if len(names) > 1:
        raise InputError(
            f"The logs in '{source}' measure different things: {listing(names)}. Read one "
            "folder at a time, or pick runs of one kind with `where=`."
        )
    return names[0]


def _results(
    request: Request, table: pd.DataFrame, pairs: list[tuple[LoggedRun, Trace]], reading: Reading
) -> Results:
    instance = pd.Categorical(table["instance"], categories=table["instance"].unique())
    higher = _directions(request, instance, pairs)
    rows = [
        _best_so_far(run, trace, higher[code])
        for (run, trace), code in zip(pairs, instance.codes, strict=True)
    ]
    row_run = np.repeat(np.arange(len(rows)), [len(effort) for effort, _ in rows])
    targets = pd.Series([run.target for run, _ in pairs]).groupby(instance.codes).max()
    run_targets = targets.to_numpy()[instance.codes]
    solved = np.array([score[-1] for _, score in rows]) <= run_targets
    if solved.any():
        reading = reading.noting(
            f"{solved.sum():,} runs reached COCO's final target, and tie with the score "
            f"{targets.max():g} from then on."
        )
    endings: dict[str, Any] = {"after_end": "unknown", "optimum": targets.to_numpy()}
    return results_from_traces(
        algorithm=table["algorithm"].array.take(row_run),
        instance=instance.take(row_run),
        run=pd.Categorical(table["run"], categories=table["run"].unique()).take(row_run),
        # Digits below the target only show how far the last step happened to go.
        score=np.fmax(np.concatenate([score for _, score in rows]), run_targets[row_run]),
        efforts={"evaluations": np.concatenate([effort for effort, _ in rows])},
        higher_is_better=higher,
        descriptors=instance_descriptors(table),
        reading=reading,
        **{**endings, **request.options.endings},
    )


def _directions(
    request: Request, instance: pd.Categorical, pairs: list[tuple[LoggedRun, Trace]]
) -> list[bool]:
    """The direction on each instance: what its files state, and else what the user passed."""
    stated: dict[int, bool] = {}
    for (run, trace), code in zip(pairs, instance.codes.tolist(), strict=True):
        if (higher := trace.higher_is_better) is not None:
            agreed_direction(higher, request.options.higher_is_better, f"'{run.index_path}'")
            if stated.setdefault(code, higher) != higher:
                raise InputError(
                    f"'{run.index_path}' and another index disagree on whether "
                    f"'{instance.categories[code]}' is maximised. Correct one of them."
                )
    asked = request.options.higher_is_better
    if len(stated) < len(instance.categories) and not isinstance(asked, bool | np.bool_):
        raise DirectionError(
            f"The files of '{request.name}' do not say which direction is better, and bayesrank "
            "never guesses it. Pass `higher_is_better=True` or `higher_is_better=False`."
        )
    return [stated.get(code, bool(asked)) for code in range(len(instance.categories))]


def _best_so_far(run: LoggedRun, trace: Trace, higher_is_better: bool) -> tuple[Floats, Floats]:
    """One row per effort, ending where the index says that the run ended."""
    sign = -1.0 if higher_is_better else 1.0
    order = np.argsort(trace.evaluations, kind="stable")
    effort, loss = trace.evaluations[order], sign * trace.score[order]
    if trace.is_best_so_far and loss[-1] > loss[0] and (loss[1:] >= loss[:-1]).all():
        raise InputError(
            f"The best score so far {'falls' if higher_is_better else 'rises'} in "
            f"'{run.data_path}', so it cannot be that `higher_is_better={higher_is_better}`. "
            "Give the other direction."
        )
    effort = np.append(effort, max(effort[-1], run.evaluations or 0))
    best = np.fmin.accumulate(np.append(loss, np.nan))
    last = np.append(effort[1:] > effort[:-1], True)
    # A run that never saw a valid value has found no solution, which is not the same as not run.
    return effort[last], sign * np.where(np.isnan(best), np.inf, best)[last]
