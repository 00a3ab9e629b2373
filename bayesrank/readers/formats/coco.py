"""COCO's loggers: bbob and its relatives, old and new, and bbob-biobj."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesrank._core.errors import InputError
from bayesrank.readers.formats.info_files import InfoEntry
from bayesrank.readers.formats.log_index import Block, LogFormat, LoggedRun, Trace


def is_coco(entry: InfoEntry) -> bool:
    """Whether COCO wrote this entry, and not IOHprofiler."""
    marks = {"Precision", "coco_version", "indicator"}
    return bool(marks & entry.fields.keys()) and "IOHprofiler" not in entry.data_path.split("/")[-1]


def coco_runs(entry: InfoEntry) -> list[LoggedRun]:
    """The runs of one entry. Every COCO suite minimises."""
    if "indicator" in entry.fields and not entry.fields.get("suite"):
        entry = replace(entry, fields={**entry.fields, "suite": "bbob-biobj"})
    try:
        target = float(entry.fields.get("Precision", "nan"))
    except ValueError:
        raise InputError(
            f"The Precision in '{entry.index_path}' is not a number. Restore the file."
        ) from None
    return entry.logged_runs(_FORMAT, False, target if np.isfinite(target) else np.nan)


def _trace(run: LoggedRun, blocks: Sequence[Block], score: str | None) -> Trace:
    """`.dat` has a row per target reached and `.tdat` one per budget, so both are read."""
    if score is not None:
        raise InputError("COCO's logs hold one measure, so leave out `score=`.")
    header = blocks[0].header
    biobjective = "indicator value" in header
    columns = [0, 1] if biobjective else [0, 1, 2]
    rows = np.concatenate([block.columns(columns) for block in blocks], axis=1)
    constrained = "g evaluations" in header and bool((rows[1] > 0).any())
    return Trace(
        evaluations=rows[0] + rows[1] if constrained else rows[0],
        score=rows[-1],
        score_name="hypervolume gap" if biobjective else "best f - fopt",
        higher_is_better=False,
        note="Evaluations count objective and constraints together." if constrained else None,
    )


_FORMAT = LogFormat(
    name="COCO",
    header=re.compile(r"(?m)^(% *f(?:unction)? eval.*)$"),
    endings=(".dat", ".tdat"),
    trace=_trace,
)
