"""IOHprofiler's logs: the `.json` layout, and the older one with `.info` files."""

import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from bayesrank._core.arrays import Bools, Floats
from bayesrank._core.errors import InputError
from bayesrank.readers.formats.info_files import InfoEntry
from bayesrank.readers.formats.log_index import Block, LogFormat, LoggedRun, Trace, beside
from bayesrank.readers.formats.request import find_name

_DEFAULT_SCORES = ("raw_y", "best-so-far f(x)", "raw_y_best", "current f(x)")
_PENALISED = ("current_y", "current_y_best")
_TRANSFORMED = ("transformed_y", "transformed_y_best", "current af(x)+b", "best af(x)+b")
_BEST_SO_FAR = ("best-so-far f(x)", "best af(x)+b")
# The .dat files have ten decimals, and the .json every digit.
_ROUNDING = 1e-10
_GAP_NOTE = "CEC 2013 maximises but logs the gap to the optimum, so its scores are minus that gap."
_NOT_JSON = re.compile(r"(?<=[:\[,])(\s*)(-?inf|-?nan(?:\(ind\))?)(?=\s*[,\]}])")


def is_ioh_json(data: bytes) -> bool:
    """A cheap look, since most JSON files are tables."""
    head = data[:65536].replace(b"\0", b"")
    return b'"function_id"' in head and (b'"scenarios"' in head or b'"maximization"' in head[:400])


def json_runs(text: str, path: str) -> list[LoggedRun]:
    """The runs that a `.json` index lists."""
    try:
        index = json.loads(_NOT_JSON.sub(r"\1NaN", text), strict=False)
        return [
            _json_run(index, scenario, run, path)
            for scenario in index["scenarios"]
            for run in scenario["runs"]
        ]
    except KeyError as error:
        cause = f"it has no {error}"
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        cause = str(error)[:100]
    raise InputError(f"'{path}' is not a whole IOHprofiler index ({cause}). Restore or remove it.")


def _json_run(index: Any, scenario: Any, run: Any, path: str) -> LoggedRun:
    higher = index.get("maximization")
    settings = {"info": str(index["algorithm"].get("info", ""))}
    attributes = index.get("experiment_attributes", [])
    for attribute in [attributes] if isinstance(attributes, dict) else attributes:
        settings |= {str(key): str(value) for key, value in attribute.items()}
    problem: dict[str, str | int] = {
        "function": str(index["function_id"]),
        "dimension": _count(scenario["dimension"]),
        "problem_instance": _count(run["instance"]),
    }
    problem |= {key: str(index[key]) for key in ("suite", "function_name") if index.get(key)}
    best = run.get("best", {})
    has_best = isinstance(best.get("y"), int | float) and "evals" in best
    return LoggedRun(
        format=_FORMAT,
        index_path=path,
        data_path=beside(path, scenario["path"]),
        algorithm=str(index["algorithm"]["name"]).strip(),
        settings=settings,
        problem=problem,
        evaluations=_count(run["evals"]),
        higher_is_better=higher if isinstance(higher, bool) else None,
        best=(_count(best["evals"]), float(best["y"])) if has_best else None,
    )


def _count(value: Any) -> int:
    if not 0 <= int(value) < 2**53:
        raise ValueError(f"{value} is not a count")
    return int(value)


def info_runs(entry: InfoEntry) -> list[LoggedRun]:
    """The runs of one entry of an `.info` index. Only later versions state the direction."""
    truth = {"T": True, "TRUE": True, "F": False, "FALSE": False}
    return entry.logged_runs(_FORMAT, truth.get(entry.fields.get("maximization", "").upper()))


def _trace(run: LoggedRun, blocks: Sequence[Block], score: str | None) -> Trace:
    """The first file is enough: it has a row for every improvement."""
    block = blocks[0]
    names = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', block.header)]
    usual = next((name for name in _DEFAULT_SCORES if name in names), _DEFAULT_SCORES[0])
    column = find_name(score or usual, names[1:], f"column in '{block.path}' named")
    evaluations, values = block.columns([0, names.index(column, 1)])
    higher = run.higher_is_better if column in _DEFAULT_SCORES + _TRANSFORMED + _PENALISED else None
    note = None
    if run.best is not None and higher is not None and column in _DEFAULT_SCORES:
        at, best = run.best
        is_cec2013 = str(run.problem.get("function_name")).startswith("CEC2013")
        if is_cec2013 and higher and not _beats(values, best, higher_is_better=False).any():
            values, best, note = -values, -best, _GAP_NOTE
        # Some versions write the transformed value in the index, which says nothing of these rows.
        if _is_near(values[evaluations == at], best).all():
            if score is None:
                _refuse_unpenalised(run, block, names, bool(_beats(values, best, higher).any()))
            evaluations, values = _with_best(evaluations, values, (at, best), higher)
    return Trace(
        evaluations=evaluations,
        score=values,
        # The two layouts name the same thing differently, and may be read together.
        score_name="best f(x)" if column in _DEFAULT_SCORES else column,
        higher_is_better=higher,
        is_best_so_far=column in _BEST_SO_FAR,
        note=note,
    )


def _is_near(values: Floats, best: float) -> Bools:
    return np.isclose(values, best, rtol=1e-15, atol=_ROUNDING)


def _beats(values: Floats, best: float, higher_is_better: bool) -> Bools:
    """The logger compares transformed values, whose rounding may hide a slightly better row."""
    lead = values - best if higher_is_better else best - values
    return lead > 1e-9 * max(1, abs(best))


def _refuse_unpenalised(run: LoggedRun, block: Block, names: list[str], beaten: bool) -> None:
    """`raw_y` lacks the penalty of a constraint, so by it an infeasible point would win."""
    if beaten:
        sign = f"has a better value than the best that '{run.index_path}' gives"
    elif "penalty" in names and block.columns([0, names.index("penalty")])[1].any():
        sign = "has points with a penalty"
    else:
        return
    if logged := [name for name in _PENALISED if name in names]:
        remedy = f'Pass `score="{logged[0]}"`, which includes it.'
    else:
        remedy = "Log again with the property CURRENTY, which includes it."
    raise InputError(
        f"Run {block.number} of '{block.path}' {sign}. On a constrained problem raw_y lacks the "
        f"penalty, so infeasible points would win. {remedy}"
    )


def _with_best(
    evaluations: Floats, values: Floats, best: tuple[float, float], higher_is_better: bool
) -> tuple[Floats, Floats]:
    """Add the index's best point, which the rows may have rounded or not logged at all."""
    at, value = best
    if not np.isfinite(value):
        return evaluations, values
    # A row that was rounded past the best would hide it.
    past = _is_near(values, value) & (values > value if higher_is_better else values < value)
    return np.append(evaluations, at), np.append(np.where(past, value, values), value)


_FORMAT = LogFormat(
    name="IOHprofiler",
    header=re.compile(r'(?m)^((?:"function evaluation"|"?evaluations\b).*)$'),
    endings=(".dat", ".cdat", ".tdat"),
    trace=_trace,
    reads_all_endings=False,
)
