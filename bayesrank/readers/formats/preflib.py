"""PrefLib's ordinal preferences, in the format of September 2022 and in the one before it."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayesrank._core.errors import InputError, listing
from bayesrank._core.notes import Note
from bayesrank.data.reading import Reading
from bayesrank.data.results import Results, from_records
from bayesrank.readers.formats.export import agreed_direction
from bayesrank.readers.formats.request import (
    DEFAULT,
    Request,
    left_out_by_where,
    pick_files,
    rows_where,
)
from bayesrank.readers.parsing.columns import label_text
from bayesrank.readers.parsing.limits import MAX_ALGORITHMS, check_limit

_LAYOUT = "PrefLib orders"
_NUMBER = r"[0-9]{1,15}"
_PLACE = rf"(?:{_NUMBER}|\{{(?:{_NUMBER}(?:,{_NUMBER})*+)?\}})"
_ORDER = re.compile(rf"({_NUMBER})[:,]((?:{_PLACE}(?:,{_PLACE})*+)?),?")
_PLACES = re.compile(r"\{([^}]+)\}|([0-9]+)")
_NAME = re.compile(rf"ALTERNATIVE NAME ({_NUMBER})")
_SPACE_IN_NUMBER = re.compile(r"[0-9]\s+[0-9]")
_DAMAGED = "The file is damaged or cut short: get it again."


@dataclass(frozen=True, kw_only=True)
class _Header:
    names: dict[int, str]
    n_lines: int
    n_voters: str | None


def read_preflib(request: Request) -> Results | None:
    """Each distinct order is an instance, counted once per voter. The score is the position."""
    found = request.paths(".soc", ".soi", ".toc", ".toi")
    if not found and len(request.files) == 1:
        found = [path for path in request.files if _is_unnamed_preflib(request, path)]
    if not found:
        return None
    request.options.refuse_all_but(("where",), f"'{request.name}' ({_LAYOUT})")
    agreed_direction(
        False, request.options.higher_is_better, "PrefLib, whose scores are positions,"
    )
    names = [path.rpartition("/")[2] for path in found]
    labels = dict(zip(found, names if len(set(names)) == len(names) else found, strict=True))
    paths, where = pick_files(request, labels, "file", several=True)
    frames, alternatives = [], []
    for path in paths:
        frame, names = _read_orders(request.text(path), path)
        if len(paths) > 1:
            frame["instance"] = labels[path] + " " + frame["instance"]
        frames.append(frame.assign(file=labels[path]))
        alternatives += names
    records = pd.concat(frames, ignore_index=True)
    keep = rows_where(records[["algorithm", "instance"]], where, request.name)
    left_out = left_out_by_where(keep, "positions")
    named = pd.Index(alternatives).unique()
    if (never := named[~named.isin(records["algorithm"])]).size:
        left_out += (f"{listing(never)}: in no order",)
    return _results(records[keep], list(named), request.name, left_out)


def _is_unnamed_preflib(request: Request, path: str) -> bool:
    """Standard input has no file name to go by."""
    if "." in path.rpartition("/")[2]:
        return False
    return bool(re.search(rb"(?m)^# DATA TYPE: [st]o[ci]\s", request.files[path]()[:8192]))


def _results(
    records: pd.DataFrame, alternatives: list[str], source: str, left_out: tuple[str, ...]
) -> Results:
    ranked = set(records["algorithm"].unique())
    algorithms = [name for name in alternatives if name in ranked]
    orders = records.drop_duplicates("instance")
    notes: tuple[str, ...] = ()
    if n_partial := int((records["instance"].value_counts() < len(algorithms)).sum()):
        text = (
            f"{n_partial:,} of {len(orders):,} orders leave out some alternatives, which count as "
            'not run. If voters listed only their favourites, use `missing="worst"`.'
        )
        notes = (Note(text, DEFAULT),)
    return from_records(
        algorithm=pd.Categorical(records["algorithm"], categories=algorithms),
        instance=records["instance"],
        score=records["position"],
        count=orders["count"],
        higher_is_better=False,
        descriptors=orders[["file"]] if orders["file"].nunique() > 1 else None,
        reading=Reading(
            source=source,
            layout=_LAYOUT,
            score_name="position",
            left_out=left_out,
            notes=notes,
        ),
    )


def _read_orders(text: str, path: str) -> tuple[pd.DataFrame, list[str]]:
    """A row per order and alternative, and the names of all the alternatives."""
    lines = text.strip().split("\n")
    header = _header(lines) if lines[0].startswith("#") else _old_header(lines, path)
    check_limit(len(header.names), MAX_ALGORITHMS, "alternatives", path, "Keep fewer.")
    rows, n_voters = [], 0
    for number, line in enumerate(lines[header.n_lines :], header.n_lines + 1):
        if not line.strip() or line.startswith("#"):
            continue
        count, positions = _order(line, header, f"Line {number} of '{path}'")
        n_voters += count
        if count:
            label = f"order {number - header.n_lines}"
            rows += [(label, item, position, count) for item, position in positions.items()]
    if header.n_voters not in (None, "", str(n_voters)):
        raise InputError(
            f"The header of '{path}' announces {header.n_voters} voters, and its orders add up to "
            f"{n_voters}. Correct the header, or get the file again if it was cut short."
        )
    if not rows:
        raise InputError(f"'{path}' holds no orders. {_DAMAGED}")
    frame = pd.DataFrame(rows, columns=["instance", "algorithm", "position", "count"])
    names = _distinct(header.names or dict.fromkeys(np.unique(frame["algorithm"]), ""))
    return frame.assign(algorithm=frame["algorithm"].map(names)), list(names.values())


def _order(line: str, header: _Header, place: str) -> tuple[int, dict[int, int]]:
    """How many voters gave this order, and each alternative's position in it."""
    match = _ORDER.fullmatch("".join(line.split()))
    if match is None or _SPACE_IN_NUMBER.search(line):
        raise InputError(f"{place} is not an order such as '13: 1,{{4,3}},2'. {_DAMAGED}")
    positions: dict[int, int] = {}
    for tied, single in _PLACES.findall(match[2]):
        position = len(positions) + 1
        for item in map(int, (tied or single).split(",")):
            if item in positions:
                raise InputError(f"{place} ranks alternative {item} twice. Keep one.")
            if header.names and item not in header.names:
                raise InputError(f"{place} ranks alternative {item}, which the header must name.")
            positions[item] = position
    return int(match[1]), positions


def _header(lines: list[str]) -> _Header:
    fields, n_lines = {}, 0
    while n_lines < len(lines) and lines[n_lines].startswith("#"):
        key, _, value = lines[n_lines][1:].partition(":")
        fields[label_text(key).upper()] = label_text(value)
        n_lines += 1
    names = {int(m[1]): value for key, value in fields.items() if (m := _NAME.fullmatch(key))}
    return _Header(names=names, n_lines=n_lines, n_voters=fields.get("NUMBER VOTERS"))


def _old_header(lines: list[str], path: str) -> _Header:
    """The number of alternatives, a line "id,name" for each, then "voters,total,orders"."""
    if _ORDER.fullmatch("".join(lines[0].split())):
        return _Header(names={}, n_lines=0, n_voters=None)
    size = int(lines[0]) if re.fullmatch(_NUMBER, lines[0].strip()) else len(lines)
    named = [re.fullmatch(rf"\s*({_NUMBER})\s*,(.*)", line) for line in lines[1 : size + 1]]
    totals = lines[size + 1].split(",") if size + 1 < len(lines) else []
    if len(totals) != 3 or not all(named):
        raise InputError(f"'{path}' does not begin with a PrefLib header. {_DAMAGED}")
    names = {int(match[1]): label_text(match[2]) for match in named if match}
    return _Header(names=names, n_lines=size + 2, n_voters=totals[1].strip())


def _distinct(names: dict[int, str]) -> dict[int, str]:
    """Add the number to a name that two alternatives share."""
    shared = pd.Series(names).duplicated(keep=False)
    return {
        item: (f"{name} ({item})" if shared[item] else name) if name else str(item)
        for item, name in names.items()
    }
