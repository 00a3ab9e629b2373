"""The `.info` index, which COCO defined and IOHprofiler's older layout borrowed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import nan

from bayesrank._core.errors import InputError
from bayesrank.readers.formats.log_index import LogFormat, LoggedRun, beside

# The bound keeps the time linear on a line of quotes that never close.
_FIELD = re.compile(r"""\b(\w++) *= *((['"]).{0,1000}?\3(?= *(?:,|$))|[^,]*)""")
_HEADER = re.compile(r"\b(?:algId|algorithm) *=")
_DATA_FILE = re.compile(r"(?:^|,)([^,]*\.[ct]?dat) *(?:,|$)")
_RUN = re.compile(r"([0-9]{1,15})(?: *: *([0-9]{1,15}(?:\.[0-9]*)?(?:e\+?[0-9]{1,2})?) *\|.*)?")


@dataclass(frozen=True, kw_only=True)
class InfoEntry:
    """One data file: the fields that hold for it, and each run's instance and evaluations."""

    fields: dict[str, str]
    index_path: str
    data_path: str
    runs: list[tuple[int, float | None]]

    def logged_runs(
        self, log_format: LogFormat, higher_is_better: bool | None, target: float = nan
    ) -> list[LoggedRun]:
        """Its runs, with what the format makes of the fields."""
        names = {"suite": "suite", "funcId": "function", "funcName": "function_name"}
        problem = {name: self.fields[key] for key, name in names.items() if self.fields.get(key)}
        return [
            LoggedRun(
                format=log_format,
                index_path=self.index_path,
                data_path=self.data_path,
                algorithm=self.fields.get("algId", ""),
                settings={"info": self.fields.get("algInfo", "")},
                problem={**problem, "dimension": int(self.fields["DIM"]), "problem_instance": i},
                evaluations=evaluations,
                higher_is_better=higher_is_better,
                target=target,
            )
            for i, evaluations in self.runs
        ]


def is_info(text: str) -> bool:
    """Other programs write `.info` files too."""
    first = text.lstrip().partition("\n")[0]
    return bool(_HEADER.search(first) and re.search(r"\b(?:funcId|indicator) *=", first))


def info_entries(text: str, path: str) -> list[InfoEntry]:
    """The entries: a header line, a comment, then a data file and its runs, perhaps wrapped."""
    entries: list[InfoEntry] = []
    header: dict[str, str] = {}
    open_entry = False
    for number, raw in enumerate(text.split("\n"), 1):
        line, place = raw.strip(), f"Line {number} of '{path}'"
        if not line or line.startswith("%"):
            continue
        if _HEADER.search(line):
            header, open_entry = _fields(line), False
            continue
        if match := _DATA_FILE.search(line):
            # The bi-objective logger puts function and dimension before each file's name.
            fields = _checked({**header, **_fields(line[: match.start()])}, place)
            data_path = beside(path, fields.get("folder", ""), match[1])
            entries.append(InfoEntry(fields=fields, index_path=path, data_path=data_path, runs=[]))
            line, open_entry = line[match.end() :], True
        if not open_entry:
            raise InputError(f"{place} should name a .dat file. Restore the file.")
        entries[-1].runs.extend(_runs(line, place))
    return entries


def _fields(line: str) -> dict[str, str]:
    same = {"algorithm": "algId", "function": "funcId", "dim": "DIM"}
    fields = {same.get(key, key): value.strip() for key, value, _ in _FIELD.findall(line)}
    return {
        key: value[1:-1].strip() if value[:1] in ("'", '"') and value[0] == value[-1] else value
        for key, value in fields.items()
    }


def _checked(fields: dict[str, str], place: str) -> dict[str, str]:
    if not fields.get("funcId") or not re.fullmatch("[0-9]{1,15}", fields.get("DIM", "")):
        raise InputError(f"{place} names a data file without its funcId and DIM. Add them.")
    return fields


def _runs(line: str, place: str) -> Iterator[tuple[int, float | None]]:
    for entry in filter(None, map(str.strip, line.split(","))):
        if (match := _RUN.fullmatch(entry)) is None:
            raise InputError(
                f"{place} has '{entry[:40]}' where a run such as '1:5000|2.7e-03' belongs. "
                "Restore the file."
            )
        yield int(match[1]), None if match[2] is None else float(match[2])
